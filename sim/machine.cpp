#include "sim/machine.hpp"

#include <stdexcept>
#include <utility>

namespace schedcast {
namespace {

std::uint64_t lowest_free_devices(const Node& node, const Resources& amount, std::uint64_t busy) {
  std::uint64_t chosen = 0;
  int first = 0;
  for (std::size_t kind = 0; kind < node.gpus.size(); first += node.gpus[kind++].count) {
    for (int device = first, taken = 0; taken < amount.gpus[kind]; ++device) {
      if ((busy >> device & 1) != 0) continue;
      chosen |= std::uint64_t{1} << device;
      ++taken;
    }
  }
  return chosen;
}

}  // namespace

Machine::Machine(std::shared_ptr<const Cluster> cluster)
    : cluster_(std::move(cluster)),
      busy_devices_(cluster_->nodes.size()),
      outages_(cluster_->nodes.size()),
      up_(cluster_->nodes.size()),
      open_(cluster_->nodes.size()) {
  for (const Node& node : cluster_->nodes) {
    free_.push_back(node.schedulable());
    free_cpus_ += free_.back().cpus;
    overcommitted_ = overcommitted_ || node.extra_cpus_for_gpu_jobs > 0;
    const auto id = to_id<NodeId>(free_.size() - 1);
    up_.set(id);
    refresh(id);
  }
}

double Machine::speed(NodeId node) const {
  const MilliCpus hardware = cluster_->nodes[index(node)].cpus;
  const MilliCpus busy = busy_cpus(node);
  return busy <= hardware ? 1 : static_cast<double>(hardware) / static_cast<double>(busy);
}

void Machine::take(Share& share) {
  const std::size_t node = index(share.node);
  if (!free_[node].holds(share.amount)) throw std::logic_error("a node was asked for more than it has free");
  free_[node] -= share.amount;
  free_cpus_ -= share.amount.cpus;
  if (share.amount.gpus != Resources{}.gpus) {
    share.devices = lowest_free_devices(cluster_->nodes[node], share.amount, busy_devices_[node]);
    busy_devices_[node] |= share.devices;
  }
  refresh(share.node);
}

void Machine::give_back(const Share& share) {
  free_[index(share.node)] += share.amount;
  free_cpus_ += share.amount.cpus;
  if (share.devices != 0) busy_devices_[index(share.node)] &= ~share.devices;
  refresh(share.node);
}

void Machine::begin_outage(NodeId node) {
  ++outages_[index(node)];
  up_.set(node, false);
  refresh(node);
}

void Machine::end_outage(NodeId node) {
  up_.set(node, --outages_[index(node)] == 0);
  refresh(node);
}

void Machine::refresh(NodeId node) { open_.set(node, up_.has(node) && free(node).cpus > 0); }

}  // namespace schedcast

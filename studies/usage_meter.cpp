#include "studies/usage_meter.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace schedcast {

UsageMeter::UsageMeter(const Cluster& cluster, const Requests& requests, Instant from)
    : cluster_(cluster),
      requests_(requests),
      nodes_(cluster.nodes.size()),
      spares_(cluster.nodes.size()),
      from_(from),
      now_(from),
      last_end_(from) {
  for (const Node& node : cluster.nodes) {
    gpus_of_node_.push_back(node.schedulable().gpu_count());
    capacity_.cpus += node.cpus;
    capacity_.memory += node.memory_mib;
    capacity_.gpus += gpus_of_node_.back();
  }
}

void UsageMeter::advance(Instant now) {
  if (now <= now_) return;
  const auto elapsed = static_cast<double>((now - now_).count());
  now_ = now;
  sum_.cpus += elapsed * static_cast<double>(present_.cpus);
  sum_.memory += elapsed * static_cast<double>(present_.memory);
  sum_.gpus += elapsed * static_cast<double>(present_.gpus);
  if (cpu_needs_.empty()) return;
  // Nodes are looked at again only when time has passed under a new least need.
  if (least_cpus_ != cpu_needs_.begin()->first || least_memory_ != memory_needs_.begin()->first) {
    least_cpus_ = cpu_needs_.begin()->first;
    least_memory_ = memory_needs_.begin()->first;
    present_.stranded = 0;
    for (const Spare& spare : spares_) present_.stranded += stranded(spare);
  }
  sum_.stranded += elapsed * static_cast<double>(present_.stranded);
}

std::int64_t UsageMeter::stranded(const Spare& spare) const {
  return spare.cpus < least_cpus_ || spare.memory < least_memory_ ? spare.gpus : 0;
}

void UsageMeter::node_changed(NodeId node, const State& state) {
  advance(state.now);
  const Node& hardware = cluster_.nodes[index(node)];
  const Resources& free = state.machine.free(node);
  Load<std::int64_t>& load = nodes_[index(node)];
  const auto update = [](std::int64_t& total, std::int64_t& own, std::int64_t value) {
    total += value - std::exchange(own, value);
  };
  update(present_.cpus, load.cpus, std::min(state.machine.busy_cpus(node), hardware.cpus));
  update(present_.memory, load.memory, hardware.memory_mib - free.memory_mib);
  if (gpus_of_node_[index(node)] == 0) return;
  update(present_.gpus, load.gpus, gpus_of_node_[index(node)] - free.gpu_count());
  Spare& spare = spares_[index(node)];
  present_.stranded -= stranded(spare);
  spare = {free.cpus, hardware.memory_mib > 0 ? free.memory_mib : std::numeric_limits<std::int64_t>::max(),
           state.machine.up().has(node) && load.cpus > 0 ? free.gpu_count() : 0};
  present_.stranded += stranded(spare);
}

void UsageMeter::count_waiting_gpu_job(const Job& job, const State& state, int change) {
  advance(state.now);
  const Request& request = requests_[job.request];
  const auto count = [&](Counts& needs, std::int64_t total) {
    const std::int64_t need = divide_up(total, request.gpus);
    needs[need] += change;
    if (needs[need] == 0) needs.erase(need);
  };
  count(cpu_needs_, request.cpus);
  count(memory_needs_, request.memory_mib);
}

void UsageMeter::job_ended(Instant now) {
  advance(now);
  last_end_ = now;
  sum_at_last_end_ = sum_;
}

Usage UsageMeter::usage() const {
  const auto span = static_cast<double>((last_end_ - from_).count());
  const auto share = [&](double used, std::int64_t capacity) -> std::optional<double> {
    if (capacity == 0) return std::nullopt;
    return span > 0 ? std::min(1.0, used / (static_cast<double>(capacity) * span)) : 0;
  };
  return {.from = from_,
          .until = last_end_,
          .cpu = share(sum_at_last_end_.cpus, capacity_.cpus),
          .memory = share(sum_at_last_end_.memory, capacity_.memory),
          .gpu = share(sum_at_last_end_.gpus, capacity_.gpus),
          .stranded_gpu_hours = sum_at_last_end_.stranded / static_cast<double>(Duration{1h}.count())};
}

}  // namespace schedcast

#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "sim/cluster.hpp"
#include "sim/job.hpp"
#include "sim/node_set.hpp"

namespace schedcast {

// The present state of a cluster's nodes.
class Machine {
 public:
  explicit Machine(std::shared_ptr<const Cluster> cluster);

  [[nodiscard]] const Cluster& cluster() const { return *cluster_; }
  [[nodiscard]] std::size_t size() const { return free_.size(); }
  [[nodiscard]] const Resources& free(NodeId node) const { return free_[index(node)]; }
  [[nodiscard]] std::span<const Resources> free() const { return free_; }
  // Nodes that take new jobs, and those of them with a free CPU.
  [[nodiscard]] const NodeSet& up() const { return up_; }
  [[nodiscard]] const NodeSet& open() const { return open_; }
  // Over all nodes, up or not.
  [[nodiscard]] MilliCpus free_cpus() const { return free_cpus_; }
  [[nodiscard]] MilliCpus busy_cpus(NodeId node) const {
    const Node& hardware = cluster_->nodes[index(node)];
    return hardware.cpus + hardware.extra_cpus_for_gpu_jobs - free(node).cpus;
  }
  [[nodiscard]] bool is_overcommitted() const { return overcommitted_; }
  // How fast the node's jobs run, from 0 to 1.
  [[nodiscard]] double speed(NodeId node) const;

  // Names the share's GPUs. Taking more than is free is a scheduler's bug, and throws.
  void take(Share& share);
  void give_back(const Share& share);
  // Outages may overlap, so they are counted.
  void begin_outage(NodeId node);
  void end_outage(NodeId node);

 private:
  void refresh(NodeId node);

  std::shared_ptr<const Cluster> cluster_;
  std::vector<Resources> free_;
  std::vector<std::uint64_t> busy_devices_;
  std::vector<std::uint32_t> outages_;
  NodeSet up_;
  NodeSet open_;
  MilliCpus free_cpus_ = 0;
  bool overcommitted_ = false;
};

}  // namespace schedcast

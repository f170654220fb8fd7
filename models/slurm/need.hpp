#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "models/common/node_filter.hpp"
#include "sim/job.hpp"

namespace schedcast::slurm {

inline constexpr int unbounded = std::numeric_limits<int>::max();

// A node as the selector sees it.
struct NodeFacts {
  Resources capacity;
  int cpus = 0;
  int threads = 1;
  int granule = 1;  // the CPUs that are allocated as one: a thread, a core or a socket
  std::int64_t weight = 1;
};

// What a node can take of a job.
struct Offer {
  NodeId node;
  int units = 0;
  int cpus = 0;  // usable by the job, by which the selector ranks nodes
};

// What a job needs of each of its nodes, whatever its size. A job is a number of units: tasks or, where GPUs are
// counted for the whole job, GPUs.
struct Need {
  int cpus_per_unit = 1;
  int gpus_per_unit = 0;
  int gpus_per_node = 0;
  int min_cpus = 1;
  int min_units = 1;
  int max_units = unbounded;
  std::int64_t memory_per_node = 0;
  std::int64_t memory_per_cpu = 0;
  std::int64_t memory_per_unit = 0;
  bool all_memory = false;
  bool exclusive = false;
  bool one_thread_per_core = false;
  bool one_task_per_core = false;       // the same CPUs, but memory is charged for the idle threads too
  const GpuKinds* gpu_kinds = nullptr;  // null for a job with no GPU

  auto operator<=>(const Need&) const = default;

  // The rule of what fits: what the node can take.
  [[nodiscard]] Offer offer(NodeId id, const NodeFacts& node, const Resources& free) const {
    if (exclusive && free.cpus != node.capacity.cpus) return {id};
    const std::int64_t memory = free.memory_mib - memory_per_node;
    if (memory < 0 || (all_memory && free.memory_mib != node.capacity.memory_mib)) return {id};
    int cpus =
        static_cast<int>((gpu_kinds != nullptr ? free.cpus : std::min(free.cpus, free.cpus_without_gpu)) / one_cpu);
    if (exclusive) cpus = node.cpus;
    if (memory_per_cpu > 0) {
      const std::int64_t affordable = memory / memory_per_cpu * (one_thread_per_core ? node.threads : 1);
      if (affordable < cpus) cpus = exclusive ? 0 : static_cast<int>(affordable);
    }
    if (node.granule > 1) cpus -= cpus % node.granule;
    if (one_thread_per_core || one_task_per_core) cpus /= node.threads;
    if (cpus < min_cpus) return {id};

    int fitting = cpus_per_unit == 1 ? cpus : cpus_per_unit == 0 ? unbounded : cpus / cpus_per_unit;
    if (gpu_kinds != nullptr) {
      const int gpus = count_gpus(free, (*gpu_kinds)[index(id)]) - gpus_per_node;
      if (gpus < 0) return {id};
      if (gpus_per_unit > 0) fitting = std::min(fitting, gpus / gpus_per_unit);
    }
    if (memory_per_unit > 0) fitting = static_cast<int>(std::min<std::int64_t>(fitting, memory / memory_per_unit));
    if (fitting < min_units) return {id};
    return {id, std::min(fitting, max_units), fitting * std::max(cpus_per_unit, 1)};
  }

  // What that many units take of the node, after rounding.
  [[nodiscard]] Share share(NodeId id, const NodeFacts& node, const Resources& free, int count) const;
};

}  // namespace schedcast::slurm

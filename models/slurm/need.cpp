#include "models/slurm/need.hpp"

namespace schedcast::slurm {

Share Need::share(NodeId id, const NodeFacts& node, const Resources& free, int count) const {
  // CR_CPU does not count the threads that a job leaves idle.
  const int per_core = exclusive || node.granule > 1 ? node.threads : 1;
  const int threads =
      std::max(min_cpus, count * cpus_per_unit) * (one_thread_per_core || one_task_per_core ? per_core : 1);
  const std::int64_t cpus = exclusive ? node.cpus : divide_up(threads, node.granule) * node.granule;
  Share share{.node = id};
  share.amount.cpus = cpus * one_cpu;
  share.amount.cpus_without_gpu = gpu_kinds == nullptr ? share.amount.cpus : 0;
  share.amount.memory_mib = all_memory ? node.capacity.memory_mib
                                       : memory_per_node + memory_per_unit * count +
                                             memory_per_cpu * (one_thread_per_core ? cpus / per_core : cpus);
  if (exclusive) {
    share.amount.gpus = free.gpus;
    // So that the slots kept for GPU jobs are no way in for others.
    share.amount.cpus_without_gpu = free.cpus_without_gpu;
  } else if (gpu_kinds != nullptr) {
    pick_gpus(free, (*gpu_kinds)[index(id)], gpus_per_node + count * gpus_per_unit, share.amount);
  }
  return share;
}

}  // namespace schedcast::slurm

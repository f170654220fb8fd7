#include "sim/cluster.hpp"

namespace schedcast {

Resources Node::schedulable() const {
  Resources all{.cpus = cpus + extra_cpus_for_gpu_jobs, .cpus_without_gpu = cpus, .memory_mib = memory_mib};
  for (std::size_t kind = 0; kind < gpus.size(); ++kind) all.gpus.at(kind) = static_cast<std::int8_t>(gpus[kind].count);
  return all;
}

Cluster make_pool(MilliCpus cpus) { return {.nodes = {Node{.cpus = cpus}}, .is_pool = true}; }

}  // namespace schedcast

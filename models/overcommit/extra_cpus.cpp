#include "models/overcommit/extra_cpus.hpp"

namespace schedcast {

void add_extra_cpus(const Overcommit& overcommit, Cluster& cluster) {
  if (overcommit.extra_cpus_for_gpu_jobs == 0) return;
  bool any = false;
  for (Node& node : cluster.nodes) {
    if (node.gpus.empty()) continue;
    node.extra_cpus_for_gpu_jobs = overcommit.extra_cpus_for_gpu_jobs;
    any = true;
  }
  // Passing over it would answer "no change" to a question that was never put.
  if (!any) {
    throw InputError(
        overcommit.where, "extra CPUs for GPU jobs are set, but no node has a GPU",
        R"(give the policy nodes with GPUs, as in "nodes": [{ "names": "gpu[01-10]", "cpus": 32, "gpus": 4 }])");
  }
}

}  // namespace schedcast

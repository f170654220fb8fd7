#pragma once

#include <cstdint>

#include "workloads/trace.hpp"

namespace schedcast {

// The machine that a generated workload is sized for, and how hard it is pressed.
struct WorkloadShape {
  std::int64_t jobs = 10'000;
  std::int64_t users = 60;
  std::int64_t nodes = 30;
  std::int64_t cpus_per_node = 32;
  std::int64_t memory_mib_per_node = std::int64_t{256} * 1024;
  std::int64_t gpus_per_node = 4;
  double load = 0.8;        // asked of the scarcest of CPUs, memory and GPUs, over the span of submissions
  double gpu_share = 0.25;  // of users, those whose jobs use GPUs
  std::uint64_t seed = 1;
};

// docs/traces.md describes the model.
[[nodiscard]] Trace generate(const WorkloadShape& shape);

}  // namespace schedcast

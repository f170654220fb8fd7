#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <tuple>

#include "workloads/slurm/request_evidence.hpp"

namespace schedcast {

// What the other jobs of a trace show about a request. A trace is read without the cluster's configuration.
class RequestPeers {
 public:
  explicit RequestPeers(std::span<const RequestEvidence> trace);

  // The unit in which the job's partition hands out CPUs.
  [[nodiscard]] std::int64_t threads(const RequestEvidence& job) const;
  // Whether jobs with the same totals tend to run on several nodes.
  [[nodiscard]] bool twins_spread(const RequestEvidence& job) const;
  // Under MaxMemPerCPU, Slurm adds CPUs until each has no more than that.
  [[nodiscard]] bool cpus_were_added_for_memory(const RequestEvidence& job) const;

 private:
  struct Partition {
    // Few machines have more threads than this in a core.
    std::int64_t threads = 4;
    double most_mib_per_cpu = 0;
    // The CPUs of the enlarged jobs that have nearly that much memory for each.
    std::set<std::int64_t> sizes_at_that_ratio;

    [[nodiscard]] bool is_enlarged_to_ratio(const RequestEvidence& job) const;
  };
  struct Twins {
    std::int64_t ran = 0;
    std::int64_t spread = 0;
  };
  using Totals = std::tuple<std::string, std::string, std::int64_t, std::int64_t, std::int64_t>;

  [[nodiscard]] static Totals totals_of(const RequestEvidence& job);

  absl::flat_hash_map<std::string, Partition> partitions_;
  absl::flat_hash_map<Totals, Twins> twins_;
};

}  // namespace schedcast

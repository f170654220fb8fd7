#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "models/model.hpp"
#include "studies/usage_meter.hpp"
#include "workloads/table.hpp"

namespace schedcast {

// What became of one job. Times are of its last attempt, and `never` where there was none.
struct JobResult {
  Instant submit;
  Instant eligible = never;
  Instant start = never;
  Instant end = never;  // or when it was withdrawn
  const Reason* reason = nullptr;
  Fate fate = Fate::never_started;

  bool operator==(const JobResult&) const = default;
};

// What a job was given. Kept only on request, since it can outweigh all the rest.
struct Grant {
  std::size_t first_host = 0;
  std::uint32_t hosts = 0;
  std::int32_t gpus = 0;
  MilliCpus cpus = 0;
  Duration time_limit = century;

  bool operator==(const Grant&) const = default;
};

struct WaitingJob {
  JobId job;
  Instant submit;
  const Reason* reason;
};

struct Schedule {
  std::vector<JobResult> jobs;  // by job id, as are `grants`
  std::vector<Grant> grants;
  std::vector<NodeId> hosts;
  Usage usage;
  std::optional<Instant> queue_at;
  std::vector<WaitingJob> queue;  // in order of submission
};

struct ReplayOptions {
  Duration jitter{};
  std::uint64_t seed = 1;
  bool keep_grants = false;
  std::optional<Instant> queue_at;
  // Called now and then with the share of jobs that have left.
  std::function<void(double)> progress;
};

[[nodiscard]] Schedule replay(const Trace& trace, const Model& model, const ReplayOptions& options = {});

// The rows of --jobs, for a schedule with grants. The table refers to the arguments.
[[nodiscard]] Table schedule_table(const Trace& trace, const Model& model, const Schedule& schedule);

}  // namespace schedcast

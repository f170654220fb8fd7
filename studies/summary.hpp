#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "studies/replay.hpp"

namespace schedcast {

// Percentiles are by nearest rank.
struct Distribution {
  double mean = 0;
  double median = 0;
  double p95 = 0;
  double max = 0;
};

// Over the jobs that started; absent if none did. Times are seconds.
struct GroupSummary {
  std::string name;
  std::int64_t started = 0;
  std::optional<Distribution> wait;
  std::optional<Distribution> bounded_slowdown;
};

// The jobs that met one fate for one reason.
struct Casualties {
  Fate fate;
  const Reason* reason;
  std::int64_t jobs = 0;
  std::string first_job;
};

struct QueuedJob {
  std::string label;
  std::string user;
  std::string queue;
  double since_submit = 0;
  const Reason* reason = nullptr;
};

struct Summary {
  std::string policy;
  std::string scheduler;
  std::int64_t nodes = 0;  // 0 for a pool
  double cpus = 0;
  std::int64_t gpus = 0;

  std::int64_t read = 0;
  Duration submissions_span{};
  std::array<std::int64_t, index(Fate::never_started) + 1> by_fate{};
  std::vector<Casualties> casualties;

  GroupSummary all;
  std::optional<Distribution> turnaround;
  // Every group of the trace, by name, so the lists of two policies line up.
  std::vector<GroupSummary> queues;
  std::vector<GroupSummary> accounts;
  Usage usage;
  std::optional<Instant> queue_at;
  std::vector<QueuedJob> queue;

  double recorded_cpu_seconds = 0;  // what notes are a share of
  std::vector<Note> notes;
  std::vector<Unmodelled> unmodelled;

  [[nodiscard]] std::int64_t count(Fate fate) const { return by_fate[index(fate)]; }
};

[[nodiscard]] Summary summarize(const Trace& trace, const Model& model, const Schedule& schedule);

}  // namespace schedcast

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "studies/summary.hpp"

namespace schedcast::test {

// Times count from 0.
struct JobSpec {
  Duration submit{};
  int nodes = 0;
  double cpus = 0;  // one on each node unless given
  int gpus = 0;
  std::int64_t memory_mib = 0;
  std::optional<Duration> limit = 1h;
  std::optional<Duration> run;  // the limit unless given
  std::string gpu_type;
  std::string features;
  std::string after;  // dependencies, such as "afterok:a"
  std::optional<Duration> begin;
  std::optional<Duration> withdrawn_at;  // such a job has no run time
  std::uint32_t array_limit = 0;
  RecordedState state = RecordedState::completed;
  std::string earlier_attempts;
  std::string name;
  std::string user;
  std::string account;
  std::string queue;
  std::string options;
};

struct NodeSpec {
  int cpus = 1;
  std::int64_t memory_mib = 0;
  std::vector<GpuKind> gpus;
  std::vector<std::string> features;
};

// A finished replay, read by job label. A time is absent where there was none.
struct Played {
  Trace trace;
  Model model;
  Schedule schedule;

  [[nodiscard]] std::size_t row_of(std::string_view job) const;
  [[nodiscard]] std::optional<Duration> eligible_of(std::string_view job) const;
  [[nodiscard]] std::optional<Duration> start_of(std::string_view job) const;
  [[nodiscard]] std::optional<Duration> end_of(std::string_view job) const;
  [[nodiscard]] std::string hosts_of(std::string_view job) const;
  // "completed", or with a reason "rejected: too_many_cpus".
  [[nodiscard]] std::string fate_of(std::string_view job) const;
  [[nodiscard]] Summary summary() const { return summarize(trace, model, schedule); }
};

class Scenario {
 public:
  // Adds nodes, named n1, n2 and so on.
  Scenario& nodes(int count, const NodeSpec& each = {});
  Scenario& pool(int cpus);
  // What --policy takes.
  Scenario& policy(std::string name);
  // What --set takes.
  Scenario& set(std::string assignment);
  Scenario& outage(OutageKind kind, std::string node, Duration from, std::optional<Duration> until = std::nullopt);
  Scenario& job(std::string label, JobSpec spec);

  [[nodiscard]] Trace trace() const;
  [[nodiscard]] Model bind(const Trace& trace, bool shortcuts = true) const;
  [[nodiscard]] Played run(bool shortcuts = true) const;

 private:
  std::string policy_ = "easy";
  std::optional<std::int64_t> pool_;
  std::vector<NodeChange> nodes_;
  std::vector<NodeOutage> outages_;
  std::vector<std::string> settings_;
  std::vector<std::pair<std::string, JobSpec>> jobs_;
};

}  // namespace schedcast::test

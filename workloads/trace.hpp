#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/request.hpp"
#include "sim/workload.hpp"
#include "workloads/note.hpp"

namespace schedcast {

// How a job really ended. `killed` ran and was stopped; `withdrawn` never ran.
enum class RecordedState : std::uint8_t {
  unknown,
  completed,
  failed,
  timeout,
  killed,
  withdrawn,
  rejected,
  running,
  pending,
};
[[nodiscard]] std::string_view name_of(RecordedState state);
// Takes our names and the schedulers' usual ones, in any case. Throws ValueError.
[[nodiscard]] RecordedState parse_state(std::string_view text);

// Which pass of the real scheduler started a job. It shows the phase of that scheduler's timers.
enum class StartedBy : std::uint8_t { unknown, main, backfill };
[[nodiscard]] std::string_view name_of(StartedBy pass);
[[nodiscard]] StartedBy parse_started_by(std::string_view text);

// What the trace says happened. Unknown times are `never`. Of a job with several attempts, this is the last.
struct Record {
  static constexpr Duration unknown_run_time{-1};

  Instant eligible = never;
  Instant start = never;
  Instant end = never;
  Duration run_time = unknown_run_time;
  NameId name = NameId::none;
  NameId hosts = NameId::none;
  NameId dependencies = NameId::none;      // see workloads/dependencies.hpp
  NameId earlier_attempts = NameId::none;  // "RUN+PAUSE RUN+PAUSE", in seconds
  std::uint32_t array_limit = 0;
  RecordedState state = RecordedState::unknown;
  StartedBy started_by = StartedBy::unknown;
  bool has_begin = false;  // the submission's `not_before` was asked for, and not taken from `eligible`

  [[nodiscard]] bool ran() const { return run_time != unknown_run_time; }
};

struct Attempt {
  Duration run_time;
  Duration pause_after;
};
// Throws ValueError.
[[nodiscard]] std::vector<Attempt> parse_attempts(std::string_view text);

// Jobs in order of submission, a column for each of their faces. Build one with TraceBuilder.
struct Trace final : OutcomeSource {
  std::string source;
  Requests requests;
  std::vector<Submission> submissions;
  std::vector<Record> records;
  TextColumn labels;  // the trace's own job ids
  Links links;
  // The size of the machine, where the trace states it.
  std::optional<std::int64_t> machine_cpus;
  std::optional<std::int64_t> machine_nodes;
  // The latest time that it mentions.
  Instant last_time;
  std::vector<Note> notes;

  [[nodiscard]] std::size_t size() const { return submissions.size(); }
  [[nodiscard]] const Request& request_of(std::size_t job) const { return requests[submissions[job].request]; }
  [[nodiscard]] std::string_view text(NameId name) const { return requests.text(name); }
  // CPUs times recorded run time, by which notes are weighed.
  [[nodiscard]] double cpu_seconds(std::size_t job) const {
    return records[job].ran() ? to_cpus(request_of(job).cpus) * to_seconds(records[job].run_time) : 0;
  }

  [[nodiscard]] Outcome outcome(JobId job, std::uint32_t requeues) const override;
  [[nodiscard]] Workload workload() const { return {submissions, &links, this}; }
};

// The most CPUs that the recorded schedule had in use at once; 0 if it records no starts.
[[nodiscard]] MilliCpus recorded_peak_cpus(const Trace& trace);

}  // namespace schedcast

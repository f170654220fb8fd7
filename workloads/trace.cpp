#include "workloads/trace.hpp"

#include <absl/strings/match.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "sim/text/error.hpp"
#include "sim/text/units.hpp"

namespace schedcast {
namespace {

constexpr std::array<std::string_view, 9> state_names{"",          "completed", "failed",  "timeout", "killed",
                                                      "withdrawn", "rejected",  "running", "pending"};
constexpr std::array<std::pair<std::string_view, RecordedState>, 13> state_synonyms{{
    {"succeeded", RecordedState::completed},
    {"completing", RecordedState::completed},
    {"cancelled", RecordedState::killed},
    {"canceled", RecordedState::killed},
    {"preempted", RecordedState::killed},
    {"node_fail", RecordedState::killed},
    {"deadline", RecordedState::killed},
    {"requeued", RecordedState::killed},
    {"out_of_memory", RecordedState::failed},
    {"boot_fail", RecordedState::failed},
    {"suspended", RecordedState::running},
    {"never_started", RecordedState::pending},
    {"unknown", RecordedState::unknown},
}};
constexpr std::array<std::string_view, 3> pass_names{"", "main", "backfill"};

bool same_word(std::string_view a, std::string_view b) {
  return a.size() == b.size() && (a == b || absl::EqualsIgnoreCase({a.data(), a.size()}, {b.data(), b.size()}));
}

Ending ending_of(RecordedState state, Duration run_time, std::optional<Duration> limit) {
  switch (state) {
    case RecordedState::failed:
    case RecordedState::killed: return Ending::fails;
    case RecordedState::timeout: return !limit || run_time >= *limit ? Ending::times_out : Ending::fails;
    default: return Ending::succeeds;
  }
}

}  // namespace

std::string_view name_of(RecordedState state) { return state_names[index(state)]; }
std::string_view name_of(StartedBy pass) { return pass_names[index(pass)]; }

RecordedState parse_state(std::string_view text) {
  const std::string_view word = text.substr(0, text.find(' '));  // "CANCELLED by 1001"
  for (std::size_t i = 0; i < state_names.size(); ++i) {
    if (same_word(word, state_names[i])) return to_id<RecordedState>(i);
  }
  for (const auto& [name, state] : state_synonyms) {
    if (same_word(word, name)) return state;
  }
  throw ValueError(fmt::format("state is {}", quote(text)), suggest(text, std::span(state_names).subspan(1)));
}

StartedBy parse_started_by(std::string_view text) {
  for (std::size_t i = 0; i < pass_names.size(); ++i) {
    if (same_word(text, pass_names[i])) return to_id<StartedBy>(i);
  }
  throw ValueError(fmt::format("started_by is {}", quote(text)), "give main or backfill, or leave it empty");
}

std::vector<Attempt> parse_attempts(std::string_view text) {
  std::vector<Attempt> attempts;
  for (const std::string_view attempt : split(text, " ")) {
    const std::size_t plus = attempt.find('+');
    attempts.push_back({parse_duration(attempt.substr(0, plus), "an earlier attempt's run time"),
                        plus == std::string_view::npos ? 0s : parse_duration(attempt.substr(plus + 1), "a pause")});
  }
  return attempts;
}

Outcome Trace::outcome(JobId job, std::uint32_t requeues) const {
  const Record& record = records[index(job)];
  if (record.earlier_attempts != NameId::none) {
    const std::vector<Attempt> earlier = parse_attempts(text(record.earlier_attempts));
    if (requeues < earlier.size()) {
      const auto [run_time, pause] = earlier[requeues];
      return {.work = run_time, .pause_after = pause, .ending = Ending::requeues};
    }
  }
  const std::optional<Duration> limit = request_of(index(job)).time_limit;
  if (record.ran()) return {.work = record.run_time, .ending = ending_of(record.state, record.run_time, limit)};
  // With no run time, a job runs to its limit or its withdrawal. One with neither goes when the trace ends.
  const Instant withdrawn_at = record.end == never && !limit ? last_time : record.end;
  return {.work = limit.value_or(century), .withdrawn_at = withdrawn_at};
}

MilliCpus recorded_peak_cpus(const Trace& trace) {
  std::vector<std::pair<Instant, MilliCpus>> changes;
  for (std::size_t job = 0; job < trace.size(); ++job) {
    const Record& record = trace.records[job];
    if (record.start == never || !record.ran()) continue;
    changes.emplace_back(record.start, trace.request_of(job).cpus);
    changes.emplace_back(record.start + std::max(record.run_time, 1ms), -trace.request_of(job).cpus);
  }
  std::ranges::sort(changes);
  MilliCpus busy = 0;
  MilliCpus peak = 0;
  for (const auto& [at, change] : changes) peak = std::max(peak, busy += change);
  return peak;
}

}  // namespace schedcast

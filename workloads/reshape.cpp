#include "workloads/reshape.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "sim/random.hpp"
#include "sim/text/error.hpp"
#include "sim/text/units.hpp"
#include "workloads/trace_builder.hpp"

namespace schedcast {
namespace {

std::size_t choose(std::string_view word, std::span<const std::string_view> known, const char* option) {
  const auto found = std::ranges::find(known, word);
  if (found == known.end())
    throw InputError({option}, fmt::format("unknown rule {}", quote(word)), suggest(word, known));
  return found - known.begin();
}

std::string_view why_dropped(const Request& request, const Record& record, const Cleaning& rules) {
  if (rules.drop_never_ran && !record.ran()) return "left out by --drop never-ran";
  if (rules.drop_instant && record.run_time == 0s) return "left out by --drop instant";
  if (rules.drop_no_limit && !request.time_limit) return "left out by --drop no-limit";
  return {};
}

std::optional<Duration> cleaned_limit(const Request& request, const Record& record, Cleaning::Limits rule) {
  if (rule == Cleaning::Limits::asked || !record.ran()) return request.time_limit;
  const Duration least = rule == Cleaning::Limits::raised ? request.time_limit.value_or(1s) : 1s;
  return std::max(record.run_time, least);
}

}  // namespace

Cleaning parse_cleaning(std::string_view drop, std::string_view limits) {
  constexpr std::array<std::string_view, 3> drops{"never-ran", "instant", "no-limit"};
  constexpr std::array<std::string_view, 3> limit_rules{"asked", "raised", "exact"};
  Cleaning rules{.limits = to_id<Cleaning::Limits>(choose(limits, limit_rules, "--limits"))};
  const std::array switches{&rules.drop_never_ran, &rules.drop_instant, &rules.drop_no_limit};
  for (const std::string_view word : split(drop, ",")) *switches[choose(word, drops, "--drop")] = true;
  return rules;
}

Trace clean(Trace trace, const Cleaning& rules) {
  if (rules == Cleaning{}) return trace;
  TraceBuilder builder(trace.source);
  builder.reserve(trace.size());
  builder.set_machine(trace.machine_cpus, trace.machine_nodes);
  for (const Note& note : trace.notes) builder.remark(note);
  // Interned in order, every text keeps its id.
  for (std::size_t name = 0; name < trace.requests.names.size(); ++name) {
    std::ignore = builder.intern(trace.requests.names[name]);
  }
  std::size_t job = 0;
  builder.locate_with([&] { return fmt::format("job {}", trace.labels[job]); });
  for (; job < trace.size(); ++job) {
    const Submission& submission = trace.submissions[job];
    const Record& record = trace.records[job];
    Request request = trace.request_of(job);
    if (const std::string_view why = why_dropped(request, record, rules); !why.empty()) {
      builder.drop(why, trace.cpu_seconds(job));
      continue;
    }
    const std::optional<Duration> limit = cleaned_limit(request, record, rules.limits);
    if (limit != request.time_limit) builder.note("have their run time as their limit, by --limits");
    request.time_limit = limit;
    builder.add({.label = trace.labels[job],
                 .request = builder.intern(request),
                 .submit = submission.at,
                 .begin = record.has_begin ? std::optional(submission.not_before) : std::nullopt,
                 .record = record});
  }
  return builder.finish();
}

std::vector<Submission> jitter(const Trace& trace, Duration most, std::uint64_t seed, std::uint64_t copy) {
  std::vector<Instant> times;
  times.reserve(trace.size());
  for (const Submission& submission : trace.submissions) {
    const double delay = Random(seed, copy, index(submission.job)).between(0, to_seconds(most));
    times.push_back(submission.at + std::chrono::floor<Duration>(std::chrono::duration<double>(delay)));
  }
  // Handing the times out in order keeps each within its job's range, and adds no drift.
  std::ranges::sort(times);
  std::vector<Submission> shaken = trace.submissions;
  for (std::size_t job = 0; job < shaken.size(); ++job) {
    shaken[job].at = times[job];
    shaken[job].not_before = std::max(shaken[job].not_before, times[job]);
  }
  return shaken;
}

}  // namespace schedcast

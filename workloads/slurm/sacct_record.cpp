#include "workloads/slurm/sacct_record.hpp"

#include <fmt/format.h>

#include <array>

#include "sim/text/units.hpp"
#include "workloads/slurm/slurm_time.hpp"

namespace schedcast {
namespace {

using Reading = Calendar::Reading;
using Sequel = SacctRecord::Sequel;

struct SlurmState {
  std::string_view name;
  RecordedState state = RecordedState::unknown;
  Sequel sequel = Sequel::none;
};

// Those that parse_state does not know, or that say more than it tells.
constexpr auto slurm_states = std::to_array<SlurmState>({
    {"COMPLETED", RecordedState::completed},
    {"CANCELLED", RecordedState::killed},
    {"OUT_OF_MEMORY", RecordedState::failed},
    {"REQUEUED", RecordedState::killed, Sequel::requeue},
    {"PREEMPTED", RecordedState::killed, Sequel::requeue},
    {"NODE_FAIL", RecordedState::killed, Sequel::requeue},
    {"BOOT_FAIL", RecordedState::failed, Sequel::requeue},
    {"REQUEUE_HOLD", RecordedState::killed, Sequel::requeue},
    {"SPECIAL_EXIT", RecordedState::killed, Sequel::requeue},
    {"RESIZING", RecordedState::running, Sequel::resize},
    {"CONFIGURING", RecordedState::running},
    {"REVOKED", RecordedState::withdrawn, Sequel::other_cluster},
});

SlurmState read_state(std::string_view text) {
  const std::string_view word = text.substr(0, text.find_first_of(" +"));
  for (const SlurmState& known : slurm_states) {
    if (known.name == word || (text.ends_with('+') && known.name.starts_with(word))) return known;
  }
  return {.state = parse_state(word)};
}

StartedBy read_flags(std::string_view flags) {
  const auto has = [&](std::string_view flag) { return flags.find(flag) != std::string_view::npos; };
  if (has("SchedB")) return StartedBy::backfill;
  return has("SchedM") || has("SchedS") ? StartedBy::main : StartedBy::unknown;
}

Reading read_time(std::string_view text, std::string_view what, const Calendar& calendar) {
  if (text.empty() || text == "Unknown" || text == "None") return {never, never};
  const std::optional<Reading> reading = calendar.read(text);
  // Slurm's first release was in 2002, so a smaller number is a date in some other format.
  constexpr Instant earliest{1'000'000'000s};
  if (reading && reading->earlier >= earliest) return *reading;
  throw ValueError(fmt::format("{} is {}, which is not a full date and time", what, quote(text)),
                   fmt::format("unset SLURM_TIME_FORMAT, or set it to %s, and {}", sacct_advice));
}

std::optional<Duration> read_span(std::string_view text, std::string_view what) {
  if (text.empty() || text == "INVALID") return std::nullopt;
  // sacct always prints seconds. A bare number would be taken for minutes.
  if (text.find(':') != std::string_view::npos) return parse_slurm_duration(text, what);
  throw ValueError(fmt::format("{} is {}", what, quote(text)), "give [D-]H:MM:SS, or seconds in a column ElapsedRaw");
}

std::optional<Duration> read_elapsed(const SacctRow& row) {
  const std::string_view seconds = row[SacctField::elapsed_raw];
  if (seconds.empty()) return read_span(row[SacctField::elapsed], "Elapsed");
  return std::chrono::seconds{parse_count(seconds, "ElapsedRaw")};
}

Instant first_from(const Reading& reading, Instant earliest) {
  return reading.earlier >= earliest ? reading.earlier : reading.later;
}

// Slurm gives a Start to some jobs that never ran: those it refused, and in older releases those cancelled waiting.
bool has_run(const SacctRow& row, const Record& record, std::optional<Duration> elapsed) {
  if (record.state == RecordedState::pending || row[SacctField::node_list] == no_nodes) return false;
  if (row.has(SacctField::start) && record.start == never) return false;
  if (elapsed > 0s || (record.start != never && record.start != record.end)) return true;
  if (!row[SacctField::node_list].empty()) return true;
  if (row.has(SacctField::alloc_tres)) return !row[SacctField::alloc_tres].empty();
  return record.state != RecordedState::killed && row[SacctField::alloc_cpus] != "0";
}

// In the hour that clocks repeat, the order of events and the time from start to end tell which reading is meant.
void read_times(const SacctRow& row, const Calendar& calendar, std::optional<Duration> span, SacctRecord& result) {
  const Reading submit = read_time(row[SacctField::submit], "Submit", calendar);
  const Reading eligible = read_time(row[SacctField::eligible], "Eligible", calendar);
  const Reading start = read_time(row[SacctField::start], "Start", calendar);
  const Reading end = read_time(row[SacctField::end], "End", calendar);
  result.zone_is_assumed = !submit.named_its_zone && calendar.is_assumed();
  for (const Reading& one : {submit, eligible, start, end}) {
    result.in_repeated_hour = result.in_repeated_hour || one.earlier != one.later;
  }

  Record& record = result.record;
  record.start = first_from(start, submit.earlier);
  if (span && end.earlier - record.start > *span && end.later - start.later == *span) record.start = start.later;
  const bool started_in_second_pass = record.start != start.earlier;
  result.submit = started_in_second_pass && submit.later <= record.start ? submit.later : submit.earlier;
  record.eligible = first_from(eligible, result.submit);
  record.end = first_from(end, record.start == never ? result.submit : record.start + span.value_or(0s));
}

}  // namespace

SacctRecord read_sacct_record(const SacctRow& row, const Calendar& calendar) {
  const SlurmState state = read_state(row[SacctField::state]);
  SacctRecord result{.record = {.state = state.state}, .sequel = state.sequel};
  Record& record = result.record;
  const std::optional<Duration> elapsed = read_elapsed(row);
  const Duration suspended = read_span(row[SacctField::suspended], "Suspended").value_or(0s);
  read_times(row, calendar, elapsed ? std::optional(*elapsed + suspended) : std::nullopt, result);

  if (!has_run(row, record, elapsed)) {
    record.start = never;
    result.never_eligible = row.has(SacctField::eligible) && record.eligible == never;
    const bool at_once = record.end == never || record.end - result.submit <= 1s;
    if (record.state == RecordedState::failed && at_once) record.state = RecordedState::rejected;
    return result;
  }
  record.started_by = read_flags(row[SacctField::flags]);
  if (elapsed) record.run_time = *elapsed;
  if (record.state == RecordedState::unknown && row.has(SacctField::end) && record.end == never)
    record.state = RecordedState::running;
  if (record.start == never || record.end == never) return result;
  const Duration between = record.end - record.start - suspended;
  if (!elapsed && between >= 0s) record.run_time = between;
  result.times_disagree = elapsed && std::chrono::abs(between - *elapsed) > 1s;
  return result;
}

}  // namespace schedcast

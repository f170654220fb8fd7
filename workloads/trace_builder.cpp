#include "workloads/trace_builder.hpp"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <numeric>
#include <utility>

#include "sim/memory.hpp"
#include "sim/text/error.hpp"
#include "workloads/dependencies.hpp"

namespace schedcast {
namespace {

constexpr std::size_t max_jobs = 1'000'000'000;

struct RequestHash {
  std::size_t operator()(const Request& r) const {
    const auto pack = [](auto high, auto low) { return index(high) << 32 | index(low); };
    return absl::HashOf(pack(r.user, r.account), pack(r.queue, r.options), pack(r.gpu_type, r.features),
                        pack(r.nodes, r.gpus), r.cpus, r.memory_mib, r.time_limit.value_or(-1ms).count());
  }
};

std::uint64_t leading_number(std::string_view label) {
  std::uint64_t number = 0;
  std::from_chars(label.data(), label.data() + label.size(), number);
  return number;
}

template <class Column>
void reorder(Column& column, const std::vector<std::uint32_t>& order) {
  Column sorted;
  sorted.reserve(order.size());
  for (const std::uint32_t row : order) sorted.push_back(column[row]);
  column = std::move(sorted);
}

void sort_by_submission(Trace& trace) {
  const auto before = [&](std::size_t a, std::size_t b) {
    const Instant first = trace.submissions[a].at;
    const Instant second = trace.submissions[b].at;
    return first != second ? first < second : leading_number(trace.labels[a]) < leading_number(trace.labels[b]);
  };
  std::size_t in_order = 1;
  while (in_order < trace.size() && !before(in_order, in_order - 1)) ++in_order;
  if (in_order == trace.size()) return;

  std::vector<std::uint32_t> order(trace.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, before);
  reorder(trace.records, order);
  reorder(trace.labels, order);
  reorder(trace.submissions, order);
  for (std::size_t job = 0; job < trace.size(); ++job) trace.submissions[job].job = to_id<JobId>(job);
}

}  // namespace

struct TraceBuilder::Interned {
  absl::flat_hash_map<std::string, NameId> names;
  absl::flat_hash_map<Request, RequestId, RequestHash> requests;
  RequestId last_request{};
};

TraceBuilder::TraceBuilder(std::string source) : interned_(std::make_unique<Interned>()) {
  trace_.source = std::move(source);
  trace_.requests.names.push_back("");
  trace_.last_time = Instant::min();
}

TraceBuilder::~TraceBuilder() = default;

NameId TraceBuilder::intern(std::string_view text) {
  if (text.empty()) return NameId::none;
  TextColumn& names = trace_.requests.names;
  const auto [entry, added] =
      interned_->names.try_emplace(absl::string_view(text.data(), text.size()), to_id<NameId>(names.size()));
  if (added) names.push_back(entry->first);
  return entry->second;
}

RequestId TraceBuilder::intern(Request request) {
  if (request.time_limit == 0ms) request.time_limit.reset();
  std::vector<Request>& all = trace_.requests.all;
  // Jobs come in bursts of equal ones.
  if (!all.empty() && trace_.requests[interned_->last_request] == request) return interned_->last_request;
  const auto [entry, added] = interned_->requests.try_emplace(request, to_id<RequestId>(all.size()));
  if (added) all.push_back(request);
  return interned_->last_request = entry->second;
}

void TraceBuilder::reserve(std::size_t more_jobs) {
  const std::size_t jobs = trace_.size() + more_jobs;
  if (jobs <= trace_.submissions.capacity()) return;
  const std::size_t room = std::max(jobs, 2 * trace_.size());
  reserve_large(trace_.submissions, room);
  reserve_large(trace_.records, room);
  trace_.labels.reserve(room);
}

void TraceBuilder::repair(JobRow& row) {
  Record& record = row.record;
  if (record.start != never && record.start < row.submit) {
    note("recorded as starting before their submission; that start is ignored");
    if (!record.ran() && record.end != never && record.end >= record.start) record.run_time = record.end - record.start;
    record.start = record.end = never;
  }
  if (record.end != never && record.end < (record.start == never ? row.submit : record.start)) {
    note("recorded as ending before they began; that end is ignored");
    record.end = never;
  }
  if (record.eligible != never) record.eligible = std::clamp(record.eligible, row.submit, record.start);

  if (record.start != never && record.end != never && !record.ran()) record.run_time = record.end - record.start;
  if (record.start != never && record.end == never && record.ran() && record.state != RecordedState::running) {
    record.end = record.start + record.run_time;
  }
  if (!record.ran() && record.end != never && record.state != RecordedState::rejected) {
    record.state = RecordedState::withdrawn;
  }
}

void TraceBuilder::add(JobRow row) {
  if (trace_.size() == max_jobs) throw ValueError("the trace has over a billion jobs", "replay it in parts");
  repair(row);
  Record& record = row.record;
  if (record.dependencies != NameId::none) check_dependencies(trace_.text(record.dependencies));
  if (record.earlier_attempts != NameId::none) std::ignore = parse_attempts(trace_.text(record.earlier_attempts));
  record.has_begin = row.begin.has_value();

  const std::size_t job = trace_.size();
  const bool recorded_hold = record.eligible != never && record.earlier_attempts == NameId::none;
  const Instant not_before = row.begin.value_or(recorded_hold ? record.eligible : row.submit);
  trace_.submissions.push_back({row.submit, std::max(row.submit, not_before), to_id<JobId>(job), row.request});
  trace_.records.push_back(record);
  row.label.empty() ? trace_.labels.push_back(std::to_string(job + 1)) : trace_.labels.push_back(row.label);
  const Instant ran_until = (record.start == never ? row.submit : record.start) + std::max(record.run_time, 0ms);
  trace_.last_time = std::max(trace_.last_time, record.end == never ? ran_until : record.end);

  for (const std::size_t note : notes_of_next_job_) {
    ++trace_.notes[note].jobs;
    trace_.notes[note].cpu_seconds += trace_.cpu_seconds(job);
  }
  notes_of_next_job_.clear();
}

std::size_t TraceBuilder::find_note(std::string_view text) {
  std::vector<Note>& notes = trace_.notes;
  const std::size_t found = std::ranges::find(notes, text, &Note::text) - notes.begin();
  if (found == notes.size()) notes.push_back({.text = std::string(text), .first = place_ ? place_() : ""});
  return found;
}

void TraceBuilder::note(std::string_view text) {
  const std::size_t found = find_note(text);
  if (std::ranges::find(notes_of_next_job_, found) == notes_of_next_job_.end()) notes_of_next_job_.push_back(found);
}

void TraceBuilder::drop(std::string_view text, double cpu_seconds) {
  Note& note = trace_.notes[find_note(text)];
  ++note.jobs;
  note.cpu_seconds += cpu_seconds;
  notes_of_next_job_.clear();
}

void TraceBuilder::remark(const Note& note) {
  const auto found = std::ranges::find(trace_.notes, note.text, &Note::text);
  if (found == trace_.notes.end()) {
    trace_.notes.push_back(note);
  } else {
    found->jobs += note.jobs;
    found->cpu_seconds += note.cpu_seconds;
  }
}

void TraceBuilder::set_machine(std::optional<std::int64_t> cpus, std::optional<std::int64_t> nodes) {
  if (cpus && trace_.machine_cpus && cpus != trace_.machine_cpus) {
    remark({.text = "The files state different machine sizes; the largest is used."});
  }
  trace_.machine_cpus = std::max(trace_.machine_cpus, cpus);
  trace_.machine_nodes = std::max(trace_.machine_nodes, nodes);
}

Trace TraceBuilder::finish() {
  if (trace_.size() == 0) {
    const auto dropped = std::ranges::find_if(trace_.notes, [](const Note& note) { return note.jobs > 0; });
    throw InputError({trace_.source}, "the trace has no jobs",
                     dropped == trace_.notes.end() ? "check the export that made it"
                                                   : fmt::format("every job was left out: {}", dropped->text));
  }
  interned_.reset();
  sort_by_submission(trace_);
  link_jobs(trace_);
  return std::move(trace_);
}

}  // namespace schedcast

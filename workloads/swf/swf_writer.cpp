#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "workloads/swf/swf.hpp"

namespace schedcast {
namespace {

bool is_swf_number(std::string_view text) {
  return text.size() < 15 && text.find_first_not_of("0123456789") == std::string_view::npos;
}

// SWF has numbers for names. Those of one column are kept if all are numbers, and are counted from 1 otherwise.
class Numbering {
 public:
  template <class NameOf>
  Numbering(const Trace& trace, NameOf name_of) {
    bool all_numbers = true;
    for (std::size_t job = 0; job < trace.size(); ++job) {
      const NameId name = name_of(job);
      if (name == NameId::none || numbers_.contains(name)) continue;
      numbers_.emplace(name, std::to_string(numbers_.size() + 1));
      all_numbers = all_numbers && is_swf_number(trace.text(name));
    }
    if (all_numbers) std::ranges::for_each(numbers_, [&](auto& entry) { entry.second = trace.text(entry.first); });
    renamed_ = !all_numbers;
    numbers_[NameId::none] = "-1";
  }

  [[nodiscard]] const std::string& operator()(NameId name) const { return numbers_.at(name); }
  [[nodiscard]] bool renamed() const { return renamed_; }

 private:
  std::map<NameId, std::string> numbers_;
  bool renamed_ = false;
};

int status_of(RecordedState state) {
  switch (state) {
    case RecordedState::completed: return 1;
    case RecordedState::failed:
    case RecordedState::timeout: return 0;
    case RecordedState::killed:
    case RecordedState::withdrawn: return 5;
    default: return -1;
  }
}

bool fits_swf(const Trace& trace, std::size_t job) {
  const Request& request = trace.request_of(job);
  const Submission& submission = trace.submissions[job];
  return request.gpus == 0 && request.nodes == 0 && request.features == NameId::none &&
         request.options == NameId::none && submission.ties == TiesId::none && submission.not_before == submission.at &&
         trace.records[job].earlier_attempts == NameId::none;
}

}  // namespace

std::vector<Note> write_swf(const Trace& trace, OutputFile& file) {
  const Numbering users(trace, [&](std::size_t job) { return trace.request_of(job).user; });
  const Numbering groups(trace, [&](std::size_t job) { return trace.request_of(job).account; });
  const Numbering queues(trace, [&](std::size_t job) { return trace.request_of(job).queue; });
  const Numbering names(trace, [&](std::size_t job) { return trace.records[job].name; });
  bool keep_labels = true;
  for (std::size_t job = 0; job < trace.size(); ++job) keep_labels = keep_labels && is_swf_number(trace.labels[job]);

  const Instant origin = std::chrono::floor<std::chrono::seconds>(trace.submissions.front().at);
  if (origin < Instant{}) throw InputError({trace.source}, "SWF cannot hold times before 1970", "write .h5 or .csv");
  file.write(fmt::format("; Version: 2.2\n; MaxJobs: {0}\n; MaxRecords: {0}\n; UnixStartTime: {1}\n", trace.size(),
                         to_seconds(origin)));
  if (trace.machine_nodes) file.write(fmt::format("; MaxNodes: {}\n", *trace.machine_nodes));
  if (trace.machine_cpus) file.write(fmt::format("; MaxProcs: {}\n", *trace.machine_cpus));

  Note lost{.text = "lose what SWF cannot hold: GPUs, node counts, features, options, holds, dependencies or attempts"};
  for (std::size_t job = 0; job < trace.size(); ++job) {
    const Request& request = trace.request_of(job);
    const Record& record = trace.records[job];
    const Instant submit = trace.submissions[job].at;
    const Instant left_queue = record.ran() ? record.start : record.end;
    const double cpus = to_cpus(request.cpus);
    file.write(fmt::format(
        "{} {} {} {} {} -1 -1 {} {} {} {} {} {} {} {} -1 -1 -1\n",
        keep_labels ? std::string(trace.labels[job]) : std::to_string(job + 1), to_seconds(submit - origin),
        left_queue == never ? -1 : to_seconds(left_queue - submit), record.ran() ? to_seconds(record.run_time) : -1,
        record.ran() ? cpus : -1, cpus, request.time_limit ? to_seconds(*request.time_limit) : -1,
        request.memory_mib > 0 ? std::max(1.0, std::floor(static_cast<double>(request.memory_mib) * 1024 / cpus)) : -1,
        status_of(record.state), users(request.user), groups(request.account), names(record.name),
        queues(request.queue)));
    if (fits_swf(trace, job)) continue;
    lost.cpu_seconds += trace.cpu_seconds(job);
    if (lost.jobs++ == 0) lost.first = fmt::format("job {}", trace.labels[job]);
  }

  std::vector<Note> notes;
  if (lost.jobs > 0) notes.push_back(lost);
  if (!keep_labels || users.renamed() || groups.renamed() || queues.renamed() || names.renamed()) {
    notes.push_back({.text = "SWF holds numbers only, so ids and names were numbered in order of first submission."});
  }
  return notes;
}

}  // namespace schedcast

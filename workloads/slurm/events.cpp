#include "workloads/slurm/events.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

#include "sim/text/units.hpp"
#include "workloads/slurm/sbatch_job.hpp"

namespace schedcast {
namespace {

using Words = std::vector<std::string_view>;

// Removes one of the simulator's own options, and returns its value.
std::string_view take_option(Words& words, std::string_view name) {
  const auto found = std::ranges::find(words, name);
  if (found == words.end() || found + 1 == words.end()) {
    throw ValueError(fmt::format("the event has no {}", name),
                     "write: -dt SECONDS -e submit_batch_job | -sim-walltime SECONDS SBATCH_OPTIONS");
  }
  const std::string_view value = found[1];
  words.erase(found, found + 2);
  return value;
}

// The simulator gives a job named "jobid_0012" the id 12.
std::string label_of(std::string_view name) {
  constexpr std::string_view prefix = "jobid_";
  return name.starts_with(prefix) ? std::to_string(parse_count(name.substr(prefix.size()), "the job's id")) : "";
}

void read_event(std::string_view line, const Calendar& calendar, TraceBuilder& builder) {
  if (line.find('\r') != std::string_view::npos)
    throw ValueError("the line has a carriage return within it", "save the file with LF or CRLF endings");
  const std::size_t bar = std::min(line.find('|'), line.size() - 1);
  Words event = split(line.substr(0, bar + 1), " \t|");
  const Instant submit{parse_duration(take_option(event, "-dt"), "-dt")};
  if (const std::string_view kind = take_option(event, "-e"); kind != "submit_batch_job") {
    throw ValueError(fmt::format("the event is {}", quote(kind)), "remove it; only submit_batch_job is read");
  }
  Words arguments = split(line.substr(bar + 1), " \t");
  const std::string_view run_time = take_option(arguments, "-sim-walltime");
  SbatchJob job{.line = parse_typed_line(fmt::format("sbatch {}", fmt::join(arguments, " ")))};
  job.request = request_of(job.line);

  const std::string label = label_of(job.line.find("job-name").value_or(""));
  JobRow row{.label = label, .request = builder.intern(job.request.intern(builder)), .submit = submit};
  // A negative time stands for a job that never ends by itself.
  const bool times_out = to_number(run_time) < 0.0;
  if (times_out && !job.request.time_limit) throw ValueError("the job would never end", "give it a time limit with -t");
  row.record.run_time = times_out ? *job.request.time_limit : parse_duration(run_time, "-sim-walltime");
  row.record.state = times_out ? RecordedState::timeout : RecordedState::completed;
  add_sbatch_job(job, row, calendar, builder);
}

bool is_blank_or_comment(std::string_view line) { return trim(line).empty() || trim(line).starts_with('#'); }

}  // namespace

bool is_slurm_events(std::string_view beginning) {
  const Words lines = split(beginning, "\n");
  const auto first = std::ranges::find_if_not(lines, is_blank_or_comment);
  return first != lines.end() && first->starts_with('-') && first->find("submit_batch_job") != std::string_view::npos;
}

void read_slurm_events(LineReader& lines, const ReadOptions& options, TraceBuilder& builder) {
  while (const std::optional<std::string_view> line = lines.next()) {
    if (!is_blank_or_comment(*line)) read_event(*line, options.calendar, builder);
  }
}

}  // namespace schedcast

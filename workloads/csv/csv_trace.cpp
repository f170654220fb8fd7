#include "workloads/csv/csv_trace.hpp"

#include <fmt/format.h>

#include <array>
#include <filesystem>
#include <map>

#include "sim/text/csv.hpp"
#include "sim/text/units.hpp"
#include "workloads/options.hpp"
#include "workloads/slurm/sbatch_job.hpp"
#include "workloads/trace_tables.hpp"

namespace schedcast {
namespace {

constexpr std::array<std::string_view, 2> marks{"submit", "submit_time"};

class CsvTraceReader {
 public:
  CsvTraceReader(LineReader& lines, const Calendar& calendar, TraceBuilder& builder)
      : csv_(lines, marks),
        folder_(std::filesystem::path(lines.location().file).parent_path()),
        calendar_(calendar),
        builder_(builder) {}

  void read() {
    check_columns();
    while (csv_.next()) read_row();
    if (assumed_utc_) builder_.remark({.text = std::string(notes::assumed_utc)});
  }

 private:
  struct Field {
    std::string_view name;
    std::optional<std::size_t> column;
  };

  Field field(std::initializer_list<std::string_view> names) {
    const Field found{*names.begin(), csv_.find(names)};
    if (!found.column) absent_.push_back(found.name);
    return found;
  }

  void check_columns() {
    const std::vector<std::string> unused = csv_.unused_columns();
    // A mistyped resource column would give a confident wrong schedule.
    for (const std::string& name : unused) {
      std::string_view meant = near_match(name, absent_);
      if ((name.starts_with("mem") || name == "ram") && !memory_.column) meant = memory_.name;
      if (meant.empty()) continue;
      throw ValueError(fmt::format("unknown column {}", quote(name)),
                       fmt::format("rename it to '{}' if that is what it holds, or else remove it", meant));
    }
    if (!run_time_.column && !(start_.column && end_.column) && !time_limit_.column) {
      throw ValueError("the table does not say how long jobs ran", "add a column 'run_time', or 'start' and 'end'");
    }
    if (!cpus_.column && !submit_line_.column && !unused.empty()) {
      throw ValueError(fmt::format("there is no column 'cpus', and these are unknown: {}",
                                   printable(fmt::format("{}", fmt::join(unused, ", ")))),
                       "rename the one with each job's CPUs to 'cpus', or remove them to run each job on one CPU");
    }
    if (!unused.empty()) builder_.remark({.text = fmt::format("Columns not used: {}.", fmt::join(unused, ", "))});
  }

  [[nodiscard]] std::string_view text(const Field& field) const { return csv_[field.column]; }
  [[nodiscard]] NameId name(const Field& field) { return builder_.intern(text(field)); }

  // Empty where the cell holds one of the usual words for "unknown".
  [[nodiscard]] std::string_view value(const Field& field) const {
    const std::string_view cell = text(field);
    if (cell.empty() || (cell.front() >= '0' && cell.front() <= '9')) return cell;
    for (const std::string_view word :
         {"-1", "-1.0", "na", "n/a", "nan", "nat", "null", "none", "unknown", "unlimited"}) {
      if (column_key(word) == column_key(cell)) return {};
    }
    return cell;
  }

  [[nodiscard]] std::int64_t count(const Field& field) const {
    return value(field).empty() ? 0 : parse_count(value(field), field.name);
  }

  [[nodiscard]] std::optional<Duration> duration(const Field& field) const {
    if (value(field).empty()) return std::nullopt;
    return parse_duration(value(field), field.name);
  }

  // In the hour that clocks repeat, the first reading that is not before `earliest`.
  [[nodiscard]] Instant time(const Field& field, Instant earliest = Instant::min()) {
    if (value(field).empty()) return never;
    const Calendar::Reading reading = calendar_.parse(value(field), field.name);
    assumed_utc_ = assumed_utc_ || (!reading.named_its_zone && calendar_.is_assumed());
    if (reading.earlier != reading.later) builder_.note("have a time in the hour that is repeated when clocks go back");
    return reading.earlier >= earliest ? reading.earlier : reading.later;
  }

  [[nodiscard]] Request read_request() {
    Request request{.user = name(user_),
                    .account = name(account_),
                    .queue = name(queue_),
                    .gpu_type = name(gpu_type_),
                    .features = name(features_),
                    .options = text(options_).empty() ? NameId::none : builder_.intern(Options(text(options_)).text()),
                    .nodes = static_cast<std::int32_t>(count(nodes_)),
                    .cpus = value(cpus_).empty() ? 0 : parse_cpus(value(cpus_), cpus_.name),
                    .memory_mib = value(memory_).empty() ? 0 : parse_memory_mib(value(memory_), memory_.name),
                    .time_limit = duration(time_limit_)};
    if (request.cpus == 0) {
      builder_.note(notes::no_cpus);
      request.cpus = std::max(request.nodes, 1) * one_cpu;
    }
    const double gpus = value(gpus_).empty() ? 0 : parse_number(value(gpus_), gpus_.name, 0, 1e9);
    request.gpus = static_cast<std::int32_t>(std::ceil(gpus));
    if (request.gpus != gpus) builder_.note(notes::part_of_a_gpu);
    return request;
  }

  const SbatchJob* find_sbatch_job() {
    const std::string_view line = text(submit_line_);
    if (line.empty()) return nullptr;
    const auto known = sbatch_jobs_.find(line);
    if (known != sbatch_jobs_.end()) return &known->second;
    return &sbatch_jobs_.emplace(line, read_sbatch_job(line, folder_)).first->second;
  }

  // The row's own columns win over its submit line.
  [[nodiscard]] Request read_request(SlurmRequest request) {
    for (const auto& [field, name] : {std::pair{&user_, &request.user},
                                      {&account_, &request.account},
                                      {&queue_, &request.partition},
                                      {&gpu_type_, &request.gpu_type},
                                      {&features_, &request.features}}) {
      if (!text(*field).empty()) *name = text(*field);
    }
    const Options options(text(options_));
    for (const auto& [name, setting] : options.all()) request.options.set(name, setting);
    request.add_up();
    if (count(nodes_) > 0) request.impose_nodes(count(nodes_));
    if (count(cpus_) > 0) request.impose_cpus(count(cpus_));
    if (!value(gpus_).empty()) request.impose_gpus(count(gpus_));
    if (!value(memory_).empty()) request.impose_memory(parse_memory_mib(value(memory_), memory_.name));
    if (const std::optional<Duration> limit = duration(time_limit_)) request.impose_time_limit(limit);
    return request.intern(builder_);
  }

  void read_row() {
    const SbatchJob* sbatch = find_sbatch_job();
    const Request request = sbatch != nullptr ? read_request(sbatch->request) : read_request();
    JobRow row{.label = csv_.row_name(job_id_.column), .request = builder_.intern(request), .submit = time(submit_)};
    if (row.submit == never) {
      builder_.drop(notes::no_submit_time);
      return;
    }
    row.begin = begin_from_cell(time(begin_, row.submit));
    const Instant start = time(start_, row.submit);
    row.record = {.eligible = time(eligible_, row.submit),
                  .start = start,
                  .end = time(end_, start == never ? row.submit : start),
                  .run_time = duration(run_time_).value_or(Record::unknown_run_time),
                  .name = name(name_),
                  .hosts = name(hosts_),
                  .dependencies = name(dependencies_),
                  .earlier_attempts = name(earlier_attempts_),
                  .array_limit = static_cast<std::uint32_t>(count(array_limit_)),
                  .state = parse_state(value(state_)),
                  .started_by = parse_started_by(value(started_by_))};
    // Exports give a job that never ran a run time of 0.
    const bool never_ran = row.record.state == RecordedState::withdrawn || row.record.state == RecordedState::pending;
    if (never_ran && start == never && row.record.run_time == 0s) row.record.run_time = Record::unknown_run_time;
    sbatch != nullptr ? add_sbatch_job(*sbatch, row, calendar_, builder_) : builder_.add(row);
  }

  CsvReader csv_;
  std::filesystem::path folder_;
  const Calendar& calendar_;
  TraceBuilder& builder_;
  bool assumed_utc_ = false;
  std::vector<std::string_view> absent_;
  std::map<std::string, SbatchJob, std::less<>> sbatch_jobs_;

  Field job_id_ = field({"job_id", "jobid", "id"});
  Field name_ = field({"name", "job_name"});
  Field user_ = field({"user"});
  Field account_ = field({"account"});
  Field queue_ = field({"queue", "partition"});
  Field submit_ = field({"submit", "submit_time"});
  Field eligible_ = field({"eligible"});
  Field start_ = field({"start", "start_time"});
  Field end_ = field({"end", "end_time"});
  Field run_time_ = field({"run_time", "runtime"});
  Field time_limit_ = field({"time_limit", "timelimit", "requested_time"});
  Field cpus_ = field({"cpus", "procs"});
  Field nodes_ = field({"nodes"});
  Field memory_ = field({"memory_mib"});
  Field gpus_ = field({"gpus"});
  Field state_ = field({"state"});
  Field begin_ = field({"begin"});
  Field dependencies_ = field({"dependencies", "dependency"});
  Field array_limit_ = field({"array_limit"});
  Field earlier_attempts_ = field({"earlier_attempts"});
  Field hosts_ = field({"hosts"});
  Field started_by_ = field({"started_by"});
  Field gpu_type_ = field({"gpu_type"});
  Field features_ = field({"features"});
  Field options_ = field({"options"});
  Field submit_line_ = field({"submit_line"});
};

}  // namespace

bool is_csv_trace(std::string_view beginning) { return CsvReader::has_header(beginning, marks); }

void read_csv_trace(LineReader& lines, const ReadOptions& options, TraceBuilder& builder) {
  CsvTraceReader(lines, options.calendar, builder).read();
}

}  // namespace schedcast

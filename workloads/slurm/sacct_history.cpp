#include "workloads/slurm/sacct_history.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/text/units.hpp"
#include "workloads/dependencies.hpp"
#include "workloads/slurm/job_ids.hpp"

namespace schedcast {
namespace {

using enum SacctField;

// A short row can stand for millions of tasks, and many such rows would exhaust the memory.
constexpr std::size_t most_listed_tasks = 20'000'000;

bool has_any(const SacctRow& row, std::initializer_list<SacctField> fields) {
  return std::ranges::any_of(fields, [&](SacctField field) { return row.has(field); });
}

}  // namespace

void SacctHistory::begin(Source source) {
  source_ = std::move(source);
  files_.push_back(source_.file);
  columns_are_checked_ = false;
}

void SacctHistory::check_columns(const SacctRow& row) {
  std::vector<std::string_view> lacking;
  if (!has_any(row, {job_id, job_id_raw})) lacking.emplace_back("JobID");
  if (!row.has(submit)) lacking.emplace_back("Submit");
  if (!has_any(row, {elapsed, elapsed_raw}) && !(row.has(start) && row.has(end))) lacking.emplace_back("Elapsed");
  if (!has_any(row, {req_tres, req_cpus, alloc_tres, alloc_cpus})) lacking.emplace_back("ReqTRES");
  if (!lacking.empty()) {
    throw ValueError(fmt::format("this sacct export has too little in it: it lacks {}", fmt::join(lacking, ", ")),
                     std::string(sacct_advice));
  }
  if (std::exchange(columns_are_checked_, true)) return;

  const auto remark_without = [&](std::initializer_list<SacctField> fields, std::string_view loss) {
    if (!has_any(row, fields)) builder_.remark({.text = fmt::format("The export has no {}.", loss)});
  };
  remark_without({user}, "User, so all jobs count as one user's");
  remark_without({partition}, "Partition, so jobs go to the default one");
  remark_without({time_limit, time_limit_raw}, "Timelimit, so jobs have their partition's default");
  remark_without({eligible}, "Eligible, so holds and dependencies may count as waiting");
  remark_without({req_tres, alloc_tres, req_gres}, "ReqTRES, so requests for GPUs may be missing");
  remark_without({req_tres, alloc_tres, req_mem}, "ReqMem, so requests for memory may be missing");
  remark_without({constraints}, "Constraints, so requests for features may be missing");
}

void SacctHistory::add(const SacctRow& row) {
  check_columns(row);
  const std::optional<SacctJobId> id = parse_job_id(row.has(job_id) ? row[job_id] : row[job_id_raw]);
  if (!id) {
    ++steps_;
    return;
  }
  Entry entry{read_sacct_record(row, source_.calendar)};
  entry.cluster = builder_.intern(row[cluster]);
  entry.job = id->job;
  entry.part = id->part.value_or(no_number);
  entry.file = static_cast<std::uint32_t>(files_.size() - 1);
  entry.line = row.line;
  entry.flaws = row.flaws;
  entry.tasks_are_cut_short = id->tasks_are_cut_short;
  entry.record.name = builder_.intern(row[job_name]);
  entry.record.array_limit = id->tasks.at_once;
  if (entry.record.ran()) entry.record.hosts = builder_.intern(row[node_list]);
  read_request(row, entry);

  if (id->tasks.ids.size() > 1) listed_tasks_ += id->tasks.ids.size();
  if (listed_tasks_ > most_listed_tasks) {
    throw ValueError(fmt::format("the waiting arrays have over {} tasks", format_count(most_listed_tasks)),
                     "remove the largest of their rows");
  }
  if (id->tasks.ids.empty()) entries_.push_back(entry);
  for (const std::uint32_t task : id->tasks.ids) {
    entry.task = task;
    entries_.push_back(entry);
  }
}

void SacctHistory::read_request(const SacctRow& row, Entry& entry) {
  const bool has_line = !row[submit_line].empty();
  SbatchLine line = has_line ? parse_recorded_line(row[submit_line], row[job_name]) : SbatchLine{};
  bool complete = line.interactive || line.find("wrap");
  if (const auto stored = source_.scripts.find(entry.job); stored != source_.scripts.end()) {
    line.add_directives(stored->second);
    complete = has_line;
  } else if (row[script].starts_with("#!")) {
    line.add_directives(read_stored_script(row[script]));
    complete = has_line;
  }
  line.heterogeneous = entry.part != no_number;

  Record& record = entry.record;
  entry.asked_to_wait = line.find("hold") || line.find("begin");
  if (line.find("hold") && !record.ran() && record.eligible == never) entry.never_eligible = true;
  try {
    const std::string_view dependencies = line.find("dependency").value_or("");
    check_dependencies(dependencies);
    record.dependencies = builder_.intern(dependencies);
    if (entry.record.array_limit == 0) record.array_limit = parse_array_limit(line.find("array").value_or(""));
  } catch (const ValueError&) {
    line.partly_read = true;
  }
  if (!row[array_limit].empty())
    record.array_limit = static_cast<std::uint32_t>(parse_count(row[array_limit], "a limit"));
  entry.evidence = find_evidence(row, line, complete, record.ran());
}

// Most rows repeat an earlier request, and looking that up costs far less than reading it again.
std::uint32_t SacctHistory::find_evidence(const SacctRow& row, const SbatchLine& line, bool complete, bool ran) {
  std::string& text = evidence_text_;
  text.clear();
  for (const bool flag : {complete, ran, line.interactive, line.heterogeneous, line.partly_read})
    text += flag ? '1' : '0';
  for (std::size_t field = 0; field <= index(alloc_nodes); ++field) (text += row[to_id<SacctField>(field)]) += '\0';
  for (const SbatchArgument& argument : line.arguments) {
    if (argument.shapes_request) (((text += argument.name) += '=') += argument.value) += '\0';
  }
  const auto [known, added] = evidence_by_text_.try_emplace(text, static_cast<std::uint32_t>(evidence_.size()));
  if (added) evidence_.push_back(gather_evidence(row, line, complete, ran));
  return known->second;
}

}  // namespace schedcast

#include "workloads/trace_tables.hpp"

#include <algorithm>
#include <array>

namespace schedcast {

Table job_table(const Trace& trace) {
  const auto time = [&](std::string_view name, Instant Record::* field) {
    return Column{name, unix_seconds, [&trace, field](std::size_t job) { return cell(trace.records[job].*field); }};
  };
  const auto text = [&](std::string_view name, NameId Record::* field) {
    return text_column(name, [&trace, field](std::size_t job) { return trace.text(trace.records[job].*field); });
  };
  const auto run_time = [&](std::size_t job) {
    return trace.records[job].ran() ? to_seconds(trace.records[job].run_time) : unknown_number;
  };
  const auto begin = [&](std::size_t job) {
    const double asked = std::min(to_seconds(trace.submissions[job].not_before), held_for_good);
    return trace.records[job].has_begin ? asked : unknown_number;
  };
  return {
      trace.size(),
      {
          text_column("job_id", [&](std::size_t job) { return trace.labels[job]; }),
          text("name", &Record::name),
          {"submit", unix_seconds, [&](std::size_t job) { return cell(trace.submissions[job].at); }},
          time("eligible", &Record::eligible),
          time("start", &Record::start),
          time("end", &Record::end),
          {"run_time", "s", run_time},
          text_column("state", [&](std::size_t job) { return name_of(trace.records[job].state); }),
          {"begin", unix_seconds, begin},
          text("dependencies", &Record::dependencies),
          {"array_limit", "tasks", [&](std::size_t job) { return cell_unless_zero(trace.records[job].array_limit); }},
          text("earlier_attempts", &Record::earlier_attempts),
          text("hosts", &Record::hosts),
          text_column("started_by", [&](std::size_t job) { return name_of(trace.records[job].started_by); }),
      }};
}

Table request_table(const Trace& trace) {
  const std::vector<Request>& all = trace.requests.all;
  const auto text = [&](std::string_view name, NameId Request::* field) {
    return text_column(name, [&trace, &all, field](std::size_t row) { return trace.text(all[row].*field); });
  };
  return {all.size(),
          {
              text("user", &Request::user),
              text("account", &Request::account),
              text("queue", &Request::queue),
              {"time_limit", "s", [&](std::size_t row) { return cell(all[row].time_limit); }},
              {"cpus", "CPUs", [&](std::size_t row) { return to_cpus(all[row].cpus); }},
              {"nodes", "nodes", [&](std::size_t row) { return cell_unless_zero(all[row].nodes); }},
              {"memory_mib", "MiB", [&](std::size_t row) { return cell_unless_zero(all[row].memory_mib); }},
              {"gpus", "GPUs", [&](std::size_t row) { return static_cast<double>(all[row].gpus); }},
              text("gpu_type", &Request::gpu_type),
              text("features", &Request::features),
              text("options", &Request::options),
          }};
}

Table flat_table(const Trace& trace) {
  constexpr std::array<std::string_view, 16> fixed{"job_id",   "name",       "user", "account",  "queue",      "submit",
                                                   "eligible", "start",      "end",  "run_time", "time_limit", "cpus",
                                                   "nodes",    "memory_mib", "gpus", "state"};
  Table table = job_table(trace);
  for (const Column& column : request_table(trace).columns) {
    const auto by_job = [&trace](const auto& by_request) {
      return [&trace, by_request](std::size_t job) { return by_request(index(trace.submissions[job].request)); };
    };
    table.columns.push_back(column.text ? text_column(column.name, by_job(column.text))
                                        : Column{column.name, column.unit, by_job(column.number)});
  }
  const auto place = [&](const Column& column) { return std::ranges::find(fixed, column.name); };
  std::erase_if(table.columns, [&](const Column& c) { return place(c) == fixed.end() && is_blank(c, table.rows); });
  std::ranges::stable_sort(table.columns, {}, place);
  return table;
}

}  // namespace schedcast

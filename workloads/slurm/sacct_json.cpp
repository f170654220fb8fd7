#include "workloads/slurm/sacct_json.hpp"

#include <fmt/format.h>

#include <array>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "sim/text/units.hpp"

namespace schedcast {
namespace {

using Json = nlohmann::json;
using Path = std::initializer_list<const char*>;

const Json& at(const Json& object, Path path) {
  static const Json nothing;
  const Json* value = &object;
  for (const char* key : path) {
    const auto found = value->find(key);
    if (found == value->end()) return nothing;
    value = &*found;
  }
  return *value;
}

std::string text_of(const Json& value) { return value.is_string() ? value.get<std::string>() : ""; }

// From Slurm 23.02 a number may be {"set": true, "infinite": false, "number": 5}.
std::optional<std::int64_t> number_of(const Json& value) {
  if (value.is_object()) return at(value, {"set"}) == true ? number_of(at(value, {"number"})) : std::nullopt;
  // Older releases may show their marks for "no value" and "infinite" as they are.
  constexpr double no_value = 4'294'967'294;
  if (!value.is_number() || value < 0 || value == no_value || value == no_value + 1 || value > 1e15)
    return std::nullopt;
  return value.get<std::int64_t>();
}

std::string digits_of(const Json& value) {
  const std::optional<std::int64_t> number = number_of(value);
  return number ? std::to_string(*number) : "";
}

std::string nonzero_digits_of(const Json& value) { return number_of(value) > 0 ? digits_of(value) : ""; }

bool lists(const Json& list, const char* word) { return list.is_array() && std::ranges::count(list, Json(word)) > 0; }

std::string id_of(const Json& job) {
  if (const std::string array = nonzero_digits_of(at(job, {"array", "job_id"})); !array.empty()) {
    if (const std::string task = digits_of(at(job, {"array", "task_id"})); !task.empty()) return array + '_' + task;
    const std::string tasks = text_of(at(job, {"array", "task"}));
    return tasks.empty() ? array : fmt::format("{}_[{}]", array, tasks);
  }
  if (const std::string whole = nonzero_digits_of(at(job, {"het", "job_id"})); !whole.empty()) {
    return fmt::format("{}+{}", whole, number_of(at(job, {"het", "job_offset"})).value_or(0));
  }
  return digits_of(at(job, {"job_id"}));
}

// Newer releases give a list: the state, and then its flags.
std::string state_of(const Json& state) {
  for (const char* flag : {"REQUEUED", "RESIZING", "REVOKED"}) {
    if (lists(state, flag)) return flag;
  }
  return text_of(state.is_array() && !state.empty() ? state.front() : state);
}

std::string flags_of(const Json& flags) {
  if (lists(flags, "STARTED_ON_BACKFILL")) return "SchedBackfill";
  return lists(flags, "STARTED_ON_SCHEDULE") || lists(flags, "STARTED_ON_SUBMIT") ? "SchedMain" : "";
}

std::string tres_of(const Json& list) {
  std::vector<std::string> items;
  for (const Json& item : list) {
    const std::string name = text_of(at(item, {"name"}));
    const std::string count = digits_of(at(item, {"count"}));
    if (count.empty()) continue;
    items.push_back(fmt::format("{}{}{}={}", text_of(at(item, {"type"})), name.empty() ? "" : "/", name, count));
  }
  return fmt::format("{}", fmt::join(items, ","));
}

std::string memory_of(const Json& required) {
  if (const auto mib = nonzero_digits_of(at(required, {"memory_per_cpu"})); !mib.empty()) return mib + "Mc";
  if (const auto mib = nonzero_digits_of(at(required, {"memory_per_node"})); !mib.empty()) return mib + "Mn";
  return "";
}

std::string limit_of(const Json& minutes) {
  constexpr std::int64_t infinite = 4'294'967'295;
  return at(minutes, {"infinite"}) == true || minutes == infinite ? "UNLIMITED" : nonzero_digits_of(minutes);
}

void read_job(const Json& job, const SacctRowSink& sink) {
  using enum SacctField;
  const Json& time = at(job, {"time"});
  if (at(time, {"submission"}).is_null()) {
    throw ValueError("this JSON is not sacct's: a job has no time.submission", std::string(sacct_advice));
  }
  const std::int64_t suspended_seconds = number_of(at(time, {"suspended"})).value_or(0);
  const auto cells = std::to_array<std::pair<SacctField, std::string>>({
      {job_id, id_of(job)},
      {cluster, text_of(at(job, {"cluster"}))},
      {job_name, text_of(at(job, {"name"}))},
      {user, text_of(at(job, {"user"}))},
      {account, text_of(at(job, {"account"}))},
      {partition, text_of(at(job, {"partition"}))},
      {qos, text_of(at(job, {"qos"}))},
      {reservation, text_of(at(job, {"reservation", "name"}))},
      {constraints, text_of(at(job, {"constraints"}))},
      {licenses, text_of(at(job, {"licenses"}))},
      {time_limit_raw, limit_of(at(time, {"limit"}))},
      {req_tres, tres_of(at(job, {"tres", "requested"}))},
      {req_cpus, digits_of(at(job, {"required", "CPUs"}))},
      {req_mem, memory_of(at(job, {"required"}))},
      {alloc_tres, tres_of(at(job, {"tres", "allocated"}))},
      {alloc_nodes, digits_of(at(job, {"allocation_nodes"}))},
      {submit, nonzero_digits_of(at(time, {"submission"}))},
      {eligible, nonzero_digits_of(at(time, {"eligible"}))},
      {start, nonzero_digits_of(at(time, {"start"}))},
      {end, nonzero_digits_of(at(time, {"end"}))},
      {elapsed_raw, digits_of(at(time, {"elapsed"}))},
      {suspended, fmt::format("0:{}", suspended_seconds)},
      {state, state_of(at(job, {"state", "current"}))},
      {flags, flags_of(at(job, {"flags"}))},
      {node_list, text_of(at(job, {"nodes"}))},
      {submit_line, text_of(at(job, {"submit_line"}))},
      {array_limit, nonzero_digits_of(at(job, {"array", "limits", "max", "running", "tasks"}))},
      {script, text_of(at(job, {"script"}))},
  });
  SacctRow row;
  for (const auto& [field, cell] : cells) row.set(field, cell);
  sink(row);
}

}  // namespace

bool is_sacct_json(std::string_view beginning) {
  return trim(beginning).starts_with('{') && beginning.find("\"jobs\"") != std::string_view::npos;
}

void read_sacct_json(LineReader& lines, const SacctRowSink& sink) {
  const std::string file = lines.location().file;
  bool in_jobs = false;
  // Returning false discards a value, so the list of jobs never grows.
  const auto on_value = [&](int depth, Json::parse_event_t event, const Json& value) {
    if (event == Json::parse_event_t::key) {
      if (depth == 1) in_jobs = value == "jobs";
      return depth != 3 || value != "steps";
    }
    if (!in_jobs || depth != 2 || event != Json::parse_event_t::object_end) return true;
    located([&] { return Location{fmt::format("{}, job {}", file, printable(id_of(value)))}; },
            [&] { read_job(value, sink); });
    return false;
  };
  try {
    const Json rest = Json::parse(lines.rest(), on_value);
    if (const Json& errors = at(rest, {"errors"}); !errors.empty()) {
      throw InputError({file}, fmt::format("the export failed: {}", quote(errors.dump())), "run it again");
    }
  } catch (const Json::exception& error) {
    throw InputError({file}, fmt::format("cannot read the JSON: {}", printable(error.what())),
                     "check that the file holds one whole export");
  }
}

}  // namespace schedcast

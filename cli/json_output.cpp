#include "cli/json_output.hpp"

#include <nlohmann/json.hpp>

namespace schedcast::cli {
namespace {

using Json = nlohmann::ordered_json;

// Names in traces need not be valid UTF-8.
std::string print(const Json& document) { return document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

Json or_null(std::optional<double> number) { return number ? Json(*number) : Json(); }

Json as_json(const std::optional<Distribution>& values) {
  const auto field = [&](double Distribution::* member) { return values ? Json(*values.*member) : Json(); };
  return {{"mean", field(&Distribution::mean)},
          {"median", field(&Distribution::median)},
          {"p95", field(&Distribution::p95)},
          {"max", field(&Distribution::max)}};
}

Json as_json(const std::vector<GroupSummary>& groups) {
  Json list = Json::array();
  for (const GroupSummary& group : groups) {
    list.push_back({{"name", group.name},
                    {"started", group.started},
                    {"wait", as_json(group.wait)},
                    {"bounded_slowdown", as_json(group.bounded_slowdown)}});
  }
  return list;
}

Json as_json(const std::vector<Note>& notes, double cpu_seconds) {
  Json list = Json::array();
  for (const Note& note : notes) {
    const bool counted = note.jobs > 0;
    list.push_back({{"text", note.text},
                    {"jobs", counted ? Json(note.jobs) : Json()},
                    {"share_of_work", counted && cpu_seconds > 0 ? Json(note.cpu_seconds / cpu_seconds) : Json()},
                    {"first", note.first.empty() ? Json() : Json(note.first)}});
  }
  return list;
}

Json as_json(const Summary& summary) {
  Json reasons = Json::array();
  for (const Casualties& some : summary.casualties) {
    reasons.push_back({{"state", name_of(some.fate)},
                       {"reason", some.reason->code},
                       {"meaning", some.reason->meaning},
                       {"jobs", some.jobs},
                       {"first", some.first_job}});
  }
  Json unmodelled = Json::array();
  for (const Unmodelled& one : summary.unmodelled) {
    unmodelled.push_back({{"setting", one.setting},
                          {"value", one.value},
                          {"file", one.where.file},
                          {"line", one.where.line > 0 ? Json(one.where.line) : Json()}});
  }
  const Usage& usage = summary.usage;
  return {
      {"policy", summary.policy},
      {"scheduler", summary.scheduler},
      {"cluster",
       {{"nodes", summary.nodes > 0 ? Json(summary.nodes) : Json()}, {"cpus", summary.cpus}, {"gpus", summary.gpus}}},
      {"span", {{"from", to_seconds(usage.from)}, {"until", to_seconds(usage.until)}}},
      {"jobs",
       {{"read", summary.read},
        {"started", summary.all.started},
        {"withdrawn", summary.count(Fate::withdrawn)},
        {"rejected", summary.count(Fate::rejected)},
        {"never_started", summary.count(Fate::never_started)}}},
      {"endings",
       {{"completed", summary.count(Fate::completed)},
        {"timeout", summary.count(Fate::timeout)},
        {"killed", summary.count(Fate::killed)}}},
      {"wait", as_json(summary.all.wait)},
      {"turnaround", as_json(summary.turnaround)},
      {"bounded_slowdown", as_json(summary.all.bounded_slowdown)},
      {"utilization", {{"cpu", or_null(usage.cpu)}, {"memory", or_null(usage.memory)}, {"gpu", or_null(usage.gpu)}}},
      {"stranded_gpu_hours", usage.gpu ? Json(usage.stranded_gpu_hours) : Json()},
      {"by_queue", as_json(summary.queues)},
      {"by_account", as_json(summary.accounts)},
      {"reasons", reasons},
      {"notes", as_json(summary.notes, summary.recorded_cpu_seconds)},
      {"unmodelled", unmodelled}};
}

Json as_json(const std::vector<SettingChange>& changes) {
  Json list = Json::array();
  for (const SettingChange& change : changes) {
    list.push_back({{"setting", change.setting},
                    {"before", change.before ? Json(*change.before) : Json()},
                    {"after", change.after ? Json(*change.after) : Json()},
                    {"modelled", change.modelled}});
  }
  return list;
}

// One run of each policy gives a difference, but no interval and so no verdict.
Json change_of(const std::optional<Distribution>& after, const std::optional<Distribution>& before) {
  return {{"estimate", after && before ? Json(after->mean - before->mean) : Json()},
          {"low", nullptr},
          {"high", nullptr},
          {"verdict", nullptr}};
}

}  // namespace

std::string replay_json(const Summary& policy, const std::optional<Summary>& baseline,
                        const std::vector<SettingChange>& changes) {
  Json document = as_json(policy);
  if (policy.queue_at) document["queue"] = Json::array();
  for (const QueuedJob& job : policy.queue) {
    document["queue"].push_back({{"job_id", job.label},
                                 {"user", job.user},
                                 {"queue", job.queue},
                                 {"since_submit", job.since_submit},
                                 {"reason", job.reason->code},
                                 {"meaning", job.reason->meaning}});
  }
  if (baseline) {
    document["baseline"] = as_json(*baseline);
    document["changes"] = as_json(changes);
    document["change"] = {{"wait_mean", change_of(policy.all.wait, baseline->all.wait)},
                          {"turnaround_mean", change_of(policy.turnaround, baseline->turnaround)},
                          {"verdict", nullptr}};
  }
  return print(document);
}

std::string written_json(const std::string& path, std::int64_t jobs, const std::vector<Note>& notes,
                         double cpu_seconds) {
  return print({{"output", path}, {"jobs", jobs}, {"notes", as_json(notes, cpu_seconds)}});
}

std::string captured_json(const std::string& folder, const Captured& captured) {
  Json files = Json::array();
  for (const CapturedFile& file : captured.files) files.push_back({{"name", file.name}, {"bytes", file.bytes}});
  return print({{"output", folder}, {"files", files}, {"notes", as_json(captured.notes, 0)}});
}

std::string script_json(const std::string& script) { return print({{"script", script}}); }

}  // namespace schedcast::cli

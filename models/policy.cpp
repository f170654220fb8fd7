#include "models/policy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "models/model.hpp"
#include "models/node_list.hpp"
#include "models/policy_json.hpp"
#include "sim/text/line_reader.hpp"
#include "sim/text/units.hpp"

namespace schedcast {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_extends_depth = 64;
constexpr std::string_view overcommit_prefix = "overcommit.";

void set_overcommit(Overcommit& overcommit, const Setting& setting) {
  constexpr std::array<std::string_view, 1> known{"extra_cpus_for_gpu_jobs"};
  if (setting.key != known[0]) {
    throw InputError(setting.where, fmt::format("unknown key {}", quote(setting.key)), suggest(setting.key, known));
  }
  overcommit = {located(setting.where, [&] { return parse_cpus(setting.value, setting.key); }), setting.where};
}

void set(Policy& policy, Setting setting) {
  if (setting.key.starts_with(overcommit_prefix)) {
    setting.key.erase(0, overcommit_prefix.size());
    set_overcommit(policy.overcommit, setting);
  } else {
    policy.settings.push_back(std::move(setting));
  }
}

NodeOutage read_event(const JsonValue& event, const Calendar& calendar) {
  NodeOutage outage{.from = never, .where = event.where};
  const auto time = [&](std::string_view text, std::string_view what) { return calendar.parse(text, what).earlier; };
  int kinds = 0;
  for (const JsonValue& value : event.members({"down", "drain", "at", "until"})) {
    if (value.key == "at" || value.key == "until") {
      (value.key == "at" ? outage.from : outage.until) = value.as(time);
      continue;
    }
    ++kinds;
    outage.kind = value.key == "down" ? OutageKind::down : OutageKind::drain;
    outage.names = read_host_names(value);
  }
  if (kinds != 1 || outage.names.empty() || outage.from == never) {
    throw InputError(event.where, "an event needs nodes under one of 'down' and 'drain', and a time",
                     R"(write { "down": "gpu07", "at": "2024-03-04T09:00:00Z" })");
  }
  if (outage.until <= outage.from)
    throw InputError(event.where, "the event ends before it begins", "make 'until' later");
  return outage;
}

std::vector<fs::path> read_config_paths(const JsonValue& value, const fs::path& folder) {
  constexpr std::string_view mend = "give the path of the scheduler's configuration, from this file's folder";
  std::vector<fs::path> paths;
  for (const JsonValue& entry : value.entries()) {
    const fs::path& path = paths.emplace_back(folder / entry.scalar());
    if (!fs::exists(path)) throw InputError(entry.where, fmt::format("there is no {}", quote(path.string())), mend);
  }
  if (paths.empty()) throw InputError(value.where, "'config' is an empty list", mend);
  return paths;
}

bool is_json(const fs::path& path) {
  if (fs::is_directory(path)) return false;
  return path.extension() == ".json" || !fs::is_regular_file(path) || trim(LineReader(path).peek()).starts_with('{');
}

class Loader {
 public:
  explicit Loader(const Calendar& calendar) : calendar_(calendar) {}

  Policy load(const std::string& name, const Location& named_at) {
    const std::span<const std::string_view> built_in = scheduler_names();
    if (std::ranges::find(built_in, name) != built_in.end()) {
      return {.name = name, .scheduler = name, .scheduler_where = named_at};
    }
    std::error_code ignored;
    if (!fs::exists(name, ignored)) {
      const bool like_a_path = name.find_first_of("./") != std::string::npos;
      throw InputError(named_at, fmt::format("there is no policy {}", quote(name)),
                       like_a_path ? "check the path" : "name a file, or " + suggest(name, built_in));
    }
    if (!is_json(name)) return {.name = name, .scheduler_where = {name}, .config = name};
    const fs::path identity = fs::weakly_canonical(name, ignored);
    if (std::ranges::find(chain_, identity) != chain_.end() || chain_.size() == max_extends_depth) {
      throw InputError(named_at, fmt::format("'extends' goes round in a loop, back to {}", quote(name)),
                       "remove 'extends' from the policy that the others build on");
    }
    chain_.push_back(identity);
    return load_json(name);
  }

 private:
  Policy load_json(const fs::path& path) {
    const JsonValue root = read_json(path);
    const auto members = root.members({"extends", "scheduler", "config", "set", "nodes", "overcommit", "events"});
    Policy policy{.scheduler_where = root.where};
    if (const auto base = std::ranges::find(members, "extends", &JsonValue::key); base != members.end()) {
      const bool built_in = std::ranges::count(scheduler_names(), base->scalar()) > 0;
      const std::string name = built_in ? base->scalar() : (path.parent_path() / base->scalar()).string();
      policy = load(name, base->where);
      policy.extends = name;
    }
    policy.name = path.string();
    for (const JsonValue& value : members) apply(value, path.parent_path(), policy);
    return policy;
  }

  void apply(const JsonValue& value, const fs::path& folder, Policy& policy) const {
    if (value.key == "scheduler") {
      policy.scheduler = value.scalar();
      policy.scheduler_where = value.where;
    } else if (value.key == "config") {
      const std::vector<fs::path> paths = read_config_paths(value, folder);
      policy.config = paths.front();
      policy.more_config.assign(paths.begin() + 1, paths.end());
    } else if (value.key == "set") {
      for (const JsonValue& one : value.members()) set(policy, {one.key, one.scalar(), one.where});
    } else if (value.key == "overcommit") {
      for (const JsonValue& one : value.members())
        set_overcommit(policy.overcommit, {one.key, one.scalar(), one.where});
    } else if (value.key == "nodes") {
      for (const JsonValue& entry : value.entries()) {
        std::ranges::move(read_node_changes(entry, folder), std::back_inserter(policy.nodes));
      }
    } else if (value.key == "events") {
      for (const JsonValue& event : value.entries()) policy.outages.push_back(read_event(event, calendar_));
    }
  }

  const Calendar& calendar_;
  std::vector<fs::path> chain_;
};

}  // namespace

Policy load_policy(const std::string& name, const Calendar& calendar) { return Loader(calendar).load(name, {name}); }

void apply_setting(Policy& policy, const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos || equals == 0) {
    throw InputError({"--set"}, fmt::format("{} is not KEY=VALUE", quote(assignment)), "write it as in requeue=yes");
  }
  const std::string_view text = assignment;
  set(policy, {std::string(trim(text.substr(0, equals))), std::string(trim(text.substr(equals + 1))), {"--set"}});
  policy.name += " " + assignment;
}

}  // namespace schedcast

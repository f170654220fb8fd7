#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sim/cluster.hpp"
#include "sim/text/calendar.hpp"
#include "sim/text/error.hpp"

namespace schedcast {

// A change to one of the scheduler's settings, under its own name.
struct Setting {
  std::string key;
  std::string value;
  Location where;
};

// Adds nodes, or amends those of the same name.
struct NodeChange {
  std::vector<std::string> names;
  std::optional<MilliCpus> cpus;
  std::optional<std::int64_t> memory_mib;
  std::optional<std::vector<GpuKind>> gpus;  // a kind with no type keeps the node's type
  std::optional<std::string> gpu_type;
  std::optional<std::vector<std::string>> features;
  Location where;
};

struct NodeOutage {
  std::vector<std::string> names;
  OutageKind kind = OutageKind::down;
  Instant from;
  Instant until = never;
  Location where;
};

struct Overcommit {
  MilliCpus extra_cpus_for_gpu_jobs = 0;
  Location where;
};

// A policy as written, with all that it extends folded in. It knows no trace.
struct Policy {
  std::string name;
  std::string scheduler;  // empty if only `config` tells
  Location scheduler_where;
  std::optional<std::filesystem::path> config;
  std::vector<std::filesystem::path> more_config;  // the rest of a `config` that is a list
  std::vector<Setting> settings;                   // later ones win
  std::vector<NodeChange> nodes;
  std::vector<NodeOutage> outages;
  Overcommit overcommit;
  // What `load_policy` takes to give the policy that this one extends.
  std::optional<std::string> extends;
};

// A built-in name, a JSON file or a scheduler's own configuration. Throws InputError.
[[nodiscard]] Policy load_policy(const std::string& name, const Calendar& calendar = {});

// Applies "KEY=VALUE" as given to --set.
void apply_setting(Policy& policy, const std::string& assignment);

}  // namespace schedcast

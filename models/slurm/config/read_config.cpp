#include "models/slurm/config/read_config.hpp"

#include <fmt/format.h>

#include <utility>

#include "models/slurm/config/interpret.hpp"
#include "models/slurm/config/readers.hpp"
#include "sim/text/units.hpp"

namespace schedcast::slurm {
namespace {

// They join the others now, so that they take their place in the controller's order and `set` can name them.
void add_new_nodes(const Policy& policy, Site& site) {
  for (const NodeChange& change : policy.nodes) {
    for (const std::string& name : change.names) {
      if (site.nodes.contains(name)) continue;
      site.node(name, change.where).put({"RealMemory", "0", change.where});
      site.new_nodes.insert(name);
    }
  }
}

Site gather_site(const Policy& policy, const Trace& trace, const BindOptions& options) {
  Site site = read_site(policy, options);
  if (!policy.config) add_built_in(policy, trace, options, site);
  add_new_nodes(policy, site);
  if (site.nodes.empty() || site.partitions.empty()) {
    throw InputError({policy.config.value_or(policy.name).string()},
                     fmt::format("the configuration has no {}", site.nodes.empty() ? "nodes" : "partitions"),
                     "give the whole slurm.conf, or a folder with 'scontrol show' config, nodes and partition");
  }
  if (options.cpus && (policy.config || !policy.nodes.empty())) {
    site.notes.push_back({.text = "--cpus does not apply to a Slurm policy that has nodes of its own."});
  }
  complete_from_trace(trace, site);
  return site;
}

Config interpret(const Sources& sources) {
  const bool built_in = !sources.policy.config;
  Config config{.any_queue = built_in,
                .cpus_only = built_in && sources.policy.nodes.empty(),
                .no_memory_by_default = built_in,
                .controller_start = sources.site.controller_start,
                .notes = sources.site.notes};
  interpret_cluster(sources, config);
  interpret_nodes(sources, config);
  interpret_partitions(sources, config);
  for (Partition& partition : config.partitions) {
    partition.recorded_rounding_up = partition.exclusive || config.selection.granule >= Granule::socket;
  }
  interpret_accounts(sources, config);
  for (const SettingValue& setting : sources.site.unmodelled) {
    config.settings.push_back(setting);
    config.unmodelled.push_back({setting.path(), setting.value, setting.where});
  }
  // Two copies of a site may differ in these too.
  config.settings.push_back({"", "outages", format_count(std::ssize(config.cluster.outages))});
  if (config.controller_start) config.settings.push_back({"", "BOOT_TIME", format_instant(*config.controller_start)});
  return config;
}

// `scontrol update` and dynamic nodes change a cluster, and leave no trace in slurm.conf.
void note_drift(const Sources& sources, const Config& config, std::vector<Note>& notes) {
  const Sources shown{*sources.site.as_shown, sources.policy, sources.trace};
  Config running;
  try {
    interpret_cluster(shown, running);
    interpret_nodes(shown, running);
    interpret_partitions(shown, running);
  } catch (const InputError&) {
    return;  // the listings are only a cross-check here
  }
  std::vector<SettingValue> written = config.settings;
  for (std::vector<SettingValue>* settings : {&written, &running.settings}) {
    std::erase_if(*settings, [&](const SettingValue& setting) {
      const bool unlisted = !config.priority.multifactor && is_one_of(setting.name, "Priority* FairShare*");
      return !setting.modelled || unlisted || is_one_of(setting.object, "account.* user.* qos.*") ||
             is_one_of(setting.name, "outages BOOT_TIME") ||
             (setting.object.starts_with("node.") && setting.name == "State");
    });
  }
  const std::vector<SettingChange> drift = changed_settings(written, running.settings, {});
  if (drift.empty()) return;
  notes.push_back({.text = fmt::format("slurm.conf is used, but differs from what 'scontrol show' said in {}.",
                                       count_of(std::ssize(drift), "setting")),
                   .first = fmt::format("{} is {}, and was shown as {}", drift[0].setting,
                                        drift[0].before.value_or("unset"), drift[0].after.value_or("unset"))});
}

void check_new_nodes_are_used(const Site& site, const Config& config) {
  std::vector<bool> used(config.cluster.nodes.size());
  for (const Partition& partition : config.partitions) {
    for (const NodeId node : partition.nodes) used[index(node)] = true;
  }
  for (std::size_t i = 0; i < used.size(); ++i) {
    const std::string& name = config.cluster.nodes[i].name;
    if (used[i] || !site.new_nodes.contains(name)) continue;
    throw InputError(site.nodes.at(name).where, fmt::format("the new node {} is in no partition", quote(name)),
                     fmt::format(R"(list it with the others, as in "set": {{ "partition.{}.Nodes": "...,{}" }})",
                                 printable(config.partitions.front().name), printable(name)));
  }
}

// Made-up nodes have no memory, GPUs or features, so a setting about them would do nothing.
void check_schedules_cpus_only(const Policy& policy, const Config& config) {
  const bool has_more = std::ranges::any_of(config.cluster.nodes, [](const Node& node) {
    return node.memory_mib > 0 || !node.gpus.empty() || !node.features.empty();
  });
  if (!has_more && !config.selection.schedules_memory) return;
  throw InputError(policy.settings.back().where, "a machine that is sized from the trace has CPUs only",
                   "describe its memory, GPUs and features under 'nodes' in a JSON policy");
}

// What a trace shows of a job mixes its request with the configuration that it ran under.
void take_recorded(const Config& then, Config& config) {
  config.defaults.recorded_default_memory = then.defaults.recorded_default_memory;
  for (Partition& partition : config.partitions) {
    const auto was = std::ranges::find(then.partitions, partition.name, &Partition::name);
    if (was == then.partitions.end()) continue;
    partition.defaults.recorded_default_memory = was->defaults.recorded_default_memory;
    partition.recorded_rounding_up = was->recorded_rounding_up;
  }
}

}  // namespace

Config read_config(const Policy& policy, const Trace& trace, const BindOptions& options) {
  Site site = gather_site(policy, trace, options);
  const Sources sources{site, policy, trace, options.waived};
  Config config = interpret(sources);
  std::vector<Note> drift;
  if (site.as_shown && policy.nodes.empty()) note_drift(sources, config, drift);
  if (!policy.settings.empty()) {
    apply_set(policy, site);
    const Config before = std::exchange(config, interpret(sources));
    std::ignore = changed_settings(before.settings, config.settings, options.waived);
    if (config.cpus_only) check_schedules_cpus_only(policy, config);
    take_recorded(before, config);
  }
  if (const Policy* baseline = options.baseline;
      baseline != nullptr && baseline->config && baseline->config != policy.config && is_config(*baseline->config)) {
    take_recorded(read_config(*baseline, trace, options), config);
  }
  check_new_nodes_are_used(site, config);
  std::ranges::move(drift, std::back_inserter(config.notes));
  return config;
}

}  // namespace schedcast::slurm

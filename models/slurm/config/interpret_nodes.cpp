// Nodes, with their GPUs and outages.
#include <fmt/format.h>

#include <set>

#include "models/common/cluster_changes.hpp"
#include "models/slurm/config/interpret.hpp"
#include "sim/text/host_list.hpp"
#include "sim/text/units.hpp"

namespace schedcast::slurm {
namespace {

// Nodes that all need the same note.
struct Tally {
  std::int64_t nodes = 0;
  std::string first;

  void add(const Location& where) {
    if (nodes++ == 0) first = where.text();
  }
  void note(std::string_view text, std::vector<Note>& notes) const {
    if (nodes > 0) notes.push_back({.text = fmt::format("{}: {}.", count_of(nodes, "node"), text), .first = first});
  }
};

const Format<std::int64_t> as_parts{[](std::string_view text, std::string_view what) {
                                      std::ignore = parse_number(text, what, 1, 65'535);
                                      return parse_count(text, what);
                                    },
                                    nullptr};

std::int64_t specialised_cores(Fields& fields, std::int64_t threads) {
  std::int64_t count = 0;
  fields.parse("CoreSpecCount", count, as::count);
  const Entry* list = fields.take("CpuSpecList");
  if (count > 0 || list == nullptr) return count;
  return located(list->where, [&] {
    std::set<std::int64_t> cores;
    for (const std::string& cpu : expand_host_list("[" + list->value + "]")) {
      cores.insert(parse_count(cpu, "CpuSpecList") / threads);
    }
    return std::ssize(cores);
  });
}

// Returns whether CPUs agrees with the layout. Slurm goes by the layout if it does not.
bool read_cpus(Fields& fields, const Section& section, Node& node) {
  std::int64_t boards = 1;
  std::int64_t sockets = 0;
  std::int64_t cores = 1;
  std::int64_t threads = 1;
  std::int64_t cpus = 0;
  fields.parse("Boards", boards, as_parts);
  fields.parse("Sockets", sockets, as_parts);
  fields.parse("CoresPerSocket", cores, as_parts);
  fields.parse("ThreadsPerCore", threads, as_parts);
  fields.parse("CPUs", cpus, as_parts);
  sockets = sockets > 0 ? sockets * boards : std::max(cpus / (cores * threads), boards);
  constexpr double most_cpus = 1e6;
  if (static_cast<double>(sockets * cores) * static_cast<double>(threads) > most_cpus) {
    throw InputError(section.where, fmt::format("node {} has over a million CPUs", quote(node.name)),
                     "check its Sockets, CoresPerSocket and ThreadsPerCore");
  }
  const std::int64_t all_threads = sockets * cores * threads;
  const bool agrees = cpus == 0 || cpus == all_threads || cpus == sockets * cores || cpus == sockets;
  for (const Entry& entry : section.entries) {
    if (agrees || !entry.from_set || !is_one_of(entry.key, "CPUs Boards Sockets CoresPerSocket ThreadsPerCore"))
      continue;
    throw InputError(entry.where,
                     fmt::format("node {} would have CPUs={}, but {} sockets of {} cores of {} threads",
                                 quote(node.name), cpus, sockets, cores, threads),
                     "set CPUs together with Sockets, CoresPerSocket or ThreadsPerCore");
  }
  if (cpus == 0 || !agrees) cpus = all_threads;
  node.sockets = static_cast<int>(sockets);
  node.threads_per_core = static_cast<int>(cpus == all_threads ? threads : 1);
  node.cpus = (cpus - specialised_cores(fields, threads) * node.threads_per_core) * one_cpu;
  return agrees;
}

void add_gpus(std::vector<GpuKind>& kinds, const GpuKind& more) {
  const auto same = std::ranges::find(kinds, more.type, &GpuKind::type);
  if (same != kinds.end()) {
    same->count += more.count;
  } else if (more.count > 0) {
    kinds.push_back(more);
  }
}

int gpu_count(const std::vector<GpuKind>& kinds) {
  int count = 0;
  for (const GpuKind& kind : kinds) count += kind.count;
  return count;
}

// "gpu:a100:4(S:0-1),shard:8"
void read_gres(Fields& fields, const Entry& entry, Node& node) {
  std::string list = entry.value;
  for (std::size_t open = list.find('('); open != std::string::npos; open = list.find('(')) {
    list.erase(open, std::min(list.find(')', open), list.size()) - open + 1);
  }
  std::map<std::string, std::string> others;
  for (const std::string_view item : split(list, ",")) {
    std::vector<std::string_view> parts = split(item, ":");
    if (parts.empty()) continue;
    const bool consumed = std::erase(parts, "no_consume") == 0;
    if (parts.empty() || !same_word(parts[0], "gpu") || !consumed) {
      std::string& amounts = others[lower(item.substr(0, item.find(':')))];
      amounts += fmt::format("{}{}", amounts.empty() ? "" : ",", parts.size() > 1 ? parts.back() : "1");
      continue;
    }
    const bool counted = parts.size() > 2 || (parts.size() == 2 && to_number(parts[1]));
    const std::int64_t count = counted ? parse_count(parts.back(), "the number of GPUs", max_gpus_per_node) : 1;
    add_gpus(node.gpus, {std::string(parts.size() > (counted ? 2U : 1U) ? parts[1] : ""), static_cast<int>(count)});
  }
  for (const auto& [name, amounts] : others) fields.add_unmodelled({"Gres." + name, amounts, entry.where});
}

// slurm.conf says how many GPUs there are. gres.conf may add their types.
void find_gpu_types(const Site& site, Node& node) {
  if (node.gpus.size() != 1 || !node.gpus[0].type.empty()) return;
  std::vector<GpuKind> kinds;
  for (const GpuLine& line : site.gpu_lines) {
    if (line.nodes.empty() || std::ranges::binary_search(line.nodes, node.name)) add_gpus(kinds, line.kind);
  }
  if (kinds.size() == 1) {
    node.gpus[0].type = kinds[0].type;
  } else if (gpu_count(kinds) == node.gpus[0].count) {
    node.gpus = kinds;
  }
}

class NodeReader {
 public:
  NodeReader(const Sources& sources, Config& config) : sources_(sources), config_(config) {}

  void add(const Section& section) {
    Fields fields(section, "node." + section.name, sources_.waived, config_);
    Node node{.name = section.name, .memory_mib = 1};
    if (!read_cpus(fields, section, node)) miscounted_.add(section.where);
    std::int64_t specialised_mib = 0;
    fields.parse("RealMemory", node.memory_mib, as::mib);
    fields.parse("MemSpecLimit", specialised_mib, as::mib);
    node.memory_mib -= specialised_mib;
    if (node.cpus <= 0 || node.memory_mib < 0) {
      throw InputError(section.where, fmt::format("node {} has nothing left for jobs", quote(node.name)),
                       "lower its CoreSpecCount, CpuSpecList or MemSpecLimit");
    }
    if (section.find("RealMemory") == nullptr) without_memory_.add(section.where);
    fields.parse("Features", node.features, as::names);
    if (const Entry* gres = fields.take("Gres")) located(gres->where, [&] { read_gres(fields, *gres, node); });
    find_gpu_types(sources_.site, node);
    if (gpu_count(node.gpus) > max_gpus_per_node || node.gpus.size() > max_gpu_kinds_per_node) {
      throw InputError(section.where, fmt::format("node {} has too many GPUs", quote(node.name)),
                       fmt::format("give at most {} of at most {} types", max_gpus_per_node, max_gpu_kinds_per_node));
    }
    fields.read("Weight", config_.node_weights.emplace_back(1), as::count);
    read_state(fields, section);
    fields.finish();
    if (sources_.site.new_nodes.contains(node.name)) node.cpus = 0;  // for the policy to give
    config_.cluster.nodes.push_back(std::move(node));
  }

  void finish() {
    miscounted_.note("CPUs is not the number of sockets, cores or threads, so the number of threads is used",
                     config_.notes);
    out_of_service_.note("out of service for the whole replay, as the configuration says", config_.notes);
    if (config_.selection.schedules_memory) {
      without_memory_.note("no RealMemory is given, so Slurm's default of 1 MiB is all that jobs can ask for",
                           config_.notes);
    }
  }

 private:
  void read_state(Fields& fields, const Section& section) {
    std::optional<OutageKind> outage;
    fields.choose<std::optional<OutageKind>>("State", outage,
                                             {{"UNKNOWN", std::nullopt},
                                              {"IDLE", std::nullopt},
                                              {"CLOUD", std::nullopt},
                                              {"DOWN", OutageKind::down},
                                              {"FUTURE", OutageKind::down},
                                              {"DRAIN", OutageKind::drain},
                                              {"FAIL", OutageKind::drain},
                                              {"FAILING", OutageKind::drain}});
    const Entry* state = section.find("State");
    if (state != nullptr && same_word(state->value, "CLOUD")) fields.add_unmodelled({"Cloud", "yes", state->where});
    if (!outage) return;
    const Instant from = sources_.trace.size() > 0 ? sources_.trace.submissions.front().at : Instant{};
    config_.cluster.outages.push_back({to_id<NodeId>(config_.cluster.nodes.size()), *outage, from});
    out_of_service_.add(state->where);
  }

  const Sources& sources_;
  Config& config_;
  Tally miscounted_;
  Tally without_memory_;
  Tally out_of_service_;
};

void add_events(const Site& site, Config& config) {
  const std::vector<Node>& nodes = config.cluster.nodes;
  Tally gone;
  for (const NodeOutage& event : site.events) {
    const auto node = std::ranges::lower_bound(nodes, event.names.front(), NaturalOrder{}, &Node::name);
    if (node == nodes.end() || node->name != event.names.front()) {
      gone.add(event.where);
    } else {
      config.cluster.outages.push_back({to_id<NodeId>(node - nodes.begin()), event.kind, event.from, event.until});
    }
  }
  if (gone.nodes == 0) return;
  config.notes.push_back(
      {.text = fmt::format("Left out: {} on nodes that the configuration lacks.", count_of(gone.nodes, "event")),
       .first = gone.first});
}

void apply_policy(const Policy& policy, Cluster& cluster) {
  for (const NodeChange& change : policy.nodes) {
    if (change.cpus.value_or(0) % one_cpu == 0) continue;
    throw InputError(change.where, "Slurm schedules whole CPUs", "give 'cpus' as a whole number");
  }
  const std::vector<Node> before = policy.nodes.empty() ? std::vector<Node>{} : cluster.nodes;
  apply_changes(policy, cluster);
  for (std::size_t i = 0; i < before.size(); ++i) {
    Node& node = cluster.nodes[i];
    if (node.cpus == before[i].cpus) continue;
    const std::int64_t cpus = node.cpus / one_cpu;
    if (cpus % node.threads_per_core != 0) node.threads_per_core = 1;
    if (cpus / node.threads_per_core % node.sockets != 0) node.sockets = 1;
  }
}

// As they are with the policy's `nodes` applied.
void show_hardware(const Node& node, std::vector<SettingValue>& settings) {
  std::vector<std::string> gres;
  gres.reserve(node.gpus.size());
  for (const GpuKind& kind : node.gpus) {
    gres.push_back(fmt::format("gpu:{}{}{}", kind.type, kind.type.empty() ? "" : ":", kind.count));
  }
  const std::string object = "node." + node.name;
  settings.push_back({object, "CPUs", format_count(node.cpus / one_cpu)});
  settings.push_back({object, "Sockets", format_count(node.sockets)});
  settings.push_back({object, "ThreadsPerCore", format_count(node.threads_per_core)});
  settings.push_back({object, "RealMemory", as::mib.show(node.memory_mib)});
  settings.push_back({object, "Gres", as::names.show(gres)});
  settings.push_back({object, "Features", as::names.show(node.features)});
}

}  // namespace

void interpret_nodes(const Sources& sources, Config& config) {
  NodeReader reader(sources, config);
  for (const auto& [name, section] : sources.site.nodes) reader.add(section);
  reader.finish();
  add_events(sources.site, config);
  apply_policy(sources.policy, config.cluster);
  for (const Node& node : config.cluster.nodes) show_hardware(node, config.settings);
  config.settings.push_back({"", "overcommit.extra_cpus_for_gpu_jobs",
                             fmt::format("{}", to_cpus(sources.policy.overcommit.extra_cpus_for_gpu_jobs))});
}

}  // namespace schedcast::slurm

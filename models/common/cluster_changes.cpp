#include "models/common/cluster_changes.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include "models/overcommit/extra_cpus.hpp"
#include "sim/text/units.hpp"

namespace schedcast {
namespace {

using NodeIndex = std::unordered_map<std::string, NodeId>;

void amend(Node& node, const NodeChange& change) {
  node.cpus = change.cpus.value_or(node.cpus);
  node.memory_mib = change.memory_mib.value_or(node.memory_mib);
  node.features = change.features.value_or(node.features);
  const std::string type = change.gpu_type.value_or(node.gpus.size() == 1 ? node.gpus.front().type : "");
  if (change.gpus) node.gpus = *change.gpus;
  std::erase_if(node.gpus, [](const GpuKind& kind) { return kind.count == 0; });
  int gpus = 0;
  for (GpuKind& kind : node.gpus) {
    if (kind.type.empty() || change.gpu_type) kind.type = type;
    gpus += kind.count;
  }
  if (node.cpus == 0) {
    throw InputError(change.where, fmt::format("node {} has no CPUs", quote(node.name)),
                     "give 'cpus' for a new node, or check the name of one that you mean to amend");
  }
  if (gpus > max_gpus_per_node || node.gpus.size() > max_gpu_kinds_per_node) {
    throw InputError(change.where, fmt::format("node {} has too many GPUs", quote(node.name)),
                     fmt::format("give at most {} of at most {} types", max_gpus_per_node, max_gpu_kinds_per_node));
  }
}

void add_outages(const NodeOutage& outage, const NodeIndex& by_name, Cluster& cluster) {
  for (const std::string& name : outage.names) {
    const auto found = by_name.find(name);
    if (found != by_name.end()) {
      cluster.outages.push_back({found->second, outage.kind, outage.from, outage.until});
      continue;
    }
    std::vector<std::string_view> known;
    known.reserve(cluster.nodes.size());
    for (const Node& node : cluster.nodes) known.emplace_back(node.name);
    throw InputError(outage.where, fmt::format("there is no node {}", quote(name)),
                     cluster.is_pool ? "a pool has no named nodes; give the policy 'nodes'" : suggest(name, known));
  }
}

}  // namespace

void apply_changes(const Policy& policy, Cluster& cluster) {
  NodeIndex by_name;
  for (const Node& node : cluster.nodes) by_name.emplace(node.name, to_id<NodeId>(by_name.size()));
  for (const NodeChange& change : policy.nodes) {
    for (const std::string& name : change.names) {
      const auto [entry, added] = by_name.try_emplace(name, to_id<NodeId>(cluster.nodes.size()));
      if (added) cluster.nodes.push_back({.name = name});
      amend(cluster.nodes[index(entry->second)], change);
    }
    if (cluster.nodes.size() > max_nodes) {
      throw InputError(change.where, "the cluster has too many nodes", "give at most " + format_count(max_nodes));
    }
  }
  add_extra_cpus(policy.overcommit, cluster);
  for (const NodeOutage& outage : policy.outages) add_outages(outage, by_name, cluster);
}

MilliCpus machine_size(const Trace& trace, std::optional<MilliCpus> given, std::vector<Note>& notes) {
  if (given) return *given;
  if (trace.machine_cpus) return *trace.machine_cpus * one_cpu;
  const std::int64_t peak = divide_up(recorded_peak_cpus(trace), one_cpu);
  if (peak == 0) {
    throw InputError({trace.source}, "the trace does not say how large its machine is",
                     "give --cpus N, or a policy with 'nodes'");
  }
  notes.push_back(
      {.text = fmt::format("The trace gives no machine size, so it is guessed as the most CPUs ever in use, "
                           "{}; --cpus gives the real one.",
                           format_count(peak))});
  return peak * one_cpu;
}

}  // namespace schedcast

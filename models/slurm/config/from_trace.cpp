// What stands in for a site's files: the built-in policy, and the accounts that a trace names.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "models/common/cluster_changes.hpp"
#include "models/slurm/config/readers.hpp"
#include "sim/text/units.hpp"
#include "workloads/options.hpp"

namespace schedcast::slurm {
namespace {

constexpr std::array<std::pair<const char*, const char*>, 7> built_in_settings{{
    {"SchedulerType", "sched/backfill"},
    {"SelectType", "select/cons_tres"},
    {"PriorityType", "priority/multifactor"},
    {"PriorityDecayHalfLife", "14-0"},
    {"PriorityWeightAge", "1000"},
    {"PriorityWeightFairshare", "10000"},
    {"PriorityWeightJobSize", "1000"},
}};

// Backfill plans whole nodes, so small nodes waste least; but its work grows with their number.
std::int64_t choose_node_size(std::int64_t cpus) {
  constexpr std::int64_t enough_nodes = 1024;
  constexpr std::int64_t largest_node = 256;
  std::int64_t size = 1;
  for (std::int64_t candidate = 2; candidate <= largest_node && cpus / size > enough_nodes; ++candidate) {
    if (cpus % candidate == 0) size = candidate;
  }
  return size;
}

void make_up_nodes(const Trace& trace, const BindOptions& options, const Location& where, Site& site) {
  const std::optional<MilliCpus> given = options.cpus ? std::optional(*options.cpus * one_cpu) : std::nullopt;
  const std::int64_t cpus = machine_size(trace, given, site.notes) / one_cpu;
  std::int64_t count = trace.machine_nodes.value_or(0);
  if (count <= 0 || cpus % count != 0) {
    count = cpus / choose_node_size(cpus);
    site.notes.push_back({.text = fmt::format("The trace does not say how its CPUs form nodes, so they are taken as {} "
                                              "of {}; a policy's 'nodes' gives the real ones.",
                                              count_of(count, "node"), count_of(cpus / count, "CPU"))});
  }
  if (std::cmp_greater_equal(count, max_nodes)) {
    throw InputError({trace.source}, "the machine has too many nodes", "give the policy 'nodes'");
  }
  const std::size_t digits = std::to_string(count).size();
  for (std::int64_t n = 1; n <= count; ++n) {
    site.node(fmt::format("n{:0{}}", n, digits), where).entries = {{"CPUs", std::to_string(cpus / count), where},
                                                                   {"RealMemory", "0", where}};
  }
}

void add_trace_accounts(const Trace& trace, Site& site) {
  std::set<std::pair<NameId, NameId>> seen;
  const auto name = [&](NameId id) { return std::string(id == NameId::none ? "(none)" : trace.text(id)); };
  const Location where{trace.source};
  for (const Request& request : trace.requests.all) {
    if (!seen.emplace(request.account, request.user).second) continue;
    site.association({name(request.account)}, where);
    site.association({name(request.account), name(request.user)}, where);
    if (request.account == NameId::none) site.default_accounts[name(request.user)] = name(request.account);
  }
  const bool has_users = std::ranges::any_of(seen, [](const auto& pair) { return pair.second != NameId::none; });
  site.notes.push_back({.text = has_users ? "The policy defines no accounts, so the trace's accounts and users get "
                                            "equal shares; --accounts takes the file of 'sacctmgr dump'."
                                          : "The trace has no users, so fair share cannot tell one from another."});
}

void add_named_qos(const Trace& trace, Site& site) {
  std::set<NameId> seen;
  for (const Request& request : trace.requests.all) {
    if (!seen.insert(request.options).second) continue;
    const Options options(trace.text(request.options));
    for (const std::string_view name : split(options.find("qos").value_or(""), ",")) {
      site.qos_named(name, {trace.source});
    }
  }
  for (const auto& [key, section] : site.associations) {
    for (const std::string_view name : qos_named_by(section)) site.qos_named(name, section.where);
  }
  if (site.qos.size() == 1) return;
  site.notes.push_back({.text = "The policy defines no QOS, so those that are named get priority 0 and no limits; "
                                "--accounts takes the output of 'sacctmgr -P show qos'."});
}

}  // namespace

void add_built_in(const Policy& policy, const Trace& trace, const BindOptions& options, Site& site) {
  const Location& where = policy.scheduler_where;
  for (const auto& [key, value] : built_in_settings) site.cluster.put({key, value, where});
  const bool has_memory =
      std::ranges::any_of(policy.nodes, [](const NodeChange& nodes) { return nodes.memory_mib > 0; });
  site.cluster.put({"SelectTypeParameters", has_memory ? "CR_CPU_Memory" : "CR_CPU", where});
  site.partitions.push_back({Scope::partition, "all", where, {{"Nodes", "ALL", where}, {"Default", "YES", where}}});
  if (policy.nodes.empty()) make_up_nodes(trace, options, where, site);
}

void complete_from_trace(const Trace& trace, Site& site) {
  const std::string root(root_account);
  const bool has_accounts = std::ranges::any_of(site.associations, [&](const auto& entry) {
    return entry.first.account != root || (!entry.first.user.empty() && entry.first.user != root);
  });
  if (!has_accounts) add_trace_accounts(trace, site);
  site.association({root}, {trace.source});
  site.association({root, root}, {trace.source});

  const bool has_qos = !site.qos.empty();
  site.qos_named("normal", {trace.source});
  if (!has_qos) add_named_qos(trace, site);
}

}  // namespace schedcast::slurm

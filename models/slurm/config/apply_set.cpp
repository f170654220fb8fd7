// The policy's `set`: Slurm's own names, with a path for a node, partition, account, user or QOS.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "models/slurm/config/readers.hpp"
#include "sim/text/host_list.hpp"
#include "sim/text/units.hpp"

namespace schedcast::slurm {
namespace {

constexpr std::array<std::string_view, 5> kinds{"account", "user", "qos", "partition", "node"};

// A section under one of the names by which a path may call it.
struct Named {
  std::string name;
  Section* section;
};

std::vector<Named> sections_of(std::string_view kind, Site& site) {
  std::vector<Named> all;
  if (kind == "node") {
    for (auto& [name, node] : site.nodes) all.push_back({name, &node});
  } else if (kind == "partition" || kind == "qos") {
    for (Section& one : kind == "qos" ? site.qos : site.partitions) all.push_back({one.name, &one});
  } else {
    for (auto& [key, section] : site.associations) {
      if (key.user.empty() != (kind == "account")) continue;
      all.push_back({section.name.substr(kind.size() + 1), &section});
      if (!key.user.empty()) all.push_back({key.user, &section});
      if (!key.partition.empty()) all.push_back({key.user + "@" + key.account, &section});
    }
  }
  return all;
}

// Those of the names, or none with the first name that is `missing`. An exact name comes before one in another case.
std::vector<Section*> select(const std::vector<Named>& all, const std::vector<std::string>& names,
                             std::string& missing) {
  std::multimap<std::string, const Named*> by_name;
  for (const Named& one : all) by_name.emplace(lower(one.name), &one);
  std::vector<Section*> chosen;
  for (const std::string& name : names) {
    const auto [first, last] = by_name.equal_range(lower(name));
    if (first == last) {
      missing = name;
      return {};
    }
    const bool has_exact = std::any_of(first, last, [&](const auto& one) { return one.second->name == name; });
    for (auto one = first; one != last; ++one) {
      if (!has_exact || one->second->name == name) chosen.push_back(one->second->section);
    }
  }
  return chosen;
}

// The policy's `nodes` are applied last, and would undo this change unseen.
void check_not_overridden(const Section& node, const std::string& key, const Policy& policy) {
  for (const NodeChange& change : policy.nodes) {
    const bool overrides = (change.cpus && is_one_of(key, "CPUs CoresPerSocket CoreSpecCount CpuSpecList")) ||
                           (change.memory_mib && is_one_of(key, "RealMemory MemSpecLimit")) ||
                           (change.gpus && same_word(key, "Gres")) || (change.features && same_word(key, "Features"));
    if (!overrides || std::ranges::count(change.names, node.name) == 0) continue;
    throw ValueError(fmt::format("{} of node {} is also given at {}", key, quote(node.name), change.where.text()),
                     "change it there, under 'nodes'");
  }
}

void check_qos_exist(const Entry& entry, const Site& site) {
  Section association{Scope::association};
  association.put(entry);
  std::vector<std::string_view> known;
  known.reserve(site.qos.size());
  for (const Section& qos : site.qos) known.emplace_back(qos.name);
  for (const std::string_view name : qos_named_by(association)) {
    if (std::ranges::count(known, name) > 0) continue;
    throw ValueError(fmt::format("there is no qos {}", quote(name)), suggest(name, known));
  }
}

void put(const std::vector<Section*>& sections, const Entry& entry, const Policy& policy, Site& site) {
  const Scope scope = sections.front()->scope;
  if (scope == Scope::partition && same_word(entry.key, "Default") && parse_switch(entry.value, "Default")) {
    for (Section& partition : site.partitions) partition.erase("Default");
  }
  if (scope == Scope::association) check_qos_exist(entry, site);
  for (Section* section : sections) {
    if (scope == Scope::node) check_not_overridden(*section, usual_name(scope, entry.key), policy);
    section->amend(entry);
  }
}

void apply(const Setting& setting, const Policy& policy, Site& site) {
  const std::string_view path = setting.key;
  const std::string kind = lower(path.substr(0, path.find('.')));
  if (std::ranges::count(kinds, kind) == 0) {
    site.cluster.put({setting.key, setting.value, setting.where, true});
    return;
  }
  const std::vector<Named> all = sections_of(kind, site);
  // Both a name and a key may have dots in them, as in user.j.doe.GrpTRES.cpu.
  std::string missing;
  for (std::size_t dot = path.rfind('.'); dot != std::string_view::npos && dot > kind.size() + 1;
       dot = path.rfind('.', dot - 1)) {
    const std::string name(path.substr(kind.size() + 1, dot - kind.size() - 1));
    const auto chosen = select(all, kind == "node" ? expand_host_list(name) : std::vector{name}, missing);
    if (chosen.empty()) continue;
    put(chosen, {std::string(path.substr(dot + 1)), setting.value, setting.where, true}, policy, site);
    return;
  }
  if (missing.empty()) {
    throw ValueError(fmt::format("{} is not a whole path", quote(path)), fmt::format("write {}.NAME.SETTING", kind));
  }
  std::vector<std::string_view> known;
  for (const Named& one : all) {
    if (one.name.find('@') == std::string::npos || missing.find('@') != std::string::npos) known.emplace_back(one.name);
  }
  throw ValueError(fmt::format("there is no {} {}", kind, quote(missing)), suggest(missing, known));
}

}  // namespace

void apply_set(const Policy& policy, Site& site) {
  for (const Setting& setting : policy.settings) located(setting.where, [&] { apply(setting, policy, site); });
}

}  // namespace schedcast::slurm

// Partitions, and the node sets that they may name.
#include <fmt/format.h>

#include "models/slurm/config/interpret.hpp"
#include "sim/text/host_list.hpp"
#include "sim/text/units.hpp"

namespace schedcast::slurm {
namespace {

// The nodes that a list stands for.
class Members {
 public:
  Members(const Site& site, const Cluster& cluster) : site_(site), nodes_(cluster.nodes), marked_(nodes_.size()) {}

  void add(const Entry& list, std::string_view owner, bool may_name_sets = true) {
    if (same_word(list.value, "ALL")) {
      marked_.assign(nodes_.size(), true);
      return;
    }
    for (const std::string& name : located(list.where, [&] { return expand_host_list(list.value); })) {
      const auto node = std::ranges::lower_bound(nodes_, name, NaturalOrder{}, &Node::name);
      if (node != nodes_.end() && node->name == name) {
        marked_[node - nodes_.begin()] = true;
      } else if (may_name_sets && site_.node_sets.contains(name)) {
        add_set(site_.node_sets.at(name));
      } else {
        throw InputError(list.where, fmt::format("{} lists unknown node {}", owner, quote(name)),
                         "define it on a NodeName line, or remove it from the list");
      }
    }
  }

  [[nodiscard]] std::vector<NodeId> ids() const {
    std::vector<NodeId> ids;
    for (std::size_t i = 0; i < marked_.size(); ++i) {
      if (marked_[i]) ids.push_back(to_id<NodeId>(i));
    }
    return ids;
  }

  // Runs of neighbours, as in "c01 to c04, g01".
  [[nodiscard]] std::string text() const {
    std::vector<std::string> runs;
    for (std::size_t i = 0; i < marked_.size(); ++i) {
      if (!marked_[i]) continue;
      const std::size_t first = i;
      while (i + 1 < marked_.size() && marked_[i + 1]) ++i;
      runs.push_back(i == first ? nodes_[i].name : fmt::format("{} to {}", nodes_[first].name, nodes_[i].name));
    }
    return runs.empty() ? "none" : fmt::format("{}", fmt::join(runs, ", "));
  }

 private:
  void add_set(const Section& set) {
    for (const Entry& entry : set.entries) {
      if (same_word(entry.key, "Nodes")) {
        add(entry, "node set " + quote(set.name), false);
        continue;
      }
      if (!same_word(entry.key, "Features") || entry.value.find_first_of(",&|") != std::string::npos) {
        throw InputError(entry.where, fmt::format("cannot read {} of a node set", quote(entry.key + "=" + entry.value)),
                         "give Nodes=, or Feature= with one feature");
      }
      for (std::size_t i = 0; i < nodes_.size(); ++i) {
        if (std::ranges::count(nodes_[i].features, entry.value) > 0) marked_[i] = true;
      }
    }
  }

  const Site& site_;
  const std::vector<Node>& nodes_;
  std::vector<bool> marked_;
};

Partition read_partition(const Section& section, const Sources& sources, Config& config) {
  Partition partition{.name = section.name};
  Fields fields(section, "partition." + section.name, sources.waived, config);
  Members members(sources.site, config.cluster);
  if (const Entry* nodes = fields.take("Nodes")) members.add(*nodes, "partition " + quote(section.name));
  partition.nodes = members.ids();
  fields.show("Nodes", members.text());

  fields.read("Default", partition.is_default, as::yes_or_no);
  fields.choose<PartitionState>("State", partition.state,
                                {{"UP", PartitionState::up},
                                 {"DOWN", PartitionState::down},
                                 {"DRAIN", PartitionState::drain},
                                 {"INACTIVE", PartitionState::inactive}});
  fields.read("PriorityTier", partition.tier, as::count);
  fields.read("PriorityJobFactor", partition.job_factor, as::count);
  fields.read("MaxTime", partition.max_time, as::time_or_unlimited);
  fields.read("DefaultTime", partition.default_time, as::time_or_unlimited);
  fields.read("MinNodes", partition.min_nodes, as::count);
  fields.read("MaxNodes", partition.max_nodes, as::count_or_unlimited);
  if (!is_one_of(section.value("OverSubscribe"), "YES YES:* FORCE FORCE:*")) {
    fields.choose<bool>("OverSubscribe", partition.exclusive, {{"NO", false}, {"EXCLUSIVE", true}});
  }
  fields.read("LLN", partition.least_loaded_nodes, as::yes_or_no);
  fields.read_job_defaults(partition.defaults);
  fields.read_weights("TRESBillingWeights", partition.billing_weights);
  fields.read("AllowAccounts", partition.allow_accounts, as::names_or_all);
  fields.read("DenyAccounts", partition.deny_accounts, as::names);
  fields.read("AllowQos", partition.allow_qos, as::names_or_all);
  fields.read("DenyQos", partition.deny_qos, as::names);
  fields.finish();
  return partition;
}

}  // namespace

void interpret_partitions(const Sources& sources, Config& config) {
  for (const Section& section : sources.site.partitions) {
    Partition partition = read_partition(section, sources, config);
    for (Partition& earlier : config.partitions) earlier.is_default &= !partition.is_default;
    config.partitions.push_back(std::move(partition));
  }
}

}  // namespace schedcast::slurm

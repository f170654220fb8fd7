#include "models/slurm/admission.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "models/slurm/accounts.hpp"
#include "models/slurm/base_priority.hpp"
#include "models/slurm/reasons.hpp"
#include "sim/text/host_list.hpp"
#include "sim/text/units.hpp"

namespace schedcast::slurm {
namespace {

// What one partition makes of a request's resources, whoever asks and for however long.
struct Fit {
  const Shape* shape = nullptr;
  std::uint32_t need_id = 0;
  std::int64_t trial_cpus = 0;
  const Reason* refusal = nullptr;
  const Reason* stuck = nullptr;
};

// "[a|b]" and "a*2" tie a job's nodes to one another, which is not modelled; each node must match instead.
std::string plain_features(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '*') at = std::min(text.find_first_not_of("0123456789", at + 1), text.size());
    if (at == text.size()) break;
    const bool counted_and = text[at] == '&' && text.find('*') != std::string_view::npos;
    plain += text[at] == '[' ? '(' : text[at] == ']' ? ')' : counted_and ? '|' : text[at];
  }
  return plain;
}

// What sbatch says under EnforcePartLimits, where the job would otherwise wait for ever.
const Reason* as_refusal(const Reason* stuck) {
  if (stuck == &reasons::partition_time_limit) return &reasons::invalid_time_limit;
  if (stuck == &reasons::partition_node_limit) return &reasons::invalid_node_count;
  if (stuck == &reasons::partition_config) return &reasons::too_many_cpus;
  if (stuck == &reasons::account_not_allowed) return &reasons::account_refused;
  return stuck == &reasons::qos_not_allowed ? &reasons::qos_refused : stuck;
}

class Admitter {
 public:
  Admitter(const Requests& requests, BoundSite& site)
      : requests_(requests), site_(site), config_(site.config), accounts_(site.config), priority_(site) {
    for (const Node& node : config_.cluster.nodes) node_ids_.emplace(node.name, to_id<NodeId>(node_ids_.size()));
  }

  Verdict admit(const Request& request) {
    const Options& options = options_.try_emplace(request.options, requests_.text(request.options)).first->second;
    Verdict verdict{.first_demand = static_cast<std::uint32_t>(site_.demands.size()),
                    .may_requeue = config_.job_requeue && !options.has("no-requeue") && !options.has("interactive")};
    const std::vector<std::uint32_t>& partitions = partitions_of(request.queue);
    if (partitions.empty()) return {.refusal = &reasons::invalid_partition};
    verdict.limit = limit_of(request, options, partitions);

    const Reason* refusal = nullptr;
    for (const std::uint32_t partition : partitions) {
      const Fit fit = bind(request, options, partition, verdict.limit);
      if (refusal == nullptr) refusal = fit.refusal;
      if (verdict.stuck == nullptr) verdict.stuck = fit.stuck;
    }
    verdict.demands = static_cast<std::uint32_t>(site_.demands.size()) - verdict.first_demand;
    const bool is_checked = config_.partition_limit_check != PartitionLimitCheck::no;
    const bool needs_all = config_.partition_limit_check == PartitionLimitCheck::all;
    const Reason* broken_limit = verdict.stuck == &reasons::partition_down ? nullptr : verdict.stuck;
    if (broken_limit != nullptr && (verdict.demands == 0 ? is_checked : needs_all)) {
      return {.refusal = as_refusal(broken_limit)};
    }
    if (verdict.demands == 0 && verdict.stuck == nullptr) return {.refusal = refusal};
    if (verdict.demands > 0) verdict.stuck = nullptr;
    return verdict;
  }

 private:
  // Empty if one of them does not exist.
  const std::vector<std::uint32_t>& partitions_of(NameId queue) {
    const auto [entry, added] = partitions_.try_emplace(config_.any_queue ? NameId::none : queue);
    std::vector<std::uint32_t>& found = entry->second;
    if (!added) return found;
    const std::vector<std::string_view> names = split(requests_.text(entry->first), ",");
    for (std::uint32_t i = 0; i < config_.partitions.size(); ++i) {
      const Partition& partition = config_.partitions[i];
      if (names.empty() ? partition.is_default : std::ranges::count(names, partition.name) > 0) found.push_back(i);
    }
    const auto exists = [&](std::string_view name) {
      return std::ranges::count(config_.partitions, name, &Partition::name) > 0;
    };
    if (!std::ranges::all_of(names, exists)) found.clear();
    return found;
  }

  // A job with several partitions takes its default from the first, which is that of the highest tier.
  [[nodiscard]] Duration limit_of(const Request& request, const Options& options,
                                  const std::vector<std::uint32_t>& partitions) const {
    if (request.time_limit) return std::chrono::ceil<std::chrono::minutes>(*request.time_limit);
    if (options.has("time")) return century;
    const auto tier = [&](std::uint32_t i) { return config_.partitions[i].tier; };
    const Partition& first = config_.partitions[*std::ranges::max_element(partitions, {}, tier)];
    return first.default_time.value_or(first.max_time.value_or(century));
  }

  // Adds the demand, unless the result says why there is none.
  Fit bind(const Request& request, const Options& options, std::uint32_t partition_id, Duration limit) {
    const Partition& partition = config_.partitions[partition_id];
    if (partition.state == PartitionState::drain || partition.state == PartitionState::inactive) {
      return {.refusal = &reasons::partition_closed};
    }
    const Standing standing = accounts_.standing(requests_.text(request.user), requests_.text(request.account),
                                                 partition.name, options.find("qos"));
    if (standing.refusal != nullptr) return {.refusal = standing.refusal};
    const Fit fit = fit_of(request, options, partition_id);
    if (fit.refusal != nullptr || fit.stuck != nullptr) return fit;
    if (!accounts_.allows_account(standing, partition)) return {.stuck = &reasons::account_not_allowed};
    if (!Accounts::allows_qos(standing, partition)) return {.stuck = &reasons::qos_not_allowed};
    if (limit > partition.max_time.value_or(century)) return {.stuck = &reasons::partition_time_limit};
    if (partition.state == PartitionState::down) return {.stuck = &reasons::partition_down};

    Demand demand{.shape = fit.shape,
                  .need_id = fit.need_id,
                  .partition = partition_id,
                  .user = users_.try_emplace(request.user, users_.size()).first->second,
                  .association = standing.association,
                  .least_cpus = fit.shape->cpus() * one_cpu,
                  .limit = limit,
                  .usage_factor = standing.qos->usage_factor,
                  .priority_is_fixed = options.has("priority")};
    const auto base = [&](std::int64_t cpus) {
      if (demand.priority_is_fixed) return static_cast<double>(number_option(options, "priority"));
      return priority_.base(demand, *standing.qos, cpus, requests_.text(request.gpu_type)) -
             static_cast<double>(number_option(options, "nice"));
    };
    demand.first_base_priority = demand.base_priority = base(fit.shape->cpus());
    if (fit.trial_cpus != fit.shape->cpus()) demand.base_priority = base(fit.trial_cpus);
    site_.demands.push_back(demand);
    site_.users = users_.size();
    return fit;
  }

  Fit fit_of(Request request, const Options& options, std::uint32_t partition) {
    if (config_.cpus_only) request = {.options = request.options, .cpus = request.cpus};
    const auto [entry, added] = fits_.try_emplace({partition, request.cpus, request.memory_mib, request.gpus,
                                                   request.nodes, request.features, request.gpu_type, request.options});
    if (added) entry->second = find_fit(request, config_.cpus_only ? Options() : options, partition);
    return entry->second;
  }

  Fit find_fit(const Request& request, const Options& options, std::uint32_t partition_id) {
    const Partition& partition = config_.partitions[partition_id];
    const PartitionFacts& facts = site_.partitions[partition_id];
    if (request.gpus > 0 && request.gpus < request.nodes) return {.refusal = &reasons::invalid_gres};
    Shape shape = make_shape(request, options, config_, partition);
    if (shape.gpus() > 0) shape.need.gpu_kinds = &site_.filter.gpu_kinds(requests_.text(request.gpu_type));
    if (const Reason* refusal = set_nodes(request, options, facts, shape)) return {.refusal = refusal};

    // In Slurm's order: what is too large for the whole partition is accepted, before its nodes are looked at.
    if (shape.min_nodes > std::min(facts.nodes.count(), partition.max_nodes.value_or(unbounded)) ||
        shape.max_nodes < partition.min_nodes) {
      return {.stuck = &reasons::partition_node_limit};
    }
    if (shape.units * shape.need.cpus_per_unit > facts.cpus) return {.stuck = &reasons::partition_config};
    if (exceeds_max_memory(shape, config_, partition)) return {.stuck = &reasons::max_memory};
    shape.min_nodes = std::max(shape.min_nodes, static_cast<int>(partition.min_nodes));
    shape.wanted_nodes = std::max(shape.wanted_nodes, shape.min_nodes);

    const std::vector<Share> trial = site_.place_on_empty(shape, facts.nodes);
    if (trial.empty()) return {.refusal = &reasons::no_such_configuration};
    Fit fit{.shape = &*site_.shapes.insert(shape).first,
            .need_id = needs_.try_emplace(shape.need, needs_.size()).first->second};
    for (const Share& share : trial) fit.trial_cpus += share.amount.cpus / one_cpu;
    return fit;
  }

  const Reason* set_nodes(const Request& request, const Options& options, const PartitionFacts& partition,
                          Shape& shape) {
    const NodeSet* featured = site_.filter.with_features(plain_features(requests_.text(request.features)));
    if (featured == nullptr || featured->empty()) return &reasons::invalid_feature;
    const std::optional<NodeSet> required = named_nodes(options, "nodelist");
    const std::optional<NodeSet> excluded = named_nodes(options, "exclude");
    if (!required || !excluded) return &reasons::invalid_node_name;
    if (config_.partition_limit_check != PartitionLimitCheck::no && !partition.nodes.covers(*required)) {
      return &reasons::nodes_elsewhere;
    }
    NodeSet nodes = partition.nodes;
    nodes &= *featured;
    nodes -= *excluded;
    if (!config_.selection.schedules_memory) nodes -= nodes_with_less_memory(number_option(options, "mem"));
    if (const auto count = static_cast<int>(required->count()); count > shape.max_nodes && request.nodes > 0) {
      // From 23.02 a longer list is one to choose from.
      nodes &= *required;
    } else if (count > 0) {
      shape.required = &*site_.node_sets.insert(*required).first;
      for (int* bound : {&shape.min_nodes, &shape.wanted_nodes, &shape.max_nodes}) *bound = std::max(*bound, count);
      shape.units = std::max<std::int64_t>(shape.units, std::int64_t{count} * shape.need.min_units);
    }
    shape.nodes = &*site_.node_sets.insert(std::move(nodes)).first;
    return nullptr;
  }

  // --mem must fit a node even where memory is not shared out. The built-in policy's nodes may have no known size.
  [[nodiscard]] NodeSet nodes_with_less_memory(std::int64_t mib) const {
    NodeSet nodes(site_.nodes.size());
    for (std::size_t node = 0; mib > 0 && node < site_.nodes.size(); ++node) {
      const std::int64_t own = config_.cluster.nodes[node].memory_mib;
      if (own > 0 && own < mib) nodes.set(to_id<NodeId>(node));
    }
    return nodes;
  }

  [[nodiscard]] std::optional<NodeSet> named_nodes(const Options& options, std::string_view option) const {
    NodeSet nodes(site_.nodes.size());
    for (const std::string& name : expand_host_list(options.find(option).value_or(""))) {
      const auto found = node_ids_.find(name);
      if (found == node_ids_.end()) return std::nullopt;
      nodes.set(found->second);
    }
    return nodes;
  }

  const Requests& requests_;
  BoundSite& site_;
  const Config& config_;
  Accounts accounts_;
  BasePriority priority_;
  absl::flat_hash_map<std::string, NodeId> node_ids_;
  std::map<NameId, Options> options_;
  std::map<NameId, std::vector<std::uint32_t>> partitions_;
  absl::flat_hash_map<std::tuple<std::uint32_t, MilliCpus, std::int64_t, int, int, NameId, NameId, NameId>, Fit> fits_;
  std::map<Need, std::uint32_t> needs_;
  absl::flat_hash_map<NameId, std::uint32_t> users_;
};

}  // namespace

void admit_all(const Requests& requests, BoundSite& site) {
  Admitter admitter(requests, site);
  site.verdicts.reserve(requests.all.size());
  for (const Request& request : requests.all) site.verdicts.push_back(admitter.admit(request));
}

}  // namespace schedcast::slurm

#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "models/slurm/clock.hpp"
#include "models/slurm/config/config.hpp"
#include "models/slurm/shape.hpp"
#include "models/slurm/share_tree.hpp"

namespace schedcast::slurm {

// A request bound to one partition.
struct Demand {
  const Shape* shape = nullptr;
  std::uint32_t need_id = 0;  // equal for equal needs
  std::uint32_t partition = 0;
  std::uint32_t user = 0;
  std::optional<std::uint32_t> association;
  MilliCpus least_cpus = 0;
  Duration limit = century;
  double usage_factor = 1;
  // The part of its priority that neither time nor usage changes, or all of it where an administrator set it.
  // Job size counts the CPUs asked for until a tick has followed backfill's trial placement, and then those placed.
  double first_base_priority = 0;
  double base_priority = 0;
  bool priority_is_fixed = false;
};

// What Slurm makes of a request at submission.
struct Verdict {
  const Reason* refusal = nullptr;
  // Why an accepted request has no demand, and so waits for ever.
  const Reason* stuck = nullptr;
  Duration limit = century;
  std::uint32_t first_demand = 0;
  std::uint32_t demands = 0;
  bool may_requeue = true;
};

struct PartitionFacts {
  NodeSet nodes;
  std::int64_t cpus = 0;
  std::int64_t memory_mib = 0;
  std::int64_t gpus = 0;
};

// A configuration bound to a workload's requests. Runs share it.
struct BoundSite {
  BoundSite(Config settings, const Requests& requests, Phases timer_phases, bool use_shortcuts);
  BoundSite(const BoundSite&) = delete;
  BoundSite& operator=(const BoundSite&) = delete;

  [[nodiscard]] std::span<const Demand> demands_of(RequestId request) const {
    const Verdict& verdict = verdicts[index(request)];
    return std::span(demands).subspan(verdict.first_demand, verdict.demands);
  }
  // What the shape would get on these nodes if they were empty; nothing if it can never fit on them.
  [[nodiscard]] std::vector<Share> place_on_empty(const Shape& shape, const NodeSet& among) const;
  // Whether an admitted shape needs nodes other than these.
  [[nodiscard]] bool lacks_nodes(const Shape& shape, const NodeSet& among) const {
    return !among.covers(*shape.nodes) && place_on_empty(shape, among).empty();
  }

  const Config config;
  const Phases phases;
  const bool shortcuts;
  const ShareTree tree;
  std::vector<NodeFacts> nodes;
  std::vector<PartitionFacts> partitions;
  std::int64_t cpus = 0;

  std::vector<Verdict> verdicts;  // by request
  std::vector<Demand> demands;
  std::size_t users = 0;

  // What shapes point at.
  NodeFilter filter;
  std::set<NodeSet> node_sets;
  std::set<Shape> shapes;
};

}  // namespace schedcast::slurm

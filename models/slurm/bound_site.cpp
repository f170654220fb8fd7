#include "models/slurm/bound_site.hpp"

#include <utility>

#include "models/slurm/admission.hpp"
#include "models/slurm/node_choice.hpp"

namespace schedcast::slurm {
namespace {

NodeFacts facts_of(const Node& node, std::int64_t weight, Granule granule) {
  NodeFacts facts{.capacity = node.schedulable(),
                  .cpus = static_cast<int>(node.cpus / one_cpu),
                  .threads = node.threads_per_core,
                  .weight = weight};
  if (granule == Granule::core) facts.granule = node.threads_per_core;
  if (granule == Granule::socket) facts.granule = std::max(1, facts.cpus / node.sockets);
  return facts;
}

}  // namespace

BoundSite::BoundSite(Config settings, const Requests& requests, Phases timer_phases, bool use_shortcuts)
    : config(std::move(settings)),
      phases(std::move(timer_phases)),
      shortcuts(use_shortcuts),
      tree(config.associations),
      filter(config.cluster) {
  for (const Node& node : config.cluster.nodes) {
    nodes.push_back(facts_of(node, config.node_weights[nodes.size()], config.selection.granule));
    cpus += nodes.back().cpus;
  }
  for (const Partition& partition : config.partitions) {
    PartitionFacts& facts = partitions.emplace_back(PartitionFacts{NodeSet(nodes.size())});
    for (const NodeId node : partition.nodes) facts.nodes.set(node);
    facts.nodes.for_each([&](NodeId node) {
      facts.cpus += nodes[index(node)].cpus;
      facts.memory_mib += nodes[index(node)].capacity.memory_mib;
      facts.gpus += nodes[index(node)].capacity.gpu_count();
    });
  }
  admit_all(requests, *this);
}

std::vector<Share> BoundSite::place_on_empty(const Shape& shape, const NodeSet& among) const {
  std::vector<Row> offers;
  shape.nodes->any_shared_with(among, [&](NodeId id) {
    const NodeFacts& node = nodes[index(id)];
    if (const Offer offer = shape.need.offer(id, node, node.capacity); offer.units > 0) offers.push_back({offer});
    return false;
  });
  NodeChooser chooser;
  std::vector<Share> shares;
  if (!chooser.choose(shape, nodes, offers)) return shares;
  for (const Offer& part : chooser.deal(shape, nodes)) {
    const NodeFacts& node = nodes[index(part.node)];
    shares.push_back(shape.need.share(part.node, node, node.capacity, part.units));
  }
  return shares;
}

}  // namespace schedcast::slurm

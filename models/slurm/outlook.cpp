#include "models/slurm/outlook.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace schedcast::slurm {
namespace {

bool are_alike(const BoundSite& site, std::size_t a, std::size_t b) {
  const auto facts = [&](std::size_t i) {
    const NodeFacts& node = site.nodes[i];
    return std::tie(node.capacity, node.threads, node.granule, node.weight);
  };
  const std::vector<Node>& nodes = site.config.cluster.nodes;
  return facts(a) == facts(b) && std::ranges::equal(nodes[a].gpus, nodes[b].gpus, {}, &GpuKind::type, &GpuKind::type);
}

NodeId first_of(std::uint32_t word, NodeSet::Word nodes) {
  return to_id<NodeId>(word * NodeSet::word_bits + std::countr_zero(nodes));
}

}  // namespace

Outlook::Outlook(const BoundSite& site)
    : site_(&site), idle_(site.filter.all()), row_starts_(site.nodes.size()), row_at_(site.nodes.size()) {
  std::uint32_t block = 0;
  for (std::size_t node = 0; node < site.nodes.size(); ++node) {
    if (node > 0 && (node % NodeSet::word_bits == 0 || !site.shortcuts || !are_alike(site, node - 1, node))) ++block;
    block_of_node_.push_back(block);
    add_to(blocks_, part_of(to_id<NodeId>(node)));
  }
}

Outlook::Part Outlook::part_of(NodeId node) const {
  return {block_of_node_[index(node)], static_cast<std::uint32_t>(index(node) / NodeSet::word_bits),
          NodeSet::Word{1} << (index(node) % NodeSet::word_bits)};
}

void Outlook::add_to(std::vector<Part>& parts, Part part) {
  if (parts.empty() || parts.back().block != part.block) parts.push_back(part);
  parts.back().nodes |= part.nodes;
}

void Outlook::refresh_idle(const Job& job) {
  for (const Share& share : job.shares)
    idle_.set(share.node, state_->machine.free(share.node).cpus == site_->nodes[index(share.node)].capacity.cpus);
}

void Outlook::job_started(Slot slot, Instant planned_end) {
  ++version_;
  ++running_;
  ends_.add(slot, planned_end);
  const Job& job = (*state_)[slot];
  refresh_idle(job);
  if (index(slot) >= footprints_.size()) footprints_.resize(index(slot) + 1);
  Footprint& footprint = footprints_[index(slot)];
  footprint.all.clear();
  footprint.whole.clear();
  footprint.partial_shares.clear();
  for (std::uint32_t i = 0; i < job.shares.size(); ++i) {
    const Share& share = job.shares[i];
    const Part part = part_of(share.node);
    add_to(footprint.all, part);
    const bool is_whole = site_->shortcuts && share.amount.cpus == site_->nodes[index(share.node)].capacity.cpus;
    is_whole ? add_to(footprint.whole, part) : footprint.partial_shares.push_back(i);
  }
}

void Outlook::job_ended(Slot slot) {
  ++version_;
  --running_;
  ends_.remove(slot);
  refresh_idle((*state_)[slot]);
}

std::span<const Outlook::Ending> Outlook::endings() {
  if (std::exchange(endings_version_, version_) == version_) return endings_;
  endings_.clear();
  ends_.until([&](const PlannedEnds::Entry& entry) {
    endings_.push_back({entry.at, entry.job});
    // Jobs that end together go by id, which decides the batch that each falls into.
    for (auto last = endings_.rbegin(); last + 1 != endings_.rend() && last[1].at == entry.at; ++last) {
      if ((*state_)[last[1].job].id < (*state_)[entry.job].id) break;
      std::swap(last[0], last[1]);
    }
    return false;
  });
  return endings_;
}

bool Outlook::overlaps(Slot job, const NodeSet& nodes) const {
  return std::ranges::any_of(footprints_[index(job)].all,
                             [&](const Part& part) { return (nodes.words()[part.word] & part.nodes) != 0; });
}

const Outlook::View& Outlook::view_of(const Demand& demand, std::size_t step) {
  View& view = views_[demand.need_id % views_.size()];
  if (view.version != version_ || view.need_id != demand.need_id) restart(view, demand);
  while (view.step_ends.size() < step + 2) add_step(view, demand.shape->need);
  return view;
}

void Outlook::restart(View& view, const Demand& demand) {
  view.version = version_;
  view.need_id = demand.need_id;
  ++view.serial;
  view.gains.clear();
  view.step_ends.assign(1, 0);
  const Machine& machine = state_->machine;
  const Need& need = demand.shape->need;
  for (const auto& [block, word, nodes] : blocks_) {
    const NodeSet::Word open = nodes & machine.open().words()[word];
    const NodeSet::Word idle = idle_.words()[word];
    note_idle(view, need, {block, word, open & idle});
    for (NodeSet::Word busy = open & ~idle; busy != 0; busy &= busy - 1) {
      const NodeId node = first_of(word, busy);
      note(view, part_of(node), need.offer(node, site_->nodes[index(node)], machine.free(node)), 0);
    }
  }
  view.step_ends.push_back(static_cast<std::uint32_t>(view.gains.size()));
}

void Outlook::add_step(View& view, const Need& need) {
  const Machine& machine = state_->machine;
  const Slot job = endings_[view.step_ends.size() - 2].job;
  const Footprint& footprint = footprints_[index(job)];
  for (const auto& [block, word, nodes] : footprint.whole)
    note_idle(view, need, {block, word, nodes & machine.up().words()[word]});
  for (const std::uint32_t i : footprint.partial_shares) {
    const Share& share = (*state_)[job].shares[i];
    if (!machine.up().has(share.node)) continue;
    const NodeFacts& node = site_->nodes[index(share.node)];
    view.forecasts.resize(site_->nodes.size());
    Forecast& forecast = view.forecasts[index(share.node)];
    if (forecast.serial != view.serial) {
      const Resources& free = machine.free(share.node);
      forecast = {view.serial, free, need.offer(share.node, node, free).units};
    }
    const Offer offer = need.offer(share.node, node, forecast.free += share.amount);
    note(view, part_of(share.node), offer, std::exchange(forecast.units, offer.units));
  }
  view.step_ends.push_back(static_cast<std::uint32_t>(view.gains.size()));
}

void Outlook::note_idle(View& view, const Need& need, Part part) const {
  if (part.nodes == 0) return;
  const NodeId first = first_of(part.word, part.nodes);
  const NodeFacts& node = site_->nodes[index(first)];
  note(view, part, need.offer(first, node, node.capacity), 0);
}

void Outlook::note(View& view, Part part, const Offer& offer, int units_before) {
  if (offer.units == 0) return;
  const Gain gain{part, offer.units, offer.cpus, offer.units - units_before};
  const auto kind = [](const Gain& one) { return std::tie(one.part.block, one.units, one.cpus, one.more_units); };
  if (view.gains.size() == view.step_ends.back() || kind(view.gains.back()) != kind(gain)) view.gains.push_back(gain);
  view.gains.back().part.nodes |= part.nodes;
}

void Outlook::add_gain(const Demand& demand, std::size_t step, const NodeSet& among, Room& room) {
  const View& view = view_of(demand, step);
  for (std::uint32_t i = view.step_ends[step]; i < view.step_ends[step + 1]; ++i) {
    const Gain& gain = view.gains[i];
    const std::int64_t nodes = std::popcount(gain.part.nodes & among.words()[gain.part.word]);
    room.units += nodes * gain.more_units;
    room.nodes += gain.more_units == gain.units ? nodes : 0;
  }
}

void Outlook::list_offers(const Demand& demand, std::size_t step, const NodeSet& among, std::vector<Row>& rows) {
  const View& view = view_of(demand, step);
  unlisted_ = among;
  row_starts_.clear();
  // Backwards, since a node's latest offer stands.
  for (std::uint32_t i = view.step_ends[step + 1]; i-- > 0;) {
    const Gain& gain = view.gains[i];
    NodeSet::Word& unlisted = unlisted_.words()[gain.part.word];
    NodeSet::Word nodes = gain.part.nodes & unlisted;
    unlisted &= ~nodes;
    while (nodes != 0) {
      const NodeId first = first_of(gain.part.word, nodes);
      row_at_[index(first)] = {{first, gain.units, gain.cpus}, std::countr_one(nodes >> std::countr_zero(nodes))};
      row_starts_.set(first);
      nodes &= nodes + (nodes & -nodes);  // clears the lowest run of ones
    }
  }
  rows.clear();
  row_starts_.for_each([&](NodeId node) { rows.push_back(row_at_[index(node)]); });
}

}  // namespace schedcast::slurm

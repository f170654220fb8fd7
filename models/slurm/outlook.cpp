#include "models/slurm/outlook.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace schedcast::slurm {
namespace {

Outlook::Mask mask_of(NodeId node) {
  return {static_cast<std::uint32_t>(index(node) / NodeSet::word_bits),
          NodeSet::Word{1} << (index(node) % NodeSet::word_bits)};
}

}  // namespace

void Outlook::job_started(Slot slot, const Job& job, Instant planned_end) {
  ++version_;
  ++running_;
  ends_.add(slot, planned_end);
  if (index(slot) >= masks_.size()) masks_.resize(index(slot) + 1);
  std::vector<Mask>& masks = masks_[index(slot)];
  masks.clear();
  for (const Share& share : job.shares) {
    const Mask mask = mask_of(share.node);
    if (masks.empty() || masks.back().word != mask.word) masks.push_back({mask.word, 0});
    masks.back().nodes |= mask.nodes;
  }
}

void Outlook::job_ended(Slot slot) {
  ++version_;
  --running_;
  ends_.remove(slot);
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
  return std::ranges::any_of(masks_[index(job)],
                             [&](const Mask& mask) { return (nodes.words()[mask.word] & mask.nodes) != 0; });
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
  view.latest_change.resize(site_->nodes.size(), -1);
  for (const Change& change : view.changes) view.latest_change[index(change.offer.node)] = -1;
  view.changes.clear();
  view.gains.clear();
  view.step_ends.assign(1, 0);
  const Machine& machine = state_->machine;
  const Need& need = demand.shape->need;
  machine.open().for_each(
      [&](NodeId node) { note(view, need.offer(node, site_->nodes[index(node)], machine.free(node))); });
  view.step_ends.push_back(static_cast<std::uint32_t>(view.gains.size()));
}

void Outlook::add_step(View& view, const Need& need) {
  const std::size_t ended = view.step_ends.size() - 2;
  if (ended == 0) view.free.assign(state_->machine.free().begin(), state_->machine.free().end());
  for (const Share& share : (*state_)[endings_[ended].job].shares) {
    const Resources& free = view.free[index(share.node)] += share.amount;
    if (state_->machine.up().has(share.node)) note(view, need.offer(share.node, site_->nodes[index(share.node)], free));
  }
  view.step_ends.push_back(static_cast<std::uint32_t>(view.gains.size()));
}

// Records that the node makes that offer from the step being added.
void Outlook::note(View& view, const Offer& offer) {
  if (offer.units == 0) return;
  const auto [node, units, cpus] = offer;
  std::int32_t& latest = view.latest_change[index(node)];
  const int before = latest < 0 ? 0 : view.changes[latest].offer.units;
  view.changes.push_back({static_cast<std::uint32_t>(view.step_ends.size() - 1), latest, offer});
  latest = static_cast<std::int32_t>(view.changes.size() - 1);
  if (units == before) return;

  const Mask mask = mask_of(node);
  const bool joins_last = view.gains.size() > view.step_ends.back() && view.gains.back().word == mask.word &&
                          view.gains.back().units == units - before;
  if (!joins_last) view.gains.push_back({mask.word, units - before, 0, 0});
  view.gains.back().nodes |= mask.nodes;
  if (before == 0) view.gains.back().newly_usable |= mask.nodes;
}

void Outlook::add_gain(const Demand& demand, std::size_t step, const NodeSet& among, Room& room) {
  const View& view = view_of(demand, step);
  for (std::uint32_t i = view.step_ends[step]; i < view.step_ends[step + 1]; ++i) {
    const Gain& gain = view.gains[i];
    const NodeSet::Word word = among.words()[gain.word];
    room.units += std::int64_t{gain.units} * std::popcount(gain.nodes & word);
    room.nodes += std::popcount(gain.newly_usable & word);
  }
}

void Outlook::list_offers(const Demand& demand, std::size_t step, const NodeSet& among, std::vector<Offer>& offers) {
  const View& view = view_of(demand, step);
  usable_ = among;
  usable_.clear();
  for (const Gain& gain : std::span(view.gains).first(view.step_ends[step + 1]))
    usable_.words()[gain.word] |= gain.newly_usable;
  offers.clear();
  usable_.any_shared_with(among, [&](NodeId node) {
    const Change* change = &view.changes[view.latest_change[index(node)]];
    while (change->step > step) change = &view.changes[change->previous];
    offers.push_back(change->offer);
    return false;
  });
}

}  // namespace schedcast::slurm

#include "models/slurm/controller.hpp"

#include <algorithm>
#include <utility>

namespace schedcast::slurm {
namespace {

constexpr Duration time_limit_poll = 30s;

}  // namespace

void Controller::begin_instant(const Batch& batch, const State& state, Control& control) {
  state_ = &state;
  control_ = &control;
  outlook.look_at(state);
  priorities.advance(state.now);
  for (const Slot slot : batch.adopted) adopt(slot);
  for (const Slot slot : batch.stopped) {
    outlook.job_ended(slot);
    priorities.job_ended(slot, state.now);
  }
  if (batch.nodes_changed) outlook.nodes_changed();
  any_might_start_ = any_might_start_ || !batch.stopped.empty() || batch.nodes_changed;
  for (const Slot slot : batch.eligible) {
    queue.add(slot, state[slot]);
    for (const Demand& demand : site->demands_of(state[slot].request)) {
      any_might_start_ = any_might_start_ || might_start(demand, *demand.shape->nodes);
    }
  }
  for (const Slot slot : batch.withdrawn) queue.remove(slot);
  changes_ += batch.adopted.size() + batch.stopped.size() + batch.eligible.size() + batch.withdrawn.size() +
              (batch.nodes_changed ? 1 : 0);
  if (site->config.priority.increase_only) queue.sort(priorities);
}

void Controller::adopt(Slot slot) {
  const Job& job = state()[slot];
  const std::span<const Demand> demands = site->demands_of(job.request);
  const auto own = std::ranges::find_if(
      demands, [&](const Demand& demand) { return demand.shape->nodes->has(job.shares.front().node); });
  track(slot, own == demands.end() ? nullptr : &*own);
}

void Controller::track(Slot slot, const Demand* demand) {
  const Job& job = state()[slot];
  outlook.job_started(slot, whole_second(job.start) + planned_length(job.time_limit));
  if (demand != nullptr) priorities.job_started(slot, job, *demand);
}

bool Controller::might_start(const Demand& demand, const NodeSet& among) {
  if (demand.least_cpus > state().machine.free_cpus()) return false;
  Outlook::Room room;
  outlook.add_gain(demand, 0, among, room);
  return room.might_hold(*demand.shape);
}

bool Controller::any_might_start() {
  if (any_might_start_ && std::exchange(checked_at_, changes_) != changes_) {
    any_might_start_ =
        queue.any_line([&](const Demand& demand, std::uint32_t) { return might_start(demand, *demand.shape->nodes); });
  }
  return any_might_start_;
}

bool Controller::select(const Demand& demand, std::size_t step, const NodeSet& among) {
  outlook.list_offers(demand, step, among, offers_);
  if (!chooser_.choose(*demand.shape, site->nodes, offers_)) return false;
  chosen_.clear();
  for (const Row& row : chooser_.chosen()) chosen_.set_range(row.offer.node, row.count);
  return true;
}

void Controller::start(const Queue::Entry& entry) {
  const Config& config = site->config;
  const Demand& demand = *entry.demand;
  shares_.clear();
  for (const Offer& part : chooser_.deal(*demand.shape, site->nodes)) {
    shares_.push_back(demand.shape->need.share(part.node, site->nodes[index(part.node)],
                                               state().machine.free(part.node), part.units));
  }
  // A job is ended at the first check after its limit.
  const Instant overdue = whole_second(state().now) + demand.limit + config.over_time_limit.value_or(century);
  control_->start(entry.job, shares_, next_on_grid(overdue, site->phases.loop, time_limit_poll));
  queue.remove(entry.job);
  track(entry.job, &demand);
  ++changes_;
}

void Memory::begin(Controller& controller) {
  changes = controller.changes();
  expires = never;
  tick = controller.priorities.last_tick();
  controller.queue.begin_walk(controller.priorities, trail);
}

bool Memory::holds(Controller& controller) {
  if (changes != controller.changes() || controller.state().now >= expires || !controller.site->shortcuts) return false;
  if (std::exchange(tick, controller.priorities.last_tick()) == controller.priorities.last_tick()) return true;
  // A threshold makes the priorities themselves matter, and not only their order.
  if (controller.site->config.backfill.min_prio_reserve == 0 && controller.queue.retraces(controller.priorities, trail))
    return true;
  expires = controller.state().now;
  return false;
}

}  // namespace schedcast::slurm

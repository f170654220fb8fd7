#include "models/slurm/main_pass.hpp"

#include <algorithm>

#include "models/slurm/reasons.hpp"

namespace schedcast::slurm {

bool may_reserve(const Controller& controller, const Queue::Entry& entry, Memory& memory) {
  const Backfill& settings = controller.site->config.backfill;
  const Instant old_enough = entry.eligible + settings.min_age_reserve;
  if (controller.state().now >= old_enough) return entry.priority >= settings.min_prio_reserve;
  memory.expire_by(old_enough);
  return false;
}

std::vector<const Reason*> reasons_to_wait(const Controller& controller, const State& state) {
  const BoundSite& site = *controller.site;
  // Copies, since reading the order brings it up to date.
  Priorities priorities = controller.priorities;
  Queue queue = controller.queue;
  Queue::Trail trail;
  queue.begin_walk(priorities, trail);
  ClosedNodes closed(site);
  closed.reset(state.machine);
  std::vector<const Reason*> by_slot(state.jobs.size(), &reasons::priority);
  while (const std::optional<Queue::Entry> entry = queue.next()) {
    const Reason*& reason = by_slot[index(entry->job)];
    if (closed.has_partition_of(*entry->demand)) continue;
    if (closed.close_for(*entry->demand)) {
      reason = &reasons::resources;
    } else if (reason != &reasons::resources) {
      reason = &reasons::nodes_not_available;
    }
  }
  return by_slot;
}

Instant MainPass::idle_until(Controller& controller, MainTimer::Pass pass) {
  const bool deep_enough = saw_whole_queue_ || pass == MainTimer::Pass::limited;
  return deep_enough && memory_.holds(controller) ? memory_.expires : controller.state().now;
}

void MainPass::run(Controller& controller, MainTimer::Pass pass) {
  const BoundSite& site = *controller.site;
  const MainScheduler& settings = site.config.main;
  Queue& queue = controller.queue;
  memory_.begin(controller);
  closed_.reset(controller.state().machine);
  tried_.assign(site.partitions.size(), 0);
  failed_arrays_.clear();
  saw_whole_queue_ = true;

  std::int64_t depth = 0;
  std::int64_t starts = 0;
  while (const std::optional<Queue::Entry> entry = queue.next()) {
    const Demand& demand = *entry->demand;
    const std::pair array{entry->array, demand.partition};
    if (std::ranges::count(failed_arrays_, array) > 0 ||
        (settings.partition_job_depth > 0 && ++tried_[demand.partition] > settings.partition_job_depth)) {
      queue.leave_line();
      continue;
    }
    // One more entry gets through than default_queue_depth says.
    if (pass == MainTimer::Pass::limited && depth++ > settings.queue_depth) {
      saw_whole_queue_ = false;
      return;
    }

    if (try_entry(controller, *entry)) {
      if (++starts == settings.max_job_start) return;
      continue;
    }
    if (site.shortcuts && closed_.open().empty()) return;
    if (entry->array != GroupId::none) failed_arrays_.push_back(array);
    // In a limited pass the rest of the line still uses up depth.
    if (pass == MainTimer::Pass::full && closed_.has_partition_of(demand)) queue.leave_line();
  }
}

bool MainPass::try_entry(Controller& controller, const Queue::Entry& entry) {
  const Demand& demand = *entry.demand;
  if (closed_.has_partition_of(demand)) return false;
  candidates_ = *demand.shape->nodes;
  candidates_ &= closed_.open();
  if (controller.might_start(demand, candidates_) && controller.select(demand, 0, candidates_)) {
    controller.start(entry);
    return true;
  }
  if (may_reserve(controller, entry, memory_)) closed_.close_for(demand);
  return false;
}

}  // namespace schedcast::slurm

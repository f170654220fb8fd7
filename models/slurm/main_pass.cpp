#include "models/slurm/main_pass.hpp"

#include <algorithm>

namespace schedcast::slurm {

bool may_reserve(const Controller& controller, const Queue::Entry& entry, Memory& memory) {
  const Backfill& settings = controller.site->config.backfill;
  const Instant old_enough = entry.eligible + settings.min_age_reserve;
  if (controller.state().now >= old_enough) return entry.priority >= settings.min_prio_reserve;
  memory.expire_by(old_enough);
  return false;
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
  open_nodes_ = controller.state().machine.up();
  tried_.assign(site.partitions.size(), 0);
  is_closed_.assign(site.partitions.size(), 0);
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

    if (is_closed_[demand.partition] == 0) {
      candidates_ = *demand.shape->nodes;
      candidates_ &= open_nodes_;
      if (controller.might_start(demand, candidates_) && controller.select(demand, 0, candidates_)) {
        controller.start(*entry);
        if (++starts == settings.max_job_start) return;
        continue;
      }
      if (blocks(controller, *entry)) close_nodes(site, demand);
      if (site.shortcuts && open_nodes_.empty()) return;
    }
    if (entry->array != GroupId::none) failed_arrays_.push_back(array);
    // The rest of the line would only use up depth.
    if (pass == MainTimer::Pass::full && is_closed_[demand.partition] != 0) {
      queue.leave_line();
    }
  }
}

bool MainPass::blocks(Controller& controller, const Queue::Entry& entry) {
  return may_reserve(controller, entry, memory_) && !controller.lacks_nodes(*entry.demand, controller.state().machine);
}

void MainPass::close_nodes(const BoundSite& site, const Demand& demand) {
  const Shape& shape = *demand.shape;
  if (shape.required != nullptr && shape.required->count() >= shape.min_nodes) {
    open_nodes_ -= *shape.required;
    return;
  }
  open_nodes_ -= site.partitions[demand.partition].nodes;
  is_closed_[demand.partition] = 1;
}

}  // namespace schedcast::slurm

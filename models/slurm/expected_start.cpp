#include "models/slurm/expected_start.hpp"

#include <algorithm>

namespace schedcast::slurm {
namespace {

constexpr Duration first_batch = 30s;

Instant guess_end(const Config& config, Instant limit_ends, Instant now) {
  if (limit_ends > now) return limit_ends;
  return std::max(now + 1s, limit_ends + config.over_time_limit.value_or(std::chrono::days{365}) + config.kill_wait);
}

// A batch's length doubles, or grows by bf_window_linear, at least once and until it covers the next job.
Duration grown(Duration length, Duration needed, Duration linear) {
  if (linear > 0s)
    return length + linear * std::max<std::int64_t>(1, divide_up((needed - length).count(), linear.count()));
  do length *= 2;
  while (length < needed);
  return length;
}

// From 25.05 the answer is the end of the last job taken off the nodes that were chosen.
Instant last_end_on_chosen(Controller& controller, std::size_t steps) {
  const std::span<const Outlook::Ending> endings = controller.outlook.endings();
  while (steps > 1 && !controller.outlook.overlaps(endings[steps - 1].job, controller.chosen())) --steps;
  return endings[steps - 1].at;
}

}  // namespace

Instant expected_start(Controller& controller, const Demand& demand, const NodeSet& among, Instant trial,
                       Instant give_up_after) {
  const Config& config = controller.site->config;
  const Instant now = whole_second(controller.state().now);
  Outlook& outlook = controller.outlook;
  const std::span<const Outlook::Ending> endings = outlook.endings();
  Outlook::Room room;
  outlook.add_gain(demand, 0, among, room);
  // From 24.11 the selector knows the trial time, so jobs that end by then are gone before its first test.
  std::size_t step = 0;
  while (config.release >= Release{24, 11} && trial > now && step < endings.size() && endings[step].at <= trial) {
    outlook.add_gain(demand, ++step, among, room);
  }
  if (room.might_hold(*demand.shape) && controller.select(demand, step, among)) return step == 0 ? now : trial;

  const bool ends_with_batch = config.release < Release{25, 5};
  const bool one_by_one = config.selection.granule == Granule::node;
  Instant origin = never;
  Duration length = first_batch;
  bool is_too_late = false;
  // Returns the end of the batch's last job.
  const auto take_off_batch = [&] {
    Instant last_end = never;
    while (step < endings.size()) {
      const Outlook::Ending& ending = endings[step++];
      if (!outlook.overlaps(ending.job, among)) continue;
      // The answer cannot come before a job that this batch takes off, or one without which there is no room.
      is_too_late = ending.at > give_up_after && (ends_with_batch || !room.might_hold(*demand.shape));
      if (is_too_late) return ending.at;
      outlook.add_gain(demand, step, among, room);
      origin = std::min(origin, next_on_grid(ending.at + 1s, Instant{}, first_batch));
      last_end = ending.at;
      // It is the next job of the whole cluster that closes a batch, not the next on these nodes.
      if (one_by_one || step == endings.size() || endings[step].at > origin + length) break;
    }
    return last_end;
  };
  while (true) {
    const Instant last_end = take_off_batch();
    if (last_end == never || is_too_late) return last_end;
    if (room.might_hold(*demand.shape) && controller.select(demand, step, among)) {
      return guess_end(config, ends_with_batch ? last_end : last_end_on_chosen(controller, step), now);
    }
    if (step == endings.size()) return never;
    length = grown(length, endings[step].at - origin, config.backfill.window_linear);
  }
}

}  // namespace schedcast::slurm

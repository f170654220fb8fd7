#include "models/slurm/expected_start.hpp"

#include <algorithm>
#include <utility>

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

// Takes running jobs off some nodes, in the order in which their limits end.
class Clearing {
 public:
  Clearing(Controller& controller, const Demand& demand, const NodeSet& among)
      : controller_(controller), demand_(demand), among_(among), endings_(controller.outlook.endings()) {
    add_gain();
  }

  [[nodiscard]] bool has_begun() const { return step_ > 0; }
  [[nodiscard]] bool might_fit() const { return room_.might_hold(*demand_.shape); }
  [[nodiscard]] bool fits() { return might_fit() && controller_.select(demand_, step_, among_); }

  // When the next job of the whole cluster ends, or `never`.
  [[nodiscard]] Instant next_end() const { return step_ < endings_.size() ? endings_[step_].at : never; }
  // The same for the next job on these nodes; those before it are passed.
  [[nodiscard]] Instant next_end_here() {
    while (step_ < endings_.size() && !controller_.outlook.overlaps(endings_[step_].job, among_)) ++step_;
    return next_end();
  }
  void take_off_next() {
    ++step_;
    add_gain();
  }

  // Of the last job taken off the nodes that were chosen.
  [[nodiscard]] Instant last_end_on_chosen() const {
    std::size_t step = step_;
    while (step > 1 && !controller_.outlook.overlaps(endings_[step - 1].job, controller_.chosen())) --step;
    return endings_[step - 1].at;
  }

 private:
  void add_gain() { controller_.outlook.add_gain(demand_, step_, among_, room_); }

  Controller& controller_;
  const Demand& demand_;
  const NodeSet& among_;
  std::span<const Outlook::Ending> endings_;
  std::size_t step_ = 0;
  Outlook::Room room_;
};

Instant clear_in_batches(Clearing& clearing, const Config& config, Instant now, Instant give_up_after) {
  const bool ends_with_batch = config.release < Release{25, 5};
  const bool one_by_one = config.selection.granule == Granule::node;
  Instant origin = never;
  Duration length = first_batch;
  for (Instant end = clearing.next_end_here(); end != never;) {
    // The answer cannot come before a job that this batch takes off, or one without which there is no room.
    if (end > give_up_after && (ends_with_batch || !clearing.might_fit())) return end;
    clearing.take_off_next();
    origin = std::min(origin, next_on_grid(end + 1s, Instant{}, first_batch));
    // It is the next job of the whole cluster that closes a batch, not the next on these nodes.
    const Instant next = clearing.next_end();
    const Instant last_end = std::exchange(end, clearing.next_end_here());
    if (!one_by_one && next <= origin + length && end != never) continue;
    if (clearing.fits()) return guess_end(config, ends_with_batch ? last_end : clearing.last_end_on_chosen(), now);
    if (end != never) length = grown(length, next - origin, config.backfill.window_linear);
  }
  return never;
}

}  // namespace

Instant expected_start(Controller& controller, const Demand& demand, const NodeSet& among, Instant trial,
                       Instant give_up_after) {
  const Config& config = controller.site->config;
  const Instant now = whole_second(controller.state().now);
  Clearing clearing(controller, demand, among);
  // From 24.11 the selector knows the trial time, so jobs that end by then are gone before its first test.
  while (config.release >= Release{24, 11} && trial > now && clearing.next_end() <= trial) clearing.take_off_next();
  if (clearing.fits()) return clearing.has_begun() ? trial : now;
  return clear_in_batches(clearing, config, now, give_up_after);
}

}  // namespace schedcast::slurm

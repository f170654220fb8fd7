#include "models/slurm/backfill.hpp"

#include <algorithm>
#include <array>

#include "models/slurm/expected_start.hpp"
#include "models/slurm/main_pass.hpp"

namespace schedcast::slurm {
namespace {

// A planned start is rounded down to bf_resolution. So is the end, until 24.11; later releases round it up.
std::pair<Instant, Instant> on_grid(const Config& config, Instant start, Instant end) {
  const Duration step = config.backfill.resolution;
  const auto round_down = [&](Instant at) { return next_on_grid(at + 1ms, Instant{}, step) - step; };
  const Instant from = round_down(start);
  const Instant to = config.release >= Release{24, 11} ? next_on_grid(end, Instant{}, step) : round_down(end);
  return {from, std::max(from + step, to)};
}

}  // namespace

void BackfillCycle::run(Controller& controller) {
  const BoundSite& site = *controller.site;
  const Backfill& settings = site.config.backfill;
  Queue& queue = controller.queue;
  now_ = whole_second(controller.state().now);
  memory_.begin(controller);
  plan_.reset(now_, controller.state().machine.up().words().size());
  if (!tallies_.empty()) tallies_.clear();
  unplaceable_.clear();
  hopeful_.clear();
  queue.any_line([&](const Demand& demand, std::uint32_t line) {
    if (demand.least_cpus <= controller.state().machine.free_cpus()) hopeful_.emplace_back(&demand, line);
    return false;
  });

  std::int64_t tested = 0;
  std::int64_t starts = 0;
  while (!site.shortcuts || any_hope(controller)) {
    const std::optional<Queue::Entry> entry = queue.next();
    if (!entry) break;
    const std::uint32_t partition = entry->demand->partition;
    const bool in_array = entry->array != GroupId::none;
    if ((in_array && tally(Tally::array, index(entry->array), partition) >=
                         std::max<std::int64_t>(settings.max_job_array_resv, 1)) ||
        !within_caps(settings, *entry->demand)) {
      queue.leave_line();
      continue;
    }
    if (tested++ == settings.max_job_test) break;
    const Result result = try_entry(controller, *entry);
    if (result == Result::table_full || (result == Result::started && ++starts == settings.max_job_start)) break;
    // An array's next task is tried only after one that started or was planned.
    if (in_array && result != Result::started) {
      tally(Tally::array, index(entry->array), partition) +=
          result == Result::planned ? 1 : settings.max_job_array_resv + 1;
    }
  }
  if (const auto endings = controller.outlook.endings(); !endings.empty()) memory_.expire_by(endings.front().at);
}

// The plan only grows and free resources only shrink, so a line that cannot start a job now cannot later in the cycle.
// When none can, the rest of the plan would be thrown away unused.
bool BackfillCycle::any_hope(Controller& controller) {
  for (; !hopeful_.empty(); hopeful_.pop_back()) {
    const auto [demand, line] = hopeful_.back();
    if (!controller.queue.has_job(line)) continue;
    candidates_ = *demand->shape->nodes;
    plan_.exclude(candidates_, now_, now_ + planned_length(demand->limit));
    if (controller.might_start(*demand, candidates_)) return true;
  }
  return false;
}

// An entry is counted only if all four caps let it through.
bool BackfillCycle::within_caps(const Backfill& settings, const Demand& demand) {
  const std::array<std::tuple<std::int64_t, Tally, std::size_t, std::size_t>, 4> caps{{
      {settings.max_job_user, Tally::user, demand.user, 0},
      {settings.max_job_part, Tally::partition, demand.partition, 0},
      {demand.association ? settings.max_job_assoc : 0, Tally::association, demand.association.value_or(0), 0},
      {settings.max_job_user_part, Tally::user_in_partition, demand.user, demand.partition},
  }};
  for (const auto& [cap, kind, first, second] : caps) {
    if (cap > 0 && tally(kind, first, second) >= cap) return false;
  }
  for (const auto& [cap, kind, first, second] : caps) {
    if (cap > 0) ++tally(kind, first, second);
  }
  return true;
}

bool BackfillCycle::may_plan(Controller& controller, const Queue::Entry& entry) {
  const Backfill& settings = controller.site->config.backfill;
  const std::int64_t most = settings.job_part_count_reserve;
  return may_reserve(controller, entry, memory_) &&
         (most == 0 || tally(Tally::reserved_in_partition, entry.demand->partition) < most) &&
         (!settings.one_resv_per_job || tally(Tally::job, index(entry.job)) == 0);
}

// Leaves in `candidates_` the nodes that the plan has free throughout the job. Returns the next time worth a trial.
Instant BackfillCycle::find_candidates(Controller& controller, const Demand& demand, Instant trial) {
  const Duration length = planned_length(demand.limit);
  candidates_ = controller.site->partitions[demand.partition].nodes;
  candidates_ &= controller.state().machine.up();
  // Slurm notes this before it looks at the job's features.
  const Instant later = plan_.next_release(candidates_, trial, trial + length);
  candidates_ &= *demand.shape->nodes;
  plan_.exclude(candidates_, trial, trial + length);
  // As time passes, a trial from now reaches into the next slot.
  if (trial == now_) memory_.expire_by(plan_.next_slot(now_ + length) - length);
  return later;
}

BackfillCycle::Result BackfillCycle::try_entry(Controller& controller, const Queue::Entry& entry) {
  // The same resources for the same time, against the same plan, fail again.
  const auto is_alike = [&](const Demand* other) {
    return other->shape == entry.demand->shape && other->limit == entry.demand->limit &&
           other->partition == entry.demand->partition;
  };
  if (controller.site->shortcuts && std::ranges::any_of(unplaceable_, is_alike)) return Result::passed_over;
  const bool plans = may_plan(controller, entry);
  const Result result = search(controller, entry, plans);
  if (result != Result::passed_over) unplaceable_.clear();
  if (result == Result::passed_over && plans) unplaceable_.push_back(entry.demand);
  return result;
}

// Tries ever later times until the job starts, is planned, or has no time left to try.
BackfillCycle::Result BackfillCycle::search(Controller& controller, const Queue::Entry& entry, bool plans) {
  const Config& config = controller.site->config;
  const Backfill& settings = config.backfill;
  const Demand& demand = *entry.demand;

  const auto is_beyond_window = [&](Instant at) {
    if (at > now_ + settings.window) memory_.expire_by(at - settings.window);
    return at > now_ + settings.window;
  };

  for (Instant trial = now_; trial != never && !is_beyond_window(trial);) {
    const Instant later = find_candidates(controller, demand, trial);
    // A start after either is of no use.
    const Instant horizon = controller.site->shortcuts ? std::min(later, now_ + settings.window) : never;
    const bool enough = candidates_.count() >= demand.shape->min_nodes;
    const Instant start =
        enough ? std::max(trial, expected_start(controller, demand, candidates_, trial, horizon)) : never;
    if (start == now_) {
      controller.start(entry);
      return Result::started;
    }
    if (!plans) break;
    if (start > later || start == never) {
      trial = later;
      continue;
    }
    if (is_beyond_window(start)) break;
    const std::int64_t most_records = settings.node_space_size.value_or(settings.max_job_test);
    if (std::cmp_greater_equal(plan_.records(), most_records)) return Result::table_full;

    const auto [from, to] = on_grid(config, start, start + planned_length(demand.limit));
    if (plan_.collides(controller.chosen(), from, to)) {
      trial = start > trial ? start : later;
      continue;
    }
    plan_.reserve(controller.chosen(), from, to);
    memory_.expire_by(from > now_ ? from : to);
    if (settings.job_part_count_reserve > 0) ++tally(Tally::reserved_in_partition, demand.partition);
    if (settings.one_resv_per_job) ++tally(Tally::job, index(entry.job));
    return Result::planned;
  }
  return Result::passed_over;
}

}  // namespace schedcast::slurm

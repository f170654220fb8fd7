#include "models/slurm/scheduler.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "models/slurm/reasons.hpp"

namespace schedcast::slurm {
namespace {

// A requeued job waits until its old credential has expired.
constexpr Duration requeue_pause = 121s;
// Timers are not followed for ever on a machine where nothing runs and nothing starts.
constexpr Duration longest_stall = std::chrono::days{30};

}  // namespace

SlurmScheduler::SlurmScheduler(std::shared_ptr<const BoundSite> site)
    : site_(std::move(site)),
      controller_(*site_),
      main_timer_(site_->config.main, site_->phases.loop),
      backfill_timer_(site_->config.backfill, site_->phases.backfill),
      main_(*site_) {}

Admission SlurmScheduler::admit(RequestId request) const {
  const Verdict& verdict = site_->verdicts[index(request)];
  return {verdict.refusal, verdict.limit};
}

Instant SlurmScheduler::react(const Batch& batch, const State& state, Control& control) {
  reasons_.clear();
  const bool had_queue = !controller_.queue.empty();
  const std::uint64_t changes = controller_.changes();
  controller_.begin_instant(batch, state, control);
  const bool has_news = controller_.changes() != changes;

  const MainTimer::Pass pass = main_timer_.advance(state.now, has_news);
  if (pass != MainTimer::Pass::none && is_worth_a_pass() && main_.idle_until(controller_, pass) <= state.now) {
    main_.run(controller_, pass);
  }
  if (backfill_timer_.advance(state.now, had_queue, has_news) && is_worth_a_pass() &&
      backfill_.idle_until(controller_) <= state.now) {
    backfill_.run(controller_);
  }
  if (controller_.changes() != changes) {
    backfill_timer_.note_change();
    last_change_ = state.now;
  }
  return next_wake(state.now);
}

// Passes that cannot start a job are slept through: the timers keep their beat without them.
Instant SlurmScheduler::next_wake(Instant now) {
  Instant wake = never;
  if (site_->config.priority.increase_only && !controller_.queue.empty()) wake = controller_.priorities.next_tick();
  if (is_worth_a_pass()) {
    const auto once_due = [&](MainTimer::Pass pass, Instant due) {
      return due == never ? never : std::max(due, main_.idle_until(controller_, pass));
    };
    wake = std::min({wake, once_due(MainTimer::Pass::limited, main_timer_.next_pass()),
                     once_due(MainTimer::Pass::full, main_timer_.next_full_pass()),
                     backfill_timer_.next_cycle(backfill_.idle_until(controller_))});
    if (controller_.priorities.vary()) wake = std::min(wake, controller_.priorities.next_tick());
  }
  const bool has_stalled = controller_.outlook.nothing_runs() && wake > last_change_ + longest_stall;
  return has_stalled ? never : std::max(wake, now + 1ms);
}

const Reason& SlurmScheduler::why_waiting(Slot job, const State& state) const {
  if (const Reason* stuck = site_->verdicts[index(state[job].request)].stuck) return *stuck;
  if (reasons_.empty()) reasons_ = reasons_to_wait(controller_, state);
  return *reasons_[index(job)];
}

std::optional<Duration> SlurmScheduler::pause_after_node_failure(RequestId request) const {
  return site_->verdicts[index(request)].may_requeue ? std::optional(requeue_pause) : std::nullopt;
}

const Reason* SlurmScheduler::in_own_words(const Reason* reason) const {
  namespace engine = schedcast::reasons;
  constexpr std::array<std::pair<const Reason*, const Reason*>, 6> words{{
      {&engine::held, &reasons::held},
      {&engine::begin_time, &reasons::begin_time},
      {&engine::dependency, &reasons::dependency},
      {&engine::dependency_never_satisfied, &reasons::dependency_never_satisfied},
      {&engine::array_limit, &reasons::array_limit},
      {&engine::node_failure, &reasons::node_down},
  }};
  for (const auto& [theirs, own] : words) {
    if (theirs == reason) return own;
  }
  return reason;
}

}  // namespace schedcast::slurm

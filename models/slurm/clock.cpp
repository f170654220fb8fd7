#include "models/slurm/clock.hpp"

#include <algorithm>

namespace schedcast::slurm {

Phases find_phases(const Config& config, const Trace& trace, const Calendar& calendar) {
  Instant backfilled = never;
  for (const Record& record : trace.records) {
    if (record.started_by == StartedBy::backfill) backfilled = std::min(backfilled, record.start);
  }
  // The timers begin about a second after the start that the controller reports.
  Instant start = backfilled != never ? backfilled : trace.submissions.front().at;
  if (config.controller_start) {
    start = *config.controller_start + 1s;
    // Backfill's beat, where it is still the first one, tells that second.
    const Instant beat =
        backfilled == never ? never : next_on_grid(start - 1s, backfilled, config.backfill.interval.value_or(30s));
    if (beat <= start + 1s) start = beat;
  }
  start = whole_second(start);
  // The controller starts backfill first, and the other two a quarter of a second later. Where they lie in their second
  // is unknown. They are put late in it, since a job recorded in the second of a pass was mostly seen by that pass.
  const Instant beat = backfilled != never ? whole_second(backfilled) : start;
  return {.loop = start + 900ms, .priority = start + 890ms, .backfill = beat + 630ms, .calendar = calendar};
}

MainTimer::Pass MainTimer::advance(Instant now, bool has_news) {
  if (!settings_->interval) return Pass::none;
  const Duration interval = std::max<Duration>(*settings_->interval, 1s);
  if (next_full_ == never) next_full_ = next_on_grid(now, phase_, interval);
  if (next_pass() < now) {
    last_pass_ = next_pass();
    requested_at_ = never;
  }
  if (next_full_ < now) {
    next_full_ = next_on_grid(now, next_full_, interval);
    last_pass_ = next_full_ - interval;
  }
  if (has_news && requested_at_ == never)
    requested_at_ = next_on_grid(std::max(now, last_pass_ + settings_->batch_delay), phase_, 1s);
  // The loop has had its turn at this instant.
  if (requested_at_ == last_pass_) requested_at_ += 1s;
  if (next_pass() > now) return Pass::none;
  last_pass_ = now;
  requested_at_ = never;
  if (next_full_ > now) return Pass::limited;
  next_full_ += interval;
  return Pass::full;
}

bool BackfillTimer::advance(Instant now, bool had_queue, bool has_news) {
  if (!interval_) return false;
  if (due_ == never) due_ = next_on_grid(now, phase_, *interval_);
  if (due_ < now && (had_queue || has_news_)) {
    due_ = had_queue ? next_on_grid(now, due_, *interval_) : due_ + *interval_;
    has_news_ = false;
  }
  has_news_ = has_news_ || has_news;
  // With nothing to do, it has been looking every second.
  if (due_ < now) due_ = next_on_grid(now, due_, 1s);
  if (due_ > now || !(had_queue || has_news_)) return false;
  due_ += *interval_;
  has_news_ = false;
  return true;
}

}  // namespace schedcast::slurm

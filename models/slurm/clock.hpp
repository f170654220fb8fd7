#pragma once

#include <optional>

#include "models/slurm/config/config.hpp"
#include "sim/text/calendar.hpp"

namespace schedcast::slurm {

// Slurm keeps times in whole seconds.
[[nodiscard]] inline Instant whole_second(Instant at) { return std::chrono::floor<std::chrono::seconds>(at); }

// Plans give a job with no limit a year.
[[nodiscard]] inline Duration planned_length(Duration limit) {
  return limit == century ? std::chrono::days{365} : limit;
}

// The first of phase + k * period that is not before `from`.
[[nodiscard]] inline Instant next_on_grid(Instant from, Instant phase, Duration period) {
  const Duration past = (from - phase) % period;
  return from - past + (past > 0ms ? period : 0ms);
}

// One instant at which each of the controller's timers fired.
struct Phases {
  Instant loop;  // the one-second loop, which runs the main scheduler and checks time limits
  Instant priority;
  Instant backfill;
  Calendar calendar;  // for the midnight of PriorityUsageResetPeriod
};

// From when the controller started, if that is known, and from the jobs that the trace says backfill started.
[[nodiscard]] Phases find_phases(const Config& config, const Trace& trace, const Calendar& calendar);

// When the main scheduler runs. Passes that nobody waited for are counted off when it is next asked.
class MainTimer {
 public:
  enum class Pass : std::uint8_t { none, limited, full };

  MainTimer(const MainScheduler& settings, Instant phase) : settings_(&settings), phase_(phase) {}

  // Call at each instant, with whether a job arrived or ended or a node changed. Returns the pass that is due now.
  [[nodiscard]] Pass advance(Instant now, bool has_news);
  // Of any kind, and of the whole queue; `never` if the main scheduler is off.
  [[nodiscard]] Instant next_pass() const { return std::min(requested_at_, next_full_); }
  [[nodiscard]] Instant next_full_pass() const { return next_full_; }

 private:
  const MainScheduler* settings_;
  Instant phase_;
  Instant last_pass_ = Instant::min();
  Instant requested_at_ = never;
  Instant next_full_ = never;
};

// When backfill runs. It keeps its beat while there is work, and begins a new one after an idle spell.
class BackfillTimer {
 public:
  BackfillTimer(const Backfill& settings, Instant phase) : interval_(settings.interval), phase_(phase) {}

  // `had_queue` is about the time since the last call. Returns whether a cycle is due now.
  [[nodiscard]] bool advance(Instant now, bool had_queue, bool has_news);
  // Jobs that start give the next cycle a reason to run.
  void note_change() { has_news_ = true; }
  // The first cycle not before `from`, while there is a queue.
  [[nodiscard]] Instant next_cycle(Instant from) const {
    return interval_ && from != never ? next_on_grid(std::max(from, due_), due_, *interval_) : never;
  }

 private:
  std::optional<Duration> interval_;
  Instant phase_;
  Instant due_ = never;
  bool has_news_ = false;
};

}  // namespace schedcast::slurm

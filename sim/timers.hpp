#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <queue>
#include <vector>

#include "sim/ids.hpp"
#include "sim/time.hpp"

namespace schedcast {

// At most one timer for each live job. Timers of one instant fire in the order in which they were set.
class Timers {
 public:
  // Replaces the job's timer; `never` only clears it.
  void set(Slot job, Instant at) {
    if (index(job) >= current_.size()) current_.resize(index(job) + 1);
    current_[index(job)] = ++sequence_;
    if (at != never) heap_.push({at, sequence_, job});
  }

  [[nodiscard]] Instant next() {
    while (!heap_.empty() && heap_.top().sequence != current_[index(heap_.top().job)]) heap_.pop();
    return heap_.empty() ? never : heap_.top().at;
  }

  [[nodiscard]] std::optional<Slot> pop_due(Instant now) {
    if (next() > now) return std::nullopt;
    const Slot job = heap_.top().job;
    heap_.pop();
    return job;
  }

 private:
  struct Timer {
    Instant at;
    std::uint64_t sequence;
    Slot job;

    bool operator>(const Timer& other) const { return at != other.at ? at > other.at : sequence > other.sequence; }
  };

  std::priority_queue<Timer, std::vector<Timer>, std::greater<>> heap_;
  std::vector<std::uint64_t> current_;
  std::uint64_t sequence_ = 0;
};

}  // namespace schedcast

#pragma once

#include <algorithm>
#include <vector>

#include "sim/resources.hpp"
#include "sim/time.hpp"

namespace schedcast::textbook {

// What a plan leaves free on one node, over time.
class Profile {
 public:
  explicit Profile(const Resources& capacity) : steps_{{Instant::min(), capacity}, {Instant::max(), {}}} {}

  void forget_before(Instant now);
  void take(Instant from, Instant to, const Resources& amount) { add(from, to, Resources{} - amount); }
  void add(Instant from, Instant to, const Resources& amount);

  // What is free all the time, or else nothing if `fits` ever fails.
  template <class Fits>
  [[nodiscard]] Resources free_throughout(Instant from, Instant to, Fits fits) const {
    const Step* step = &steps_[step_at(from)];
    Resources free = step->free;
    for (; step->from < to; ++step) {
      if (!fits(step->free)) return {};
      free &= step->free;
    }
    return free;
  }

  // The first time in [from, before) at which `fits` holds for `length`, or at least until `enough_at`; else `never`.
  template <class Fits>
  [[nodiscard]] Instant earliest(Fits fits, Instant from, Instant before, Duration length,
                                 Instant enough_at = never) const {
    for (const Step* step = &steps_[step_at(from)];; ++step) {
      while (step->from < before && !fits(step->free)) ++step;
      const Instant start = std::max(step->from, from);
      if (start >= before) return never;
      const Instant end = std::min(start + length, enough_at);
      do {
        if ((++step)->from >= end) return start;
      } while (fits(step->free));
    }
  }

  // When the node next changes after `time`, if it does.
  [[nodiscard]] Instant next_change(Instant time) const { return std::min(steps_[step_at(time) + 1].from, never); }

 private:
  struct Step {
    Instant from;
    Resources free;
  };

  [[nodiscard]] std::size_t step_at(Instant time) const {
    // Most searches start from now, which the first step holds.
    if (steps_[1].from > time) return 0;
    return std::ranges::upper_bound(steps_, time, {}, &Step::from) - steps_.begin() - 1;
  }
  std::size_t split(Instant time);
  void merge_with_previous(std::size_t step);

  std::vector<Step> steps_;  // the last is a sentinel
};

}  // namespace schedcast::textbook

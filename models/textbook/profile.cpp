#include "models/textbook/profile.hpp"

namespace schedcast::textbook {

void Profile::forget_before(Instant now) {
  steps_.erase(steps_.begin(), steps_.begin() + static_cast<std::ptrdiff_t>(step_at(now)));
}

void Profile::add(Instant from, Instant to, const Resources& amount) {
  if (from >= to) return;
  const std::size_t first = split(from);
  const std::size_t last = split(to);
  for (std::size_t step = first; step < last; ++step) steps_[step].free += amount;
  merge_with_previous(last);
  merge_with_previous(first);
}

std::size_t Profile::split(Instant time) {
  const std::size_t step = step_at(time);
  if (steps_[step].from == time) return step;
  steps_.insert(steps_.begin() + static_cast<std::ptrdiff_t>(step) + 1, Step{time, steps_[step].free});
  return step + 1;
}

void Profile::merge_with_previous(std::size_t step) {
  if (step > 0 && steps_[step].free == steps_[step - 1].free) {
    steps_.erase(steps_.begin() + static_cast<std::ptrdiff_t>(step));
  }
}

}  // namespace schedcast::textbook

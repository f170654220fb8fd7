#include "models/common/planned_ends.hpp"

namespace schedcast {

void PlannedEnds::sweep() {
  const auto gone = [&](const Entry& entry) { return !is_live(entry); };
  in_order_ -= std::ranges::count_if(entries_.begin(), entries_.begin() + static_cast<std::ptrdiff_t>(in_order_), gone);
  std::erase_if(entries_, gone);
  removed_ = 0;
}

const std::vector<PlannedEnds::Entry>& PlannedEnds::sorted() {
  if (in_order_ == entries_.size()) return entries_;
  fresh_.assign(entries_.begin() + static_cast<std::ptrdiff_t>(in_order_), entries_.end());
  if (fresh_.size() > 1) std::ranges::stable_sort(fresh_, {}, &Entry::at);
  // Merged from the back, where new jobs mostly belong.
  auto old_end = entries_.begin() + static_cast<std::ptrdiff_t>(in_order_);
  auto gap_end = entries_.end();
  for (; !fresh_.empty(); fresh_.pop_back()) {
    const auto later = std::ranges::upper_bound(entries_.begin(), old_end, fresh_.back().at, {}, &Entry::at);
    gap_end = std::move_backward(later, old_end, gap_end);
    *--gap_end = fresh_.back();
    old_end = later;
  }
  in_order_ = entries_.size();
  return entries_;
}

}  // namespace schedcast

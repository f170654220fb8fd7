#pragma once

#include <algorithm>
#include <vector>

#include "sim/ids.hpp"
#include "sim/time.hpp"

namespace schedcast {

// Running jobs in the order in which their limits end; equal ones as they were added. Changes are only noted until
// someone looks, since most jobs come and go while nobody is planning.
class PlannedEnds {
 public:
  struct Entry {
    Instant at;
    Slot job;
    std::uint32_t stamp;
  };

  void add(Slot job, Instant at) {
    if (index(job) >= stamps_.size()) stamps_.resize(index(job) + 1);
    entries_.push_back({at, job, ++stamps_[index(job)]});
  }
  void remove(Slot job) {
    ++stamps_[index(job)];
    if (++removed_ > entries_.size() / 2) sweep();
  }

  // Calls `visit` on each entry in order, until it returns true.
  template <class Visit>
  void until(Visit visit) {
    for (const Entry& entry : sorted()) {
      if (is_live(entry) && visit(entry)) return;
    }
  }

  // May hold entries that are no longer live.
  [[nodiscard]] const std::vector<Entry>& sorted();
  [[nodiscard]] bool is_live(const Entry& entry) const { return entry.stamp == stamps_[index(entry.job)]; }

 private:
  void sweep();

  std::vector<Entry> entries_;
  std::vector<Entry> fresh_;
  std::vector<std::uint32_t> stamps_;
  std::size_t in_order_ = 0;
  std::size_t removed_ = 0;
};

}  // namespace schedcast

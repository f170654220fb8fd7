#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <deque>
#include <vector>

#include "models/textbook/demand.hpp"

namespace schedcast::textbook {

// A first-come queue in which jobs of one demand stand in one line, and only each line's first job is in view. When
// that job cannot start neither can the rest, so a pass costs the number of distinct demands and not of jobs.
class WaitingLines {
 public:
  struct Line {
    std::uint64_t rank;  // of its first job, in order of arrival
    MilliCpus cpus;
    Duration limit;
    const Shape* shape;
    Slot first;
    std::uint32_t key;
  };
  using Position = std::deque<Line>::iterator;

  // Unless `grouped`, each job has a line of its own.
  explicit WaitingLines(bool grouped) : grouped_(grouped) {}

  [[nodiscard]] bool empty() const { return lines_.empty(); }
  [[nodiscard]] Position begin() { return lines_.begin(); }
  [[nodiscard]] Position end() { return lines_.end(); }
  [[nodiscard]] std::uint64_t next_rank() const { return next_rank_; }
  // The first line of at least this rank.
  [[nodiscard]] Position from(std::uint64_t rank);

  void push(Slot job, const Demand& demand);
  // Removes the line's first job, and returns the next line in order.
  Position pop(const Position& line);
  void erase(Slot job);

 private:
  static constexpr Slot nobody{~0U};
  struct Member {
    std::uint64_t rank;
    Slot before;
    Slot behind;
    std::uint32_t key;
  };

  bool grouped_;
  std::deque<Line> lines_;
  std::vector<Member> members_;  // by slot
  absl::flat_hash_map<std::uint32_t, Slot> last_of_line_;
  std::uint64_t next_rank_ = 0;
};

}  // namespace schedcast::textbook

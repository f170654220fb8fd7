#pragma once

#include <cstddef>
#include <vector>

#include "sim/node_set.hpp"
#include "sim/time.hpp"

namespace schedcast::slurm {

// Backfill's table of time slots, each with the whole nodes that are promised to waiting jobs during it.
class Plan {
 public:
  void reset(Instant now, std::size_t words);

  // Removes from `nodes` those promised at any time from `from` to `to`, both included.
  void exclude(NodeSet& nodes, Instant from, Instant to) const;
  // The first time after `from` at which one of the nodes comes free. Slurm looks no further than the end of the
  // first slot after `to`, so a job behind a long and varied plan gets `never`, and no place in it.
  [[nodiscard]] Instant next_release(const NodeSet& nodes, Instant from, Instant to) const;
  [[nodiscard]] bool collides(const NodeSet& nodes, Instant from, Instant to) const;
  void reserve(const NodeSet& nodes, Instant from, Instant to);

  // Slots that were ever made. Equal neighbours are joined, but their records are not used again.
  [[nodiscard]] std::size_t records() const { return words_.size() / width_; }
  // The first slot that begins after that time, or `never`.
  [[nodiscard]] Instant next_slot(Instant after) const;

 private:
  [[nodiscard]] std::size_t slots() const { return begins_.size(); }
  [[nodiscard]] std::size_t slot_at(Instant time) const;
  std::size_t split(Instant time);
  [[nodiscard]] const NodeSet::Word* promised(std::size_t slot) const { return &words_[rows_[slot]]; }

  std::vector<Instant> begins_;
  std::vector<std::size_t> rows_;  // where each slot's nodes are in `words_`
  std::vector<NodeSet::Word> words_;
  std::size_t width_ = 0;
};

}  // namespace schedcast::slurm

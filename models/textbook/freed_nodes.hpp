#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "sim/ids.hpp"
#include "sim/time.hpp"

namespace schedcast::textbook {

// Nodes in the order in which something last came free on them, so that a search visits only those that changed.
class FreedNodes {
 public:
  struct Stretch {
    Instant from = never;
    Instant to = Instant::min();

    [[nodiscard]] Stretch with(Stretch other) const { return {std::min(from, other.from), std::max(to, other.to)}; }
  };

  explicit FreedNodes(std::size_t nodes) : entries_(nodes + 1) {
    for (std::size_t i = 0; i <= nodes; ++i) entries_[i] = {.older = i, .newer = i};
  }

  // `clock` must be above 0, and must not go back.
  void touch(NodeId node, std::uint64_t clock, Stretch freed) {
    Entry& entry = entries_[index(node)];
    entries_[entry.older].newer = entry.newer;
    entries_[entry.newer].older = entry.older;
    const Stretch before = entry.round == round_ ? entry.before : entry.round + 1 == round_ ? entry.latest : Stretch{};
    const Stretch latest = entry.round == round_ ? entry.latest.with(freed) : freed;
    entry = {clock, entries_.back().older, entries_.size() - 1, round_, latest, before};
    entries_[entry.older].newer = entries_.back().older = index(node);
  }

  // Forgets the stretches of time that came free before the round which now ends.
  void next_round() { ++round_; }

  // Visits the nodes touched after `clock`, latest first, until `visit` returns true. Each comes with a stretch that
  // covers what came free on it in this round and the one before.
  template <class Visit>
  void since(std::uint64_t clock, Visit visit) const {
    for (std::size_t i = entries_.back().older; entries_[i].clock > clock; i = entries_[i].older) {
      if (visit(to_id<NodeId>(i),
                entries_[i].round == round_ ? entries_[i].latest.with(entries_[i].before) : entries_[i].latest))
        return;
    }
  }

 private:
  struct Entry {
    std::uint64_t clock = 0;
    std::size_t older = 0;
    std::size_t newer = 0;
    std::uint64_t round = 0;
    Stretch latest;  // in that round
    Stretch before;  // in the one before it
  };

  std::vector<Entry> entries_;  // a ring, which the last entry closes
  std::uint64_t round_ = 0;
};

}  // namespace schedcast::textbook

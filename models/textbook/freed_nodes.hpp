#pragma once

#include <cstdint>
#include <vector>

#include "sim/ids.hpp"

namespace schedcast::textbook {

// Nodes in the order in which something last came free on them, so that a search visits only those that changed.
class FreedNodes {
 public:
  explicit FreedNodes(std::size_t nodes) : entries_(nodes + 1) {
    for (std::size_t i = 0; i <= nodes; ++i) entries_[i] = {.older = i, .newer = i};
  }

  // `clock` must be above 0, and must not go back.
  void touch(NodeId node, std::uint64_t clock) {
    Entry& entry = entries_[index(node)];
    entries_[entry.older].newer = entry.newer;
    entries_[entry.newer].older = entry.older;
    entry = {clock, entries_.back().older, entries_.size() - 1};
    entries_[entry.older].newer = entries_.back().older = index(node);
  }

  // Visits the nodes touched after `clock`, latest first, until `visit` returns true.
  template <class Visit>
  void since(std::uint64_t clock, Visit visit) const {
    for (std::size_t i = entries_.back().older; entries_[i].clock > clock; i = entries_[i].older) {
      if (visit(to_id<NodeId>(i))) return;
    }
  }

 private:
  struct Entry {
    std::uint64_t clock = 0;
    std::size_t older = 0;
    std::size_t newer = 0;
  };

  std::vector<Entry> entries_;  // a ring, which the last entry closes
};

}  // namespace schedcast::textbook

#include "models/slurm/plan.hpp"

#include <algorithm>

namespace schedcast::slurm {

void Plan::reset(Instant now, std::size_t words) {
  width_ = words;
  begins_.assign(1, now);
  rows_.assign(1, 0);
  words_.assign(words, 0);
}

std::size_t Plan::slot_at(Instant time) const {
  return std::upper_bound(begins_.begin() + 1, begins_.end(), time) - begins_.begin() - 1;
}

Instant Plan::next_slot(Instant after) const {
  const std::size_t next = slot_at(after) + 1;
  return next < slots() ? begins_[next] : never;
}

void Plan::exclude(NodeSet& nodes, Instant from, Instant to) const {
  const std::span<NodeSet::Word> words = nodes.words();
  for (std::size_t slot = slot_at(from); slot < slots() && begins_[slot] <= to; ++slot) {
    const NodeSet::Word* const taken = promised(slot);
    for (std::size_t i = 0; i < words.size(); ++i) words[i] &= ~taken[i];
  }
}

Instant Plan::next_release(const NodeSet& nodes, Instant from, Instant to) const {
  for (std::size_t slot = slot_at(from); slot + 1 < slots(); ++slot) {
    for (std::size_t i = 0; i < width_; ++i) {
      if ((nodes.words()[i] & promised(slot)[i] & ~promised(slot + 1)[i]) != 0) return begins_[slot + 1];
    }
    if (begins_[slot] > to) break;
  }
  return never;
}

bool Plan::collides(const NodeSet& nodes, Instant from, Instant to) const {
  for (std::size_t slot = slot_at(from); slot < slots() && begins_[slot] < to; ++slot) {
    for (std::size_t i = 0; i < width_; ++i) {
      if ((nodes.words()[i] & promised(slot)[i]) != 0) return true;
    }
  }
  return false;
}

void Plan::reserve(const NodeSet& nodes, Instant from, Instant to) {
  const std::size_t first = split(from);
  const std::size_t end = split(to);
  for (std::size_t slot = first; slot < end; ++slot) {
    for (std::size_t i = 0; i < width_; ++i) words_[rows_[slot] + i] |= nodes.words()[i];
  }
  for (std::size_t slot = end; slot > 0 && slot >= first; --slot) {
    if (!std::equal(promised(slot), promised(slot) + width_, promised(slot - 1))) continue;
    begins_.erase(begins_.begin() + static_cast<std::ptrdiff_t>(slot));
    rows_.erase(rows_.begin() + static_cast<std::ptrdiff_t>(slot));
  }
}

// Returns the slot that begins at that time; the first one for a time that is past.
std::size_t Plan::split(Instant time) {
  const std::size_t slot = slot_at(time);
  if (begins_[slot] >= time) return slot;
  const std::size_t row = words_.size();
  words_.resize(row + width_);
  std::copy_n(promised(slot), width_, &words_[row]);
  begins_.insert(begins_.begin() + static_cast<std::ptrdiff_t>(slot) + 1, time);
  rows_.insert(rows_.begin() + static_cast<std::ptrdiff_t>(slot) + 1, row);
  return slot + 1;
}

}  // namespace schedcast::slurm

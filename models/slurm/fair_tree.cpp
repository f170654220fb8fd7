// Fair Tree: each family is sorted by shares over usage, and users are ranked in a depth-first walk.
#include <algorithm>
#include <limits>
#include <tuple>

#include "models/slurm/fair_share.hpp"

namespace schedcast::slurm {

// Slurm's Level FS, but for a factor that is the same throughout a family.
double FairShare::level_of(std::uint32_t member) const {
  const ShareTree::Member& self = tree_->members[member];
  if (self.shares == 0 && !self.uses_parent) return 0;
  return self.uses_parent || usage_[member] == 0 ? std::numeric_limits<double>::infinity()
                                                 : self.shares / usage_[member];
}

bool FairShare::precedes(std::uint32_t a, std::uint32_t b) const {
  if (levels_[a] != levels_[b]) return levels_[a] > levels_[b];
  return std::tuple{!tree_->members[a].is_user, a} < std::tuple{!tree_->members[b].is_user, b};
}

void FairShare::update_order() {
  bool changed = all_changed_ || !shortcuts_;
  if (changed) {
    for (const std::uint32_t member : order_) levels_[member] = level_of(member);
    for (const ShareTree::Member& parent : tree_->members) {
      const auto family = order_.begin() + parent.first_child;
      std::sort(family, family + parent.child_count, [&](std::uint32_t a, std::uint32_t b) { return precedes(a, b); });
    }
    for (std::uint32_t place = 0; place < order_.size(); ++place) places_[order_[place]] = place;
  } else {
    // Decay keeps every family's order, so only those that were charged can move, and only backwards.
    for (const std::uint32_t member : charged_) changed = move_back(member) || changed;
  }
  for (const std::uint32_t member : charged_) is_charged_[member] = 0;
  charged_.clear();
  all_changed_ = false;
  if (changed) rank_users();
}

// Returns whether the order or a tie changed.
bool FairShare::move_back(std::uint32_t member) {
  const ShareTree::Member& parent = tree_->members[tree_->members[member].parent];
  const std::uint32_t last = parent.first_child + parent.child_count - 1;
  std::uint32_t& place = places_[member];
  const auto is_tied = [&] {
    return (place > parent.first_child && levels_[order_[place - 1]] == levels_[member]) ||
           (place < last && levels_[order_[place + 1]] == levels_[member]);
  };
  bool changed = is_tied();
  levels_[member] = level_of(member);
  for (; place < last && precedes(order_[place + 1], member); ++place) {
    order_[place] = order_[place + 1];
    places_[order_[place]] = place;
    changed = true;
  }
  order_[place] = member;
  return changed || is_tied();
}

// Tied users share a rank. Tied accounts do not merge their children as the manual has it: the later one's first user
// repeats the last rank given.
void FairShare::rank_users() {
  const auto enter = [&](const ShareTree::Member& account) {
    path_.push_back({account.first_child, account.first_child, account.first_child + account.child_count});
  };
  const auto users = static_cast<double>(tree_->users);
  double unranked = users;
  double factor = 1;
  bool tied = false;
  for (enter(tree_->members.front()); !path_.empty();) {
    Cursor& family = path_.back();
    if (family.next == family.end) {
      path_.pop_back();
      continue;
    }
    const std::uint32_t place = family.next++;
    const std::uint32_t member = order_[place];
    if (place > family.first) tied = levels_[member] == levels_[order_[place - 1]];
    if (!tree_->members[member].is_user) {
      enter(tree_->members[member]);
      continue;
    }
    if (!tied) factor = unranked / users;
    factors_[member] = factor;
    --unranked;
  }
}

}  // namespace schedcast::slurm

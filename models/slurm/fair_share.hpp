#pragma once

#include <cstdint>
#include <vector>

#include "models/slurm/share_tree.hpp"

namespace schedcast::slurm {

// Decayed usage, and the fair-share factors that follow from it. Factors are worked out when they are first read.
class FairShare {
 public:
  // Both must outlive it.
  FairShare(const ShareTree& tree, const Priority& settings, bool shortcuts);

  // Adds to the association and to its ancestors.
  void charge(std::uint32_t association, double amount);
  // Multiplies all usage, in O(1).
  void decay(double factor);

  [[nodiscard]] double usage(std::uint32_t association) const { return usage_[association] * scale_; }
  // From 0 to 1, for a user's association.
  [[nodiscard]] double factor(std::uint32_t association);

 private:
  [[nodiscard]] double level_of(std::uint32_t member) const;
  [[nodiscard]] bool precedes(std::uint32_t a, std::uint32_t b) const;
  void update_order();
  [[nodiscard]] bool move_back(std::uint32_t member);
  void rank_users();

  [[nodiscard]] double effective_usage(std::uint32_t member) const;
  [[nodiscard]] double depth_oblivious_usage(std::uint32_t member, double own, double parents) const;

  const ShareTree* tree_;
  const Priority* settings_;
  bool shortcuts_;
  // Real usage is this times `scale_`.
  std::vector<double> usage_;
  double scale_ = 1;

  // Fair Tree.
  std::vector<double> levels_;
  std::vector<std::uint32_t> order_;   // the tree's `children`, each family sorted
  std::vector<std::uint32_t> places_;  // by member, in `order_`
  std::vector<double> factors_;
  std::vector<std::uint32_t> charged_;
  std::vector<std::uint8_t> is_charged_;
  bool all_changed_ = true;
  struct Cursor {
    std::uint32_t first;
    std::uint32_t next;
    std::uint32_t end;
  };
  std::vector<Cursor> path_;
};

}  // namespace schedcast::slurm

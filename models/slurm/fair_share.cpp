#include "models/slurm/fair_share.hpp"

#include <cmath>
#include <utility>

namespace schedcast::slurm {

FairShare::FairShare(const ShareTree& tree, const Priority& settings, bool shortcuts)
    : tree_(&tree),
      settings_(&settings),
      shortcuts_(shortcuts),
      usage_(tree.members.size()),
      levels_(tree.members.size()),
      order_(tree.children),
      places_(tree.members.size()),
      factors_(tree.members.size()),
      is_charged_(tree.members.size()) {}

void FairShare::charge(std::uint32_t association, double amount) {
  const double scaled = amount / scale_;
  for (std::uint32_t member = association; member != 0; member = tree_->members[member].parent) {
    usage_[member] += scaled;
    if (std::exchange(is_charged_[member], 1) == 0) charged_.push_back(member);
  }
  usage_[0] += scaled;
}

void FairShare::decay(double factor) {
  constexpr double smallest_scale = 1e-100;
  scale_ *= factor;
  if (scale_ >= smallest_scale) return;
  for (double& usage : usage_) usage *= scale_;
  scale_ = 1;
  all_changed_ = true;
}

double FairShare::factor(std::uint32_t association) {
  if (settings_->fair_share == FairShareKind::fair_tree) {
    if (all_changed_ || !charged_.empty()) update_order();
    return factors_[association];
  }
  const double entitlement = tree_->members[association].entitlement;
  return entitlement > 0 ? std::exp2(-effective_usage(association) / entitlement / settings_->dampening) : 0;
}

double FairShare::effective_usage(std::uint32_t member) const {
  if (usage_[0] == 0) return 0;
  const ShareTree::Member& self = tree_->members[member];
  const double own = usage_[member] / usage_[0];
  if (self.parent == 0) return self.uses_parent ? 1 : own;
  const double parents = effective_usage(self.parent);
  if (self.uses_parent) return parents;
  if (settings_->fair_share == FairShareKind::depth_oblivious) return depth_oblivious_usage(member, own, parents);
  return own + (parents - own) * self.fraction;
}

double FairShare::depth_oblivious_usage(std::uint32_t member, double own, double parents) const {
  const ShareTree::Member& self = tree_->members[member];
  const ShareTree::Member& parent = tree_->members[self.parent];
  if (own == 0 || parents == 0 || self.entitlement == 0) return own;
  double family = 0;
  for (std::uint32_t place = parent.first_child; place < parent.first_child + parent.child_count; ++place) {
    if (!tree_->members[order_[place]].uses_parent) family += usage_[order_[place]] / usage_[0];
  }
  const double above = parents / parent.entitlement;
  const double local = own / self.entitlement / (family / parent.entitlement);
  const double pull = std::log(above) * std::log(local) >= 0 ? 1 : 1 / (1 + std::pow(5 * std::log(above), 2));
  return self.entitlement * above * std::pow(local, pull);
}

}  // namespace schedcast::slurm

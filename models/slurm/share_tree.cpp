#include "models/slurm/share_tree.hpp"

#include <algorithm>

namespace schedcast::slurm {

ShareTree::ShareTree(const std::vector<Association>& associations) : members(associations.size()) {
  std::vector<double> children_shares(members.size());
  for (std::uint32_t i = 1; i < members.size(); ++i) {
    const Association& association = associations[i];
    const Member& above = members[association.parent];
    members[i] = {.parent = above.uses_parent ? above.parent : static_cast<std::uint32_t>(association.parent),
                  .is_user = !association.user.empty(),
                  .uses_parent = !association.shares,
                  .shares = static_cast<double>(association.shares.value_or(0))};
    users += members[i].is_user ? 1 : 0;
    children_shares[members[i].parent] += members[i].shares;
    if (members[i].is_user || !members[i].uses_parent) children.push_back(i);
  }
  std::ranges::stable_sort(children, {}, [&](std::uint32_t child) { return members[child].parent; });
  for (std::uint32_t place = 0; place < children.size(); ++place) {
    Member& parent = members[members[children[place]].parent];
    if (parent.child_count++ == 0) parent.first_child = place;
  }
  for (std::uint32_t i = 1; i < members.size(); ++i) {
    Member& member = members[i];
    if (!member.uses_parent) member.fraction = member.shares > 0 ? member.shares / children_shares[member.parent] : 0;
    member.entitlement = member.fraction * members[member.parent].entitlement;
  }
}

}  // namespace schedcast::slurm

#pragma once

#include <cstdint>
#include <vector>

#include "models/slurm/config/config.hpp"

namespace schedcast::slurm {

// The associations as fair share sees them: the children of a fairshare=parent account hang from the nearest ancestor
// with shares of its own. Members have the indexes of their associations.
struct ShareTree {
  struct Member {
    std::uint32_t parent = 0;
    std::uint32_t first_child = 0;  // in `children`
    std::uint32_t child_count = 0;
    bool is_user = false;
    bool uses_parent = false;
    double shares = 0;
    double fraction = 1;     // of its siblings' shares
    double entitlement = 1;  // of the whole cluster
  };

  explicit ShareTree(const std::vector<Association>& associations);

  std::vector<Member> members;
  std::vector<std::uint32_t> children;
  std::uint32_t users = 0;
};

}  // namespace schedcast::slurm

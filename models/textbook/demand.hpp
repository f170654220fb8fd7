#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "models/common/node_filter.hpp"
#include "sim/job.hpp"
#include "sim/reason.hpp"
#include "sim/request.hpp"

namespace schedcast::textbook {

struct Amount {
  MilliCpus cpus = 0;
  std::int64_t memory_mib = 0;
  std::int64_t gpus = 0;
};

// A request's resources, bound to a cluster: equal parts, each of which must fit on one node.
struct Shape {
  Amount total;
  Amount part;  // the largest, where the total does not divide evenly
  std::int64_t parts = 1;
  std::int64_t parts_per_node = 1;
  MilliCpus cpu_step = 1;  // whole CPUs stay whole where there are enough to go round
  const NodeSet* nodes = nullptr;
  const GpuKinds* gpu_kinds = nullptr;
  const Reason* refusal = nullptr;

  void divide(std::int64_t count, std::int64_t per_node);

  // The rule of what fits where.
  [[nodiscard]] bool part_fits(NodeId node, const Resources& free) const {
    return cpus_in(free) >= part.cpus && free.memory_mib >= part.memory_mib &&
           (part.gpus == 0 || count_gpus(free, (*gpu_kinds)[index(node)]) >= part.gpus);
  }
  // How many parts the node can take.
  [[nodiscard]] std::int64_t room(NodeId node, const Resources& free) const {
    if (!part_fits(node, free)) return 0;
    return parts_per_node == 1 ? 1 : room_for_several(node, free);
  }
  // Parts `first` to `first + count`, out of `free`. The shares of all parts add up to the total exactly.
  [[nodiscard]] Share share(NodeId node, const Resources& free, std::int64_t first, std::int64_t count) const;
  // What must stay free for the node to have room for `count` parts; more than their share, if parts are uneven.
  [[nodiscard]] Share claim(NodeId node, const Resources& free, std::int64_t count) const;

 private:
  [[nodiscard]] std::int64_t room_for_several(NodeId node, const Resources& free) const;
  [[nodiscard]] Share share_of(const Amount& amount, NodeId node, const Resources& free) const;
  [[nodiscard]] MilliCpus cpus_in(const Resources& free) const {
    return total.gpus > 0 ? free.cpus : std::min(free.cpus, free.cpus_without_gpu);
  }
};

// Puts a shape on the first node that holds all of it, or else spreads it over the first nodes with room.
// `free_on(node)` gives what may be used there. Returns whether it fits.
template <class FreeOn>
bool place(const Shape& shape, const NodeSet& among, FreeOn free_on, std::vector<Share>& shares) {
  shares.clear();
  std::int64_t placed = 0;
  shape.nodes->any_shared_with(among, [&](NodeId node) {
    const Resources& free = free_on(node);
    const std::int64_t room = shape.room(node, free);
    if (room == shape.parts) {
      shares.clear();
      placed = 0;
    }
    if (const std::int64_t count = std::min(room, shape.parts - placed); count > 0) {
      shares.push_back(shape.share(node, free, placed, count));
      placed += count;
    }
    return placed == shape.parts && (shares.size() == 1 || shape.parts_per_node == 1);
  });
  return placed == shape.parts;
}

// Jobs with equal demands fare alike, whoever asked.
struct Demand {
  const Shape* shape = nullptr;
  Duration limit = century;
  std::uint32_t id = 0;
};

}  // namespace schedcast::textbook

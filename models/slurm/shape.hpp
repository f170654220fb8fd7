#pragma once

#include <cstdint>

#include "models/slurm/config/config.hpp"
#include "models/slurm/need.hpp"
#include "sim/node_set.hpp"
#include "sim/request.hpp"
#include "workloads/options.hpp"

namespace schedcast::slurm {

enum class Strategy : std::uint8_t { best_fit, least_loaded, from_the_end, spread };

// A request's resources after a partition's defaults: all that the selector is told.
struct Shape {
  Need need;
  std::int64_t units = 1;
  int min_nodes = 1;
  int wanted_nodes = 1;  // the top of a range such as -N 2-4
  int max_nodes = unbounded;
  Strategy strategy = Strategy::best_fit;
  // Its recorded memory equals a default that the policy changes, and was taken to be that default.
  bool follows_new_default = false;
  const NodeSet* nodes = nullptr;
  const NodeSet* required = nullptr;

  auto operator<=>(const Shape&) const = default;

  // Before any rounding.
  [[nodiscard]] std::int64_t cpus() const {
    return std::max<std::int64_t>(units * need.cpus_per_unit, std::int64_t{min_nodes} * need.min_cpus);
  }
  [[nodiscard]] std::int64_t gpus() const {
    return units * need.gpus_per_unit + std::int64_t{min_nodes} * need.gpus_per_node;
  }
  [[nodiscard]] std::int64_t memory_mib() const {
    return min_nodes * need.memory_per_node + cpus() * need.memory_per_cpu + units * need.memory_per_unit;
  }
};

// The value of a numeric option, or `otherwise`. Throws ValueError.
[[nodiscard]] std::int64_t number_option(const Options& options, std::string_view name, std::int64_t otherwise = 0);

// Everything but the nodes and GPU kinds. An option wins where there is one, and the request's totals give the rest.
[[nodiscard]] Shape make_shape(const Request& request, const Options& options, const Config& config,
                               const Partition& partition);

// Whether the shape asks for more than MaxMemPerNode.
[[nodiscard]] bool exceeds_max_memory(const Shape& shape, const Config& config, const Partition& partition);

}  // namespace schedcast::slurm

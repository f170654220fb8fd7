#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "models/slurm/shape.hpp"

namespace schedcast::slurm {

// How cons_tres and linear pick among the nodes that fit. It holds only buffers.
class NodeChooser {
 public:
  // Offers come in node order. On success `chosen` holds those that were taken.
  bool choose(const Shape& shape, std::span<const NodeFacts> nodes, std::vector<Offer>& offers);
  [[nodiscard]] const std::vector<Offer>& chosen() const { return chosen_; }

  // The job's units, dealt out over the chosen nodes, in node order.
  [[nodiscard]] const std::vector<Offer>& deal(const Shape& shape, std::span<const NodeFacts> nodes);

 private:
  // Offers of consecutive nodes and equal weight.
  struct Stretch {
    std::uint32_t first;
    std::uint32_t count;
    std::int64_t units;
    std::int64_t cpus;
    std::int64_t weight;
  };

  bool attempt(const Shape& shape, std::span<const NodeFacts> nodes, std::span<const Offer> offers);
  void take_best_stretches(const Shape& shape, std::span<const NodeFacts> nodes, std::span<const Offer> offers);
  void take_from(const Shape& shape, std::span<const Offer> stretch);
  void take_in_order(const Shape& shape, std::span<const NodeFacts> nodes, std::span<const Offer> offers);
  void take(const Offer& offer);
  [[nodiscard]] int nodes_taken() const { return static_cast<int>(chosen_.size()); }
  [[nodiscard]] bool wants_more(const Shape& shape) const {
    return (units_taken_ < shape.units || nodes_taken() < shape.wanted_nodes) && nodes_taken() < shape.max_nodes;
  }

  std::vector<Offer> chosen_;
  std::int64_t units_taken_ = 0;
  std::vector<Stretch> stretches_;
  std::vector<Offer> ranked_;
};

}  // namespace schedcast::slurm

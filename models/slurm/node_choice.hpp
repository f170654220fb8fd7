#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "models/slurm/shape.hpp"

namespace schedcast::slurm {

// Consecutive nodes of one weight that each make the same offer. Wide jobs cost rows, and not nodes.
struct Row {
  Offer offer;  // of the first node
  int count = 1;

  [[nodiscard]] NodeId node(int offset) const { return to_id<NodeId>(index(offer.node) + offset); }
};

// How cons_tres and linear pick among the nodes that fit. It holds only buffers.
class NodeChooser {
 public:
  // Rows come in node order, and are used up. On success `chosen` holds the nodes that were taken.
  bool choose(const Shape& shape, std::span<const NodeFacts> nodes, std::vector<Row>& rows);
  [[nodiscard]] const std::vector<Row>& chosen() const { return chosen_; }

  // The job's units, dealt out over the chosen nodes, in node order.
  [[nodiscard]] const std::vector<Offer>& deal(const Shape& shape, std::span<const NodeFacts> nodes);

 private:
  // Rows that follow one another without a gap, and have one weight.
  struct Stretch {
    std::int64_t weight;
    std::int64_t units;
    std::int64_t cpus;
    int nodes;
    std::uint32_t first_row;
    std::uint32_t rows;
  };

  void split_into_nodes(std::vector<Row>& rows);
  bool attempt(const Shape& shape, std::span<const NodeFacts> nodes, std::span<const Row> rows);
  void find_stretches(const Shape& shape, std::span<const NodeFacts> nodes, std::span<const Row> rows);
  void take_best_stretches(const Shape& shape, std::span<const Row> rows);
  void take_from(const Shape& shape, std::span<const Row> stretch);
  void take_in_order(const Shape& shape, std::span<const NodeFacts> nodes, std::span<const Row> rows);
  void take(const Offer& offer, int count);
  [[nodiscard]] bool wants_more(const Shape& shape) const {
    return (units_taken_ < shape.units || nodes_taken_ < shape.wanted_nodes) && nodes_taken_ < shape.max_nodes;
  }

  std::vector<Row> chosen_;
  std::int64_t units_taken_ = 0;
  int nodes_taken_ = 0;
  std::vector<Stretch> stretches_;
  std::vector<Row> scratch_;
  std::vector<Offer> dealt_;
};

}  // namespace schedcast::slurm

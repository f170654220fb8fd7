#pragma once

#include <cstdint>
#include <vector>

#include "models/slurm/bound_site.hpp"
#include "sim/machine.hpp"

namespace schedcast::slurm {

// What the jobs that had to wait in a pass of the main scheduler have closed to those behind them.
class ClosedNodes {
 public:
  explicit ClosedNodes(const BoundSite& site) : site_(&site) {}

  void reset(const Machine& machine) {
    open_ = machine.up();
    is_closed_.assign(site_->partitions.size(), 0);
  }

  [[nodiscard]] const NodeSet& open() const { return open_; }
  [[nodiscard]] bool has_partition_of(const Demand& demand) const { return is_closed_[demand.partition] != 0; }

  // Closes the job's partition and all its nodes, or only the nodes that it names. A job that needs nodes which are
  // down or closed is passed over instead, and then this returns false.
  bool close_for(const Demand& demand) {
    const Shape& shape = *demand.shape;
    if (site_->lacks_nodes(shape, open_)) return false;
    const bool names_its_nodes = shape.required != nullptr && shape.required->count() >= shape.min_nodes;
    open_ -= names_its_nodes ? *shape.required : site_->partitions[demand.partition].nodes;
    if (!names_its_nodes) is_closed_[demand.partition] = 1;
    return true;
  }

 private:
  const BoundSite* site_;
  NodeSet open_;
  std::vector<std::uint8_t> is_closed_;
};

}  // namespace schedcast::slurm

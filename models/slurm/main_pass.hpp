#pragma once

#include <vector>

#include "models/slurm/controller.hpp"

namespace schedcast::slurm {

// The main scheduler: it starts jobs in order, and the first that does not fit closes its partition's nodes.
class MainPass {
 public:
  void run(Controller& controller, MainTimer::Pass pass);
  // The first time at which a pass of that kind might start a job, if no event comes and the order stays.
  [[nodiscard]] Instant idle_until(Controller& controller, MainTimer::Pass pass);

 private:
  [[nodiscard]] bool blocks(Controller& controller, const Queue::Entry& entry);
  void close_nodes(const BoundSite& site, const Demand& demand);

  Memory memory_;
  bool saw_whole_queue_ = false;

  // Valid during a pass.
  NodeSet open_nodes_;
  NodeSet candidates_;
  std::vector<std::int64_t> tried_;  // by partition
  std::vector<std::uint8_t> is_closed_;
  std::vector<std::pair<GroupId, std::uint32_t>> failed_arrays_;
};

// Whether a job that cannot start may hold nodes back, by bf_min_age_reserve and bf_min_prio_reserve.
[[nodiscard]] bool may_reserve(const Controller& controller, const Queue::Entry& entry, Memory& memory);

}  // namespace schedcast::slurm

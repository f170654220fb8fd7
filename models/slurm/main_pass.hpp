#pragma once

#include <vector>

#include "models/slurm/closed_nodes.hpp"
#include "models/slurm/controller.hpp"

namespace schedcast::slurm {

// The main scheduler: it starts jobs in order, and the first that does not fit closes its partition's nodes.
class MainPass {
 public:
  explicit MainPass(const BoundSite& site) : closed_(site) {}

  void run(Controller& controller, MainTimer::Pass pass);
  // The first time at which a pass of that kind might start a job, if no event comes and the order stays.
  [[nodiscard]] Instant idle_until(Controller& controller, MainTimer::Pass pass);

 private:
  // Returns whether the job started.
  bool try_entry(Controller& controller, const Queue::Entry& entry);

  Memory memory_;
  bool saw_whole_queue_ = false;

  // Valid during a pass.
  ClosedNodes closed_;
  NodeSet candidates_;
  std::vector<std::int64_t> tried_;  // by partition
  std::vector<std::pair<GroupId, std::uint32_t>> failed_arrays_;
};

// By slot, the reason that a pass would leave on each job in the queue if none could start.
[[nodiscard]] std::vector<const Reason*> reasons_to_wait(const Controller& controller, const State& state);

// Whether a job that cannot start may hold nodes back, by bf_min_age_reserve and bf_min_prio_reserve.
[[nodiscard]] bool may_reserve(const Controller& controller, const Queue::Entry& entry, Memory& memory);

}  // namespace schedcast::slurm

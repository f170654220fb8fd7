#pragma once

#include <absl/container/flat_hash_map.h>

#include <utility>
#include <vector>

#include "models/slurm/controller.hpp"
#include "models/slurm/plan.hpp"

namespace schedcast::slurm {

// A backfill cycle plans the queue in order, from nothing, and starts the jobs that the plan so far leaves room for.
class BackfillCycle {
 public:
  void run(Controller& controller);
  // The first time at which a cycle might start a job, if no event comes and the order stays.
  [[nodiscard]] Instant idle_until(Controller& controller) {
    return memory_.holds(controller) ? memory_.expires : controller.state().now;
  }

 private:
  enum class Result : std::uint8_t { started, planned, passed_over, table_full };
  enum class Tally : std::uint8_t {
    user,
    partition,
    association,
    user_in_partition,
    reserved_in_partition,
    array,
    job
  };

  [[nodiscard]] bool any_hope(Controller& controller);
  [[nodiscard]] bool within_caps(const Backfill& settings, const Demand& demand);
  [[nodiscard]] Result try_entry(Controller& controller, const Queue::Entry& entry);
  [[nodiscard]] Result search(Controller& controller, const Queue::Entry& entry, bool plans);
  [[nodiscard]] bool may_plan(Controller& controller, const Queue::Entry& entry);
  Instant find_candidates(Controller& controller, const Demand& demand, Instant trial);
  [[nodiscard]] std::int64_t& tally(Tally kind, std::size_t first, std::size_t second = 0) {
    return tallies_[{kind, first, second}];
  }

  Memory memory_;

  // Valid during a cycle.
  Instant now_;
  Plan plan_;
  NodeSet candidates_;
  std::vector<const Demand*> unplaceable_;                        // since the last start or plan
  std::vector<std::pair<const Demand*, std::uint32_t>> hopeful_;  // lines that might still start a job
  absl::flat_hash_map<std::tuple<Tally, std::size_t, std::size_t>, std::int64_t> tallies_;
};

}  // namespace schedcast::slurm

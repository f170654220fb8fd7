#pragma once

#include <memory>

#include "models/slurm/backfill.hpp"
#include "models/slurm/main_pass.hpp"

namespace schedcast::slurm {

// slurmctld: two schedulers on their timers, over one queue.
class SlurmScheduler final : public Scheduler {
 public:
  explicit SlurmScheduler(std::shared_ptr<const BoundSite> site);

  [[nodiscard]] std::unique_ptr<Scheduler> clone() const override { return std::make_unique<SlurmScheduler>(*this); }
  [[nodiscard]] Admission admit(RequestId request) const override;
  Instant react(const Batch& batch, const State& state, Control& control) override;
  [[nodiscard]] const Reason& why_waiting(Slot job, const State& state) const override;
  [[nodiscard]] std::optional<Duration> pause_after_node_failure(RequestId request) const override;
  [[nodiscard]] const Reason* in_own_words(const Reason* reason) const override;

  [[nodiscard]] const BoundSite& site() const { return *site_; }

 private:
  [[nodiscard]] bool is_worth_a_pass() {
    return site_->shortcuts ? controller_.any_might_start() : !controller_.queue.empty();
  }
  [[nodiscard]] Instant next_wake(Instant now);

  std::shared_ptr<const BoundSite> site_;
  Controller controller_;
  MainTimer main_timer_;
  BackfillTimer backfill_timer_;
  MainPass main_;
  BackfillCycle backfill_;
  Instant last_change_;
  mutable std::vector<const Reason*> reasons_;  // by slot, once someone has asked at this instant
};

}  // namespace schedcast::slurm

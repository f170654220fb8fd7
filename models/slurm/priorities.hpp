#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "models/slurm/bound_site.hpp"
#include "models/slurm/fair_share.hpp"

namespace schedcast::slurm {

// What a job costs each second, by its partition's TRESBillingWeights.
[[nodiscard]] double billing(const Config& config, const Partition& partition, std::span<const Share> shares);

// Usage and priorities over time. Both move only at the ticks of PriorityCalcPeriod.
class Priorities {
 public:
  explicit Priorities(const BoundSite& site);

  // Plays the ticks up to and including `now`.
  void advance(Instant now);
  [[nodiscard]] Instant last_tick() const { return last_tick_; }
  [[nodiscard]] Instant next_tick() const { return last_tick_ + site_->config.priority.calc_period; }
  // Whether a tick can change any priority.
  [[nodiscard]] bool vary() const;

  void job_started(Slot slot, const Job& job, const Demand& demand);
  void job_ended(Slot slot, Instant now);

  // Of a job that has been gaining age since `accrues_from`.
  [[nodiscard]] std::uint32_t of(const Demand& demand, Instant accrues_from);
  [[nodiscard]] FairShare& fair_share() { return fair_share_; }

 private:
  struct Charge {
    std::uint32_t association = 0;
    double rate = 0;  // 0 for a job that is not charged
    Instant from;     // `never` once the job is counted in its association's rate
  };
  struct Payer {
    double rate = 0;
    std::uint32_t jobs = 0;
    bool is_listed = false;
  };

  void tick();
  [[nodiscard]] double cost(double rate, Duration ran) const;
  [[nodiscard]] Instant next_reset(Instant after) const;

  const BoundSite* site_;
  FairShare fair_share_;
  double decay_per_second_;
  double decay_per_period_;
  Instant last_tick_ = never;
  Instant next_reset_ = never;
  bool has_factors_ = false;
  std::vector<Charge> charges_;  // by slot
  std::vector<Slot> newly_started_;
  // Jobs that run a whole period are charged together, so a tick costs associations and not jobs.
  std::vector<Payer> payers_;
  std::vector<std::uint32_t> paying_;
  // Of jobs that ended since the last tick. No factor shows it before the next.
  std::vector<std::pair<std::uint32_t, double>> unsettled_;
};

}  // namespace schedcast::slurm

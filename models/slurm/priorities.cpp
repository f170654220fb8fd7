#include "models/slurm/priorities.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <cmath>

namespace schedcast::slurm {
namespace {

// Not 2^(-1/H): Slurm's own approximation, which shows with half-lives of minutes.
double decay_per_second(Duration half_life) { return half_life > 0s ? 1 - 0.693 / to_seconds(half_life) : 1; }

double amount_of(const std::string& tres, const Node& node, const Resources& amount) {
  if (tres == "cpu") return to_cpus(amount.cpus);
  if (tres == "mem") return static_cast<double>(amount.memory_mib);
  if (tres == "node") return 1;
  double gpus = 0;
  for (std::size_t kind = 0; kind < node.gpus.size(); ++kind) {
    if (tres == "gres/gpu" || tres == "gres/gpu:" + absl::AsciiStrToLower(node.gpus[kind].type))
      gpus += amount.gpus[kind];
  }
  return gpus;
}

}  // namespace

double billing(const Config& config, const Partition& partition, std::span<const Share> shares) {
  static const TresWeights cpus_only{{"cpu", 1}};
  double largest = 0;
  double sum = 0;
  for (const auto& [tres, weight] : partition.billing_weights.empty() ? cpus_only : partition.billing_weights) {
    double amount = 0;
    for (const Share& share : shares) amount += amount_of(tres, config.cluster.nodes[index(share.node)], share.amount);
    const bool competes = config.priority.max_tres_gres ? !tres.starts_with("gres/") : config.priority.max_tres;
    if (competes) {
      largest = std::max(largest, weight * amount);
    } else {
      sum += weight * amount;
    }
  }
  return std::max(0.0, largest + sum);
}

Priorities::Priorities(const BoundSite& site)
    : site_(&site),
      fair_share_(site.tree, site.config.priority, site.shortcuts),
      decay_per_second_(decay_per_second(site.config.priority.half_life)),
      decay_per_period_(std::pow(decay_per_second_, to_seconds(site.config.priority.calc_period))),
      payers_(site.tree.members.size()) {}

bool Priorities::vary() const {
  const Priority& settings = site_->config.priority;
  return settings.multifactor &&
         (settings.weight_age > 0 || settings.weight_fair_share > 0 || settings.weight_job_size > 0);
}

void Priorities::advance(Instant now) {
  const Duration period = site_->config.priority.calc_period;
  if (last_tick_ == never) {
    last_tick_ = next_on_grid(now + 1ms, site_->phases.priority, period) - period;
    next_reset_ = next_reset(last_tick_);
    // With no usage yet, a ranking would be all ties and quirks. Slurm, too, ranks a new user only at its next tick.
    has_factors_ = site_->config.priority.fair_share != FairShareKind::fair_tree;
  }
  while (next_tick() <= now) tick();
}

double Priorities::cost(double rate, Duration ran) const {
  return rate * to_seconds(ran) * std::pow(decay_per_second_, to_seconds(ran));
}

void Priorities::tick() {
  const Duration period = site_->config.priority.calc_period;
  last_tick_ += period;
  has_factors_ = true;
  for (const auto& [association, amount] : unsettled_) fair_share_.charge(association, amount);
  unsettled_.clear();
  if (last_tick_ >= next_reset_) {
    fair_share_.decay(0);
    next_reset_ = next_reset(last_tick_);
  }
  fair_share_.decay(decay_per_period_);

  std::erase_if(paying_, [&](std::uint32_t association) {
    Payer& payer = payers_[association];
    if (payer.jobs > 0) fair_share_.charge(association, payer.rate * to_seconds(period) * decay_per_period_);
    return !(payer.is_listed = payer.jobs > 0);
  });
  for (const Slot slot : newly_started_) {
    Charge& charge = charges_[index(slot)];
    if (charge.rate == 0 || charge.from == never) continue;
    fair_share_.charge(charge.association,
                       cost(charge.rate, whole_second(last_tick_) - std::exchange(charge.from, never)));
    Payer& payer = payers_[charge.association];
    payer.rate += charge.rate;
    ++payer.jobs;
    if (!std::exchange(payer.is_listed, true)) paying_.push_back(charge.association);
  }
  newly_started_.clear();
}

Instant Priorities::next_reset(Instant after) const {
  using namespace std::chrono;
  const UsageReset reset = site_->config.priority.usage_reset;
  if (reset == UsageReset::none) return never;
  const Calendar& calendar = site_->phases.calendar;
  const sys_days today = calendar.date_of(after);
  const year_month_day date{today};
  if (reset == UsageReset::daily) return calendar.midnight_of(today + days{1});
  if (reset == UsageReset::weekly) return calendar.midnight_of(today + days{7} - (weekday{today} - Sunday));
  const unsigned span = reset == UsageReset::monthly ? 1 : reset == UsageReset::quarterly ? 3 : 12;
  const months ahead{span - (static_cast<unsigned>(date.month()) - 1) % span};
  return calendar.midnight_of((date.year() / date.month() + ahead) / 1);
}

void Priorities::job_started(Slot slot, const Job& job, const Demand& demand) {
  if (index(slot) >= charges_.size()) charges_.resize(index(slot) + 1);
  const Config& config = site_->config;
  if (!demand.association || !config.priority.multifactor || config.priority.weight_fair_share == 0) return;
  const double rate = billing(config, config.partitions[demand.partition], job.shares) * demand.usage_factor;
  charges_[index(slot)] = {*demand.association, rate, whole_second(std::max(job.start, last_tick_))};
  newly_started_.push_back(slot);
}

void Priorities::job_ended(Slot slot, Instant now) {
  if (index(slot) >= charges_.size()) return;
  const Charge charge = std::exchange(charges_[index(slot)], {});
  if (charge.rate == 0) return;
  if (charge.from == never) {
    Payer& payer = payers_[charge.association];
    payer.rate = --payer.jobs == 0 ? 0 : std::max(0.0, payer.rate - charge.rate);
  }
  // Unless limits are enforced, the time since the last tick is never charged.
  if (!site_->config.enforce.limits) return;
  const Instant from = charge.from == never ? whole_second(last_tick_) : charge.from;
  unsettled_.emplace_back(charge.association, cost(charge.rate, whole_second(now) - from));
}

std::uint32_t Priorities::of(const Demand& demand, Instant accrues_from) {
  const Priority& settings = site_->config.priority;
  const Duration age = whole_second(last_tick_) - accrues_from;
  double priority = age > 0s ? demand.base_priority : demand.first_base_priority;
  if (settings.multifactor && !demand.priority_is_fixed) {
    if (age > 0s)
      priority += settings.weight_age * (age >= settings.max_age ? 1 : to_seconds(age) / to_seconds(settings.max_age));
    if (has_factors_ && demand.association && settings.weight_fair_share > 0)
      priority += settings.weight_fair_share * fair_share_.factor(*demand.association);
  }
  return static_cast<std::uint32_t>(std::clamp(priority, 1.0, 4'294'967'295.0));
}

}  // namespace schedcast::slurm

#include "models/slurm/priorities.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tests/agreement/agreement.hpp"

namespace schedcast::agreement {
namespace {

// By association, the users' rows of sshare.
std::map<std::uint32_t, const Listing::value_type*> user_rows(const slurm::Config& config, const Listing& sshare) {
  std::map<std::uint32_t, const Listing::value_type*> rows;
  for (const auto& row : sshare) {
    const auto found = std::ranges::find_if(config.associations, [&](const slurm::Association& one) {
      return !one.user.empty() && one.user == row.at("User") && one.account == row.at("Account");
    });
    if (found != config.associations.end()) rows.emplace(found - config.associations.begin(), &row);
  }
  return rows;
}

}  // namespace

Score fair_share_factors(const Recording& recording) {
  const slurm::Config& config = recording.config;
  const slurm::ShareTree tree(config.associations);
  const bool ranks = config.priority.fair_share == slurm::FairShareKind::fair_tree;
  Score score;
  for (const Listings& snapshot : recording.snapshots) {
    // The rig adds the accounts after the first calculation, and classic factors trail usage while jobs run.
    const bool is_calculated = snapshot.at > *config.controller_start + config.priority.calc_period + 2s;
    const bool is_idle = snapshot.at > recording.trace.last_time + config.priority.calc_period;
    if (!config.priority.multifactor || !(ranks ? is_calculated : is_idle)) continue;
    slurm::FairShare fair_share(tree, config.priority, true);
    const auto rows = user_rows(config, snapshot.sshare);
    for (const auto& [association, row] : rows) fair_share.charge(association, std::stod(row->at("NormUsage")));
    for (const auto& [association, row] : rows) {
      const double ours = fair_share.factor(association);
      score.count(
          std::abs(ours - std::stod(row->at("FairShare"))) < 1e-4,
          fmt::format("{} {}: {} for {}", format_instant(snapshot.at), row->at("User"), ours, row->at("FairShare")));
    }
  }
  return score;
}

Score priorities(const Recording& recording) {
  const Trace& trace = recording.trace;
  const slurm::BoundSite site(recording.config, trace.requests, {.priority = recording.first_tick}, true);
  Score score;
  for (const Listings& snapshot : recording.snapshots) {
    slurm::Priorities priorities(site);
    priorities.advance(snapshot.at);
    const auto shares = user_rows(site.config, snapshot.sshare);
    for (const auto& row : snapshot.sprio) {
      // Tasks of an array are listed under ids that sacct does not show.
      const auto job = recording.job_by_label.find(row.at("JOBID"));
      if (job == recording.job_by_label.end()) continue;
      for (slurm::Demand demand : site.demands_of(trace.submissions[job->second].request)) {
        if (site.config.partitions[demand.partition].name != row.at("PARTITION")) continue;
        const double fair_share =
            site.config.priority.weight_fair_share * std::stod(shares.at(*demand.association)->at("FairShare"));
        demand.first_base_priority += fair_share;
        demand.base_priority += fair_share;
        demand.association.reset();
        const std::int64_t ours = priorities.of(demand, trace.records[job->second].eligible);
        score.count(std::abs(ours - std::stoll(row.at("PRIORITY"))) <= 1,
                    fmt::format("{} job {} ({}): {} for {}, of which age {}, size {}", format_instant(snapshot.at),
                                job->first, trace.text(trace.request_of(job->second).options), ours, row.at("PRIORITY"),
                                row.at("AGE"), row.at("JOBSIZE")));
      }
    }
  }
  return score;
}

}  // namespace schedcast::agreement

#include "models/slurm/slurm.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "models/slurm/config/read_config.hpp"
#include "models/slurm/scheduler.hpp"

namespace schedcast::slurm {
namespace {

constexpr std::array<std::string_view, 25> modelled_options{
    "cpus-per-gpu", "cpus-per-task",   "exclude",          "exclusive",
    "gpus",         "gpus-per-node",   "gpus-per-task",    "interactive",
    "mem",          "mem-per-cpu",     "mem-per-gpu",      "mincpus",
    "nice",         "no-requeue",      "nodelist",         "nodes",
    "ntasks",       "ntasks-per-core", "ntasks-per-node",  "priority",
    "qos",          "spread-job",      "threads-per-core", "time",
    "oversubscribe"};

// What jobs ask for that the model passes over.
void note_requests(const Trace& trace, const Config& config, std::vector<Note>& notes) {
  std::map<std::string, std::set<NameId>> unmodelled;
  std::set<NameId> seen;
  for (const Request& request : trace.requests.all) {
    if (!seen.insert(request.options).second) continue;
    const Options options(trace.text(request.options));
    for (const auto& [name, value] : options.all()) {
      if (name == "exclusive" && !value.empty() && value != "inferred")
        unmodelled["exclusive=" + value].insert(request.options);
      if (std::ranges::count(modelled_options, name) == 0) unmodelled[name].insert(request.options);
    }
  }
  for (const auto& [name, texts] : unmodelled) {
    note_requests_that(notes, trace, fmt::format("use --{}, which is not modelled", name),
                       [&, &among = texts](const Request& request) { return among.contains(request.options); });
  }
  note_requests_that(notes, trace, "have a constraint with [] or *, which is taken as a test of each node by itself",
                     [&](const Request& request) {
                       return trace.text(request.features).find_first_of("[*") != std::string_view::npos;
                     });
  if (config.cpus_only) {
    note_requests_that(
        notes, trace,
        "ask for memory, GPUs, features or several nodes, but only CPUs are scheduled; give the policy 'nodes' or a "
        "configuration",
        [](const Request& r) { return r.memory_mib > 0 || r.gpus > 0 || r.features != NameId::none || r.nodes > 1; });
  }
}

void note_limits(const Trace& trace, const BoundSite& site, std::vector<Note>& notes) {
  const auto verdict = [&](std::size_t job) { return site.verdicts[index(trace.submissions[job].request)]; };
  note_jobs(notes, trace, "have no time limit, so they take their partition's default", [&](std::size_t job) {
    return !trace.request_of(job).time_limit && verdict(job).refusal == nullptr && verdict(job).limit != century;
  });
  note_jobs(notes, trace, "ran past their limit, and are ended at Slurm's first check after it", [&](std::size_t job) {
    const Record& record = trace.records[job];
    return record.state != RecordedState::timeout &&
           record.run_time > verdict(job).limit + site.config.over_time_limit.value_or(century);
  });
}

void note_default_memory(const Trace& trace, const BoundSite& site, std::vector<Note>& notes) {
  note_jobs(notes, trace, "had just the old default of memory, so they are taken not to have asked and get the new one",
            [&](std::size_t job) {
              return std::ranges::any_of(site.demands_of(trace.submissions[job].request),
                                         [](const Demand& demand) { return demand.shape->follows_new_default; });
            });
}

void note_overlapping_tiers(const BoundSite& site, std::vector<Note>& notes) {
  const std::vector<Partition>& partitions = site.config.partitions;
  for (std::size_t a = 0; a < partitions.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      const bool overlap =
          site.partitions[a].nodes.any_shared_with(site.partitions[b].nodes, [](NodeId) { return true; });
      if (!overlap || partitions[a].tier == partitions[b].tier) continue;
      notes.push_back({.text = "Partitions of different tiers share nodes. On such a test cluster the model's waits "
                               "were a fifth to a third too short; see docs/accuracy.md.",
                       .first = fmt::format("{} and {}", partitions[b].name, partitions[a].name)});
      return;
    }
  }
}

void note_strangers(const Trace& trace, const BoundSite& site, std::vector<Note>& notes) {
  if (!site.config.priority.multifactor || site.config.priority.weight_fair_share == 0) return;
  note_jobs(notes, trace, "have a user and account with no association, so they get no fair share and use none",
            [&](std::size_t job) {
              return std::ranges::any_of(site.demands_of(trace.submissions[job].request),
                                         [](const Demand& demand) { return !demand.association; });
            });
}

}  // namespace

Model bind_slurm(const Policy& policy, const Trace& trace, const BindOptions& options) {
  Config config = read_config(policy, trace, options);
  const Phases phases = find_phases(config, trace, config.site_calendar.value_or(options.calendar));
  const auto site = located(Location{trace.source}, [&] {
    return std::make_shared<const BoundSite>(std::move(config), trace.requests, phases, options.shortcuts);
  });
  Model model{.cluster = {site, &site->config.cluster},
              .scheduler = std::make_shared<const SlurmScheduler>(site),
              .unmodelled = site->config.unmodelled,
              .notes = site->config.notes};
  model.settings = site->config.settings;
  note_requests(trace, site->config, model.notes);
  note_limits(trace, *site, model.notes);
  note_default_memory(trace, *site, model.notes);
  note_overlapping_tiers(*site, model.notes);
  note_strangers(trace, *site, model.notes);
  return model;
}

}  // namespace schedcast::slurm

#include "models/textbook/textbook.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "models/common/cluster_changes.hpp"
#include "models/textbook/schedulers.hpp"
#include "sim/text/units.hpp"

namespace schedcast::textbook {
namespace {

struct Settings {
  std::optional<MilliCpus> cpus;
  Location cpus_where{"--cpus"};
  bool requeue = false;
};

Settings read_settings(const Policy& policy, const BindOptions& options) {
  if (policy.config) {
    throw InputError(policy.scheduler_where, fmt::format("{} reads no 'config'", policy.scheduler),
                     "describe its cluster with 'nodes', or name the scheduler that the configuration is for");
  }
  constexpr std::array<std::string_view, 3> known{"cpus", "requeue", "overcommit.extra_cpus_for_gpu_jobs"};
  Settings settings;
  if (options.cpus) settings.cpus = *options.cpus * one_cpu;
  for (const Setting& setting : policy.settings) {
    located(setting.where, [&] {
      if (setting.key == "cpus") {
        settings.cpus = std::llrint(parse_number(setting.value, "cpus", 1, 1e9) * one_cpu);
        settings.cpus_where = setting.where;
      } else if (setting.key == "requeue") {
        settings.requeue = parse_switch(setting.value, "requeue");
      } else {
        throw ValueError(fmt::format("{} has no setting {}", policy.scheduler, quote(setting.key)),
                         suggest(setting.key, known));
      }
    });
  }
  if (settings.cpus && !policy.nodes.empty()) {
    throw InputError(settings.cpus_where, "a number of CPUs is given, but the policy has nodes",
                     "remove it, or change the policy's 'nodes'");
  }
  return settings;
}

void note_what_is_not_scheduled(const Trace& trace, const Cluster& cluster, std::vector<Note>& notes) {
  const auto note = [&](std::string_view text, auto applies) { note_requests_that(notes, trace, text, applies); };
  if (cluster.is_pool) {
    note("ask for GPUs, features or several nodes, but a pool schedules CPUs only; give the policy 'nodes'",
         [](const Request& r) { return r.gpus > 0 || r.features != NameId::none || r.nodes > 1; });
  }
  const std::int64_t without_memory = std::ranges::count(cluster.nodes, 0, &Node::memory_mib);
  if (without_memory > 0) {
    note(without_memory == std::ssize(cluster.nodes)
             ? "ask for memory, which is not scheduled since the policy gives none"
             : fmt::format("ask for memory, so they keep off the {} that the policy gives none",
                           count_of(without_memory, "node")),
         [](const Request& r) { return r.memory_mib > 0; });
  }
  note("have no time limit, so plans take them to run for ever", [](const Request& r) { return !r.time_limit; });
}

template <class Make>
Model bind_with(const Policy& policy, const Trace& trace, const BindOptions& options, Make make) {
  const Settings settings = read_settings(policy, options);
  Model model;
  Cluster cluster = policy.nodes.empty() ? make_pool(machine_size(trace, settings.cpus, model.notes)) : Cluster{};
  apply_changes(policy, cluster);
  note_what_is_not_scheduled(trace, cluster, model.notes);
  note_jobs(model.notes, trace, "ran past their limit, and are cut at it", [&](std::size_t job) {
    return trace.records[job].run_time > trace.request_of(job).time_limit.value_or(century);
  });
  model.scheduler =
      make(std::make_shared<const Rules>(cluster, trace.requests, settings.requeue, options.shortcuts), cluster);
  model.cluster = std::make_shared<const Cluster>(std::move(cluster));
  return model;
}

}  // namespace

Model bind_fcfs(const Policy& policy, const Trace& trace, const BindOptions& options) {
  return bind_with(policy, trace, options, make_fcfs);
}

Model bind_easy(const Policy& policy, const Trace& trace, const BindOptions& options) {
  return bind_with(policy, trace, options, make_easy);
}

Model bind_conservative(const Policy& policy, const Trace& trace, const BindOptions& options) {
  return bind_with(policy, trace, options, make_conservative);
}

}  // namespace schedcast::textbook

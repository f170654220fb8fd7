#include "tests/support/scenario.hpp"

#include <stdexcept>
#include <utility>

#include "workloads/trace_builder.hpp"

namespace schedcast::test {
namespace {

std::optional<Duration> since_zero(Instant at) {
  return at == never ? std::nullopt : std::optional(at.time_since_epoch());
}

Instant instant_of(std::optional<Duration> time) { return time ? Instant{*time} : never; }

}  // namespace

std::size_t Played::row_of(std::string_view job) const {
  for (std::size_t row = 0; row < trace.size(); ++row) {
    if (trace.labels[row] == job) return row;
  }
  throw std::invalid_argument("the scenario has no job " + std::string(job));
}

std::optional<Duration> Played::eligible_of(std::string_view job) const {
  return since_zero(schedule.jobs[row_of(job)].eligible);
}
std::optional<Duration> Played::start_of(std::string_view job) const {
  return since_zero(schedule.jobs[row_of(job)].start);
}
std::optional<Duration> Played::end_of(std::string_view job) const {
  return since_zero(schedule.jobs[row_of(job)].end);
}

std::string Played::hosts_of(std::string_view job) const {
  const Grant& grant = schedule.grants[row_of(job)];
  std::string names;
  for (const NodeId node : std::span(schedule.hosts).subspan(grant.first_host, grant.hosts)) {
    names += (names.empty() ? "" : " ") + model.cluster->nodes[index(node)].name;
  }
  return names;
}

std::string Played::fate_of(std::string_view job) const {
  const JobResult& result = schedule.jobs[row_of(job)];
  return std::string(name_of(result.fate)) + (result.reason == nullptr ? "" : ": " + std::string(result.reason->code));
}

Scenario& Scenario::nodes(int count, const NodeSpec& each) {
  for (int i = 0; i < count; ++i) {
    nodes_.push_back({.names = {"n" + std::to_string(nodes_.size() + 1)},
                      .cpus = each.cpus * one_cpu,
                      .memory_mib = each.memory_mib,
                      .gpus = each.gpus,
                      .features = each.features});
  }
  return *this;
}

Scenario& Scenario::pool(int cpus) {
  pool_ = cpus;
  return *this;
}

Scenario& Scenario::policy(std::string name) {
  policy_ = std::move(name);
  return *this;
}

Scenario& Scenario::set(std::string assignment) {
  settings_.push_back(std::move(assignment));
  return *this;
}

Scenario& Scenario::outage(OutageKind kind, std::string node, Duration from, std::optional<Duration> until) {
  outages_.push_back({.names = {std::move(node)}, .kind = kind, .from = Instant{from}, .until = instant_of(until)});
  return *this;
}

Scenario& Scenario::job(std::string label, JobSpec spec) {
  jobs_.emplace_back(std::move(label), std::move(spec));
  return *this;
}

Trace Scenario::trace() const {
  TraceBuilder builder("scenario");
  for (const auto& [label, job] : jobs_) {
    const Request request{.user = builder.intern(job.user),
                          .account = builder.intern(job.account),
                          .queue = builder.intern(job.queue),
                          .gpu_type = builder.intern(job.gpu_type),
                          .features = builder.intern(job.features),
                          .options = builder.intern(job.options),
                          .nodes = job.nodes,
                          .gpus = job.gpus,
                          .cpus = job.cpus > 0 ? std::llrint(job.cpus * one_cpu) : std::max(job.nodes, 1) * one_cpu,
                          .memory_mib = job.memory_mib,
                          .time_limit = job.limit};
    const Duration run = job.run.value_or(job.limit.value_or(1h));
    builder.add({.label = label,
                 .request = builder.intern(request),
                 .submit = Instant{job.submit},
                 .begin = job.begin ? std::optional(Instant{*job.begin}) : std::nullopt,
                 .record = {.end = instant_of(job.withdrawn_at),
                            .run_time = job.withdrawn_at ? Record::unknown_run_time : run,
                            .name = builder.intern(job.name),
                            .dependencies = builder.intern(job.after),
                            .earlier_attempts = builder.intern(job.earlier_attempts),
                            .array_limit = job.array_limit,
                            .state = job.state}});
  }
  return builder.finish();
}

Model Scenario::bind(const Trace& trace, bool shortcuts) const {
  Policy policy = load_policy(policy_);
  policy.nodes.insert(policy.nodes.end(), nodes_.begin(), nodes_.end());
  policy.outages.insert(policy.outages.end(), outages_.begin(), outages_.end());
  for (const std::string& assignment : settings_) apply_setting(policy, assignment);
  return bind_policy(policy, trace, {.cpus = pool_, .shortcuts = shortcuts});
}

Played Scenario::run(bool shortcuts) const {
  Played played{.trace = trace()};
  played.model = bind(played.trace, shortcuts);
  played.schedule = replay(played.trace, played.model, {.keep_grants = true});
  return played;
}

}  // namespace schedcast::test

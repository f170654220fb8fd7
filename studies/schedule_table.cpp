#include <memory>

#include "studies/replay.hpp"

namespace schedcast {

Table schedule_table(const Trace& trace, const Model& model, const Schedule& schedule) {
  const std::vector<JobResult>& jobs = schedule.jobs;
  const std::vector<Grant>& grants = schedule.grants;
  const auto asked = [&](std::string_view name, NameId Request::* field) {
    return text_column(name, [&trace, field](std::size_t job) { return trace.text(trace.request_of(job).*field); });
  };
  const auto time = [&](std::string_view name, Instant JobResult::* field) {
    return Column{name, unix_seconds, [&jobs, field](std::size_t job) { return cell(jobs[job].*field); }};
  };
  const auto span = [&](std::string_view name, Instant JobResult::* from, Instant JobResult::* to) {
    return Column{name, "s", [&jobs, from, to](std::size_t job) {
                    return started(jobs[job].fate) ? to_seconds(jobs[job].*to - jobs[job].*from) : unknown_number;
                  }};
  };
  const auto limit = [&](std::size_t job) {
    return grants[job].time_limit == century ? cell(trace.request_of(job).time_limit) : cell(grants[job].time_limit);
  };
  const auto cpus = [&](std::size_t job) {
    return to_cpus(started(jobs[job].fate) ? grants[job].cpus : trace.request_of(job).cpus);
  };
  const auto gpus = [&](std::size_t job) {
    const bool granted = started(jobs[job].fate) && !model.cluster->is_pool;
    return static_cast<double>(granted ? grants[job].gpus : trace.request_of(job).gpus);
  };
  const auto hosts = [&, names = std::make_shared<std::string>()](std::size_t job) {
    names->clear();
    for (const NodeId node : std::span(schedule.hosts).subspan(grants[job].first_host, grants[job].hosts)) {
      if (!names->empty()) *names += ' ';
      *names += model.cluster->nodes[index(node)].name;
    }
    return std::string_view(*names);
  };
  const auto reason = [&](std::size_t job) { return jobs[job].reason != nullptr ? jobs[job].reason->code : ""; };
  return {jobs.size(),
          {
              text_column("job_id", [&](std::size_t job) { return trace.labels[job]; }),
              asked("user", &Request::user),
              asked("account", &Request::account),
              asked("queue", &Request::queue),
              time("submit", &JobResult::submit),
              time("eligible", &JobResult::eligible),
              time("start", &JobResult::start),
              time("end", &JobResult::end),
              span("wait", &JobResult::eligible, &JobResult::start),
              span("run_time", &JobResult::start, &JobResult::end),
              {"time_limit", "s", limit},
              {"cpus", "CPUs", cpus},
              {"gpus", "GPUs", gpus},
              text_column("state", [&](std::size_t job) { return name_of(jobs[job].fate); }),
              text_column("hosts", hosts),
              text_column("reason", reason),
              {"recorded_start", unix_seconds, [&](std::size_t job) { return cell(trace.records[job].start); }},
          }};
}

}  // namespace schedcast

#include "studies/replay.hpp"

#include "sim/memory.hpp"
#include "sim/run.hpp"
#include "workloads/reshape.hpp"

namespace schedcast {
namespace {

class Recorder final : public Observer {
 public:
  Recorder(const Trace& trace, const Model& model, const ReplayOptions& options)
      : options_(options), meter_(*model.cluster, trace.requests, trace.submissions.front().at) {
    reserve_large(schedule_.jobs, trace.size());
    schedule_.jobs.resize(trace.size());
    if (options.keep_grants) schedule_.grants.resize(trace.size());
  }

  void became_eligible(const Job& job, const State& state) override { meter_.count_waiting(job, state, 1); }
  void left_queue(const Job& job, const State& state) override { meter_.count_waiting(job, state, -1); }
  void node_changed(NodeId node, const State& state) override { meter_.node_changed(node, state); }

  void finished(const Job& job, Fate fate, const Reason* why, const State& state) override {
    // A job that was requeued and then never ran again has no eligible time to go with its start.
    const Instant eligible = started(fate) ? std::min(job.eligible, job.start) : job.eligible;
    schedule_.jobs[index(job.id)] = {job.submit, eligible, job.start, fate == Fate::withdrawn ? state.now : job.end,
                                     why,        fate};
    if (started(fate)) meter_.job_ended(state.now);
    if (options_.keep_grants) keep_grant(job);
    constexpr std::size_t jobs_between_reports = 256;
    if (++finished_ % jobs_between_reports == 0 && options_.progress) {
      options_.progress(static_cast<double>(finished_) / static_cast<double>(schedule_.jobs.size()));
    }
  }

  [[nodiscard]] Schedule take() {
    schedule_.usage = meter_.usage();
    return std::move(schedule_);
  }

 private:
  void keep_grant(const Job& job) {
    Grant& grant = schedule_.grants[index(job.id)];
    grant = {.first_host = schedule_.hosts.size(),
             .hosts = static_cast<std::uint32_t>(job.shares.size()),
             .time_limit = job.time_limit};
    for (const Share& share : job.shares) {
      schedule_.hosts.push_back(share.node);
      grant.cpus += share.amount.cpus;
      grant.gpus += share.amount.gpu_count();
    }
  }

  const ReplayOptions& options_;
  UsageMeter meter_;
  Schedule schedule_;
  std::size_t finished_ = 0;
};

std::vector<WaitingJob> waiting_jobs(const Run& run) {
  std::vector<WaitingJob> queue;
  for (std::size_t slot = 0; slot < run.state().jobs.size(); ++slot) {
    const Job& job = run.state().jobs[slot];
    if (job.phase != Phase::blocked && job.phase != Phase::waiting) continue;
    queue.push_back({job.id, job.submit, &run.why_waiting(to_id<Slot>(slot))});
  }
  std::ranges::sort(queue, {}, &WaitingJob::job);
  return queue;
}

}  // namespace

Schedule replay(const Trace& trace, const Model& model, const ReplayOptions& options) {
  Workload workload = trace.workload();
  std::vector<Submission> shaken;
  if (options.jitter > 0ms) workload.arrivals = shaken = jitter(trace, options.jitter, options.seed);
  Recorder recorder(trace, model, options);
  Run run(model.cluster, *model.scheduler, workload);
  std::vector<WaitingJob> queue;
  if (options.queue_at) {
    run.advance_to(*options.queue_at, recorder);
    queue = waiting_jobs(run);
  }
  run.finish(recorder);
  Schedule schedule = recorder.take();
  schedule.queue_at = options.queue_at;
  schedule.queue = std::move(queue);
  return schedule;
}

}  // namespace schedcast

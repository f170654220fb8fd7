// Follows a recording through its log, and asks the model for each decision from the state that Slurm was in.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "models/slurm/scheduler.hpp"
#include "sim/run.hpp"
#include "sim/text/host_list.hpp"
#include "tests/agreement/agreement.hpp"

namespace schedcast::agreement {
namespace {

struct Endless final : OutcomeSource {
  [[nodiscard]] Outcome outcome(JobId /*job*/, std::uint32_t /*requeues*/) const override { return {}; }
};

constexpr Duration longest_pass = 900ms;

// squeue adds details to one code, and prints a sentence for some cases of another.
std::string_view code_of(std::string_view reason) {
  return reason.starts_with("Nodes required for job") ? "Resources" : reason.substr(0, reason.find(','));
}

using Starts = std::map<std::size_t, std::set<std::string>>;  // job to nodes

class Follower {
 public:
  explicit Follower(const Recording& recording) : recording_(recording), trace_(recording.trace) {}

  Decisions follow() {
    const std::vector<Event>& events = recording_.events;
    const std::vector<Instant> cycles = cycle_times();
    Instant last_main_pass;
    auto cycle = cycles.begin();
    auto snapshot = recording_.snapshots.begin();
    for (std::size_t i = 0; i < events.size(); ++i) {
      for (; cycle != cycles.end() && *cycle <= events[i].at; ++cycle) score_pass(Pass::backfill, *cycle, i);
      for (; snapshot != recording_.snapshots.end() && snapshot->at <= events[i].at; ++snapshot)
        score_reasons(*snapshot);
      if (events[i].kind == Event::Kind::started_by_main && events[i].at >= last_main_pass + longest_pass) {
        score_pass(Pass::main, last_main_pass = events[i].at, i);
      }
      apply(events[i]);
    }
    return scores_;
  }

 private:
  enum class Pass : std::uint8_t { none, main, backfill };

  // The log shows only the cycles that started a job; the others lie evenly between them.
  [[nodiscard]] std::vector<Instant> cycle_times() const {
    std::vector<Instant> times;
    const Duration interval = recording_.config.backfill.interval.value_or(century);
    for (const Event& event : recording_.events) {
      if (event.kind != Event::Kind::started_by_backfill || (!times.empty() && event.at < times.back() + 1s)) continue;
      while (!times.empty() && times.back() + interval + 1s < event.at) times.push_back(times.back() + interval);
      times.push_back(event.at);
    }
    while (!times.empty() && times.back() < recording_.events.back().at) times.push_back(times.back() + interval);
    return times;
  }

  [[nodiscard]] std::set<std::string> recorded_nodes(std::size_t job) const {
    const std::vector<std::string> names = expand_host_list(trace_.text(trace_.records[job].hosts));
    return {names.begin(), names.end()};
  }

  // As sprio or squeue showed it after the last tick, unless the job came later.
  [[nodiscard]] std::optional<double> recorded_priority(std::size_t job, const std::string& partition,
                                                        Instant at) const {
    const Duration period = recording_.config.priority.calc_period;
    const Instant tick = slurm::next_on_grid(at + 1ms, recording_.first_tick, period) - period;
    const auto snapshot = std::ranges::lower_bound(recording_.snapshots, tick, {}, &Listings::at);
    if (snapshot == recording_.snapshots.end()) return std::nullopt;
    const std::string_view label = trace_.labels[job];
    const std::string_view array = label.substr(0, label.find('_'));
    for (const auto& row : snapshot->sprio) {
      if (row.at("JOBID") == array && row.at("PARTITION") == partition) return std::stod(row.at("PRIORITY"));
    }
    for (const auto& row : snapshot->squeue) {
      if (row.at("JOBID") == label) return std::stod(row.at("PRIORITY"));
    }
    return std::nullopt;
  }

  // A run in the present state, with these jobs waiting, after one pass.
  [[nodiscard]] Run play(Pass pass, Instant at, const std::vector<std::size_t>& jobs,
                         const Options& forced = {}) const {
    Requests requests = trace_.requests;
    Snapshot snapshot{.at = at};
    for (const auto& [job, running] : running_) snapshot.running.push_back(running);
    for (const std::size_t job : jobs) {
      Request request = trace_.request_of(job);
      Options options(trace_.text(request.options));
      for (const auto& [name, value] : forced.all()) options.set(name, value);
      request.options = to_id<NameId>(requests.names.size());
      requests.names.push_back(options.text());
      snapshot.waiting.push_back(trace_.submissions[job]);
      snapshot.waiting.back().request = to_id<RequestId>(requests.all.size());
      requests.all.push_back(request);
    }
    slurm::Config config = recording_.config;
    if (pass != Pass::main) config.main.interval.reset();
    if (pass != Pass::backfill) config.backfill.interval.reset();
    const auto site =
        std::make_shared<slurm::BoundSite>(config, requests, slurm::Phases{at, recording_.first_tick, at}, true);
    for (const Submission& waiting : snapshot.waiting) {
      const slurm::Verdict& verdict = site->verdicts[index(waiting.request)];
      if (verdict.demands == 0) continue;
      const std::span demands = std::span(site->demands).subspan(verdict.first_demand, verdict.demands);
      const double lowest = std::ranges::min(demands, {}, &slurm::Demand::first_base_priority).first_base_priority;
      for (slurm::Demand& demand : demands) {
        // The log gives a new job's priority in one partition only.
        const double first = static_cast<double>(waiting_.at(index(waiting.job))) + demand.first_base_priority - lowest;
        const std::string& partition = config.partitions[demand.partition].name;
        demand.first_base_priority = demand.base_priority =
            recorded_priority(index(waiting.job), partition, at).value_or(first);
        demand.priority_is_fixed = true;
      }
    }
    Run run({site, &site->config.cluster}, slurm::SlurmScheduler(site), {{}, &trace_.links, &endless_}, snapshot);
    Observer nobody;
    run.step(nobody);
    return run;
  }

  [[nodiscard]] Starts starts_in(const Run& run) const {
    Starts starts;
    for (const Job& job : run.state().jobs) {
      if (job.phase != Phase::running || running_.contains(index(job.id))) continue;
      for (const Share& share : job.shares)
        starts[index(job.id)].insert(recording_.config.cluster.nodes[index(share.node)].name);
    }
    return starts;
  }

  [[nodiscard]] std::vector<std::size_t> queue() const {
    std::vector<std::size_t> jobs;
    jobs.reserve(waiting_.size());
    for (const auto& [job, priority] : waiting_) jobs.push_back(job);
    return jobs;
  }

  // Compares the jobs that a pass starts with those that the log has from that event on.
  void score_pass(Pass pass, Instant at, std::size_t next_event) {
    if (waiting_.empty()) return;
    const Event::Kind kind = pass == Pass::main ? Event::Kind::started_by_main : Event::Kind::started_by_backfill;
    std::set<std::string_view> real;
    std::set<std::string_view> ours;
    for (const Event& event : std::span(recording_.events).subspan(next_event)) {
      if (event.kind == kind && event.at < at + longest_pass) real.insert(trace_.labels[event.job]);
    }
    for (const auto& [job, nodes] : starts_in(play(pass, at, queue()))) ours.insert(trace_.labels[job]);
    Score& score = pass == Pass::main ? scores_.main_passes : scores_.backfill_cycles;
    score.count(ours == real,
                fmt::format("{}: {} for {}", format_instant(at), fmt::join(ours, " "), fmt::join(real, " ")));
  }

  void score_reasons(const Listings& snapshot) {
    const Run run = play(Pass::none, snapshot.at, queue());
    for (const auto& row : snapshot.squeue) {
      const auto job = recording_.job_by_label.find(row.at("JOBID"));
      // "None" is for a job that no pass has looked at yet.
      if (row.at("STATE") != "PENDING" || row.at("REASON") == "None" || job == recording_.job_by_label.end()) continue;
      const std::vector<Job>& jobs = run.state().jobs;
      const auto live = std::ranges::find(jobs, to_id<JobId>(job->second), &Job::id);
      const std::string_view ours =
          live == jobs.end() ? "not waiting" : run.why_waiting(to_id<Slot>(live - jobs.begin())).code;
      scores_.reasons.count(
          ours == code_of(row.at("REASON")),
          fmt::format("{} job {}: {} for {}", format_instant(snapshot.at), job->first, ours, row.at("REASON")));
    }
  }

  void apply(const Event& event) {
    if (event.kind == Event::Kind::submitted) {
      waiting_[event.job] = event.priority;
    } else if (event.kind == Event::Kind::ended) {
      running_.erase(event.job);
    } else {
      start(event);
    }
  }

  void start(const Event& event) {
    const std::set<std::string> real = recorded_nodes(event.job);
    if (event.kind == Event::Kind::started_by_main) {
      // With the queue, since a job ahead may close nodes to it; alone, if the model would not start it yet.
      std::set<std::string> ours = starts_in(play(Pass::main, event.at, queue()))[event.job];
      if (ours.empty()) ours = starts_in(play(Pass::main, event.at, {event.job}))[event.job];
      scores_.placements.count(ours == real, fmt::format("job {} ({}): {} for {}", trace_.labels[event.job],
                                                         trace_.text(trace_.request_of(event.job).options),
                                                         fmt::join(ours, ","), fmt::join(real, ",")));
    }
    // sacct names the nodes but not each one's part, so the model deals them out.
    Options pinned;
    std::string others;
    for (const Node& node : recording_.config.cluster.nodes) others += real.contains(node.name) ? "" : node.name + ",";
    pinned.set("exclude", others);
    pinned.set("nodes", std::to_string(real.size()));
    const Run run = play(Pass::main, event.at, {event.job}, pinned);
    for (const Job& job : run.state().jobs) {
      if (index(job.id) == event.job && job.phase == Phase::running)
        running_[event.job] = {trace_.submissions[event.job], event.at, job.shares};
    }
    if (!running_.contains(event.job))
      scores_.placements.count(false, fmt::format("job {} does not fit where it ran", trace_.labels[event.job]));
    waiting_.erase(event.job);
  }

  const Recording& recording_;
  const Trace& trace_;
  Endless endless_;
  std::map<std::size_t, std::int64_t> waiting_;  // job to its first priority
  std::map<std::size_t, Snapshot::Running> running_;
  Decisions scores_;
};

}  // namespace

Decisions decisions(const Recording& recording) { return Follower(recording).follow(); }

}  // namespace schedcast::agreement

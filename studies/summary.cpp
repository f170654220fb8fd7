#include "studies/summary.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "sim/memory.hpp"

namespace schedcast {
namespace {

double wait_of(const JobResult& job) { return to_seconds(job.start - job.eligible); }
double turnaround_of(const JobResult& job) { return to_seconds(job.end - job.submit); }

// A run of under 10 s counts as 10 s, so that the shortest jobs do not swamp the mean.
double bounded_slowdown_of(const JobResult& job) {
  return std::max(1.0, to_seconds(job.end - job.eligible) / to_seconds(std::max<Duration>(job.end - job.start, 10s)));
}

// Overwrites the values.
std::optional<Distribution> describe(std::span<double> values) {
  if (values.empty()) return std::nullopt;
  double sum = 0;
  double least = values.front();
  double most = least;
  for (const double value : values) {
    sum += value;
    least = std::min(least, value);
    most = std::max(most, value);
  }
  // Most jobs do not wait at all, and need not be ranked.
  auto end = values.begin();
  for (const double value : values) {
    *end = value;
    end += value > least ? 1 : 0;
  }
  const auto ties = values.end() - end;
  auto unranked = values.begin();
  const auto percentile = [&](std::int64_t percent) {
    const std::int64_t rank = divide_up(std::ssize(values) * percent, 100) - 1 - ties;
    if (rank < 0) return least;
    std::nth_element(unranked, values.begin() + rank, end);
    unranked = values.begin() + rank;
    return *unranked;
  };
  return Distribution{sum / static_cast<double>(values.size()), percentile(50), percentile(95), most};
}

class Summarizer {
 public:
  Summarizer(const Trace& trace, const Schedule& schedule) : trace_(trace), jobs_(schedule.jobs) {
    reserve_large(values_, jobs_.size());
  }

  std::optional<Distribution> over_all(double (*measure)(const JobResult&)) {
    values_.clear();
    for (const JobResult& job : jobs_) {
      if (started(job.fate)) values_.push_back(measure(job));
    }
    return describe(values_);
  }

  std::vector<GroupSummary> by(NameId Request::* field, const GroupSummary& all) {
    std::vector<NameId> names;
    names.reserve(trace_.requests.all.size());
    for (const Request& request : trace_.requests.all) names.push_back(request.*field);
    std::vector<NameId> distinct = names;
    std::ranges::sort(distinct);
    distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
    if (distinct.size() == 1) {
      if (distinct.front() == NameId::none) return {};
      return {{std::string(trace_.text(distinct.front())), all.started, all.wait, all.bounded_slowdown}};
    }

    group_of_request_.clear();
    for (const NameId name : names) {
      group_of_request_.push_back(
          static_cast<std::uint32_t>(std::ranges::lower_bound(distinct, name) - distinct.begin()));
    }
    std::vector<GroupSummary> groups;
    groups.reserve(distinct.size());
    for (const NameId name : distinct) groups.push_back({.name = std::string(trace_.text(name))});
    for (std::size_t job = 0; job < jobs_.size(); ++job)
      groups[group_of(job)].started += started(jobs_[job].fate) ? 1 : 0;
    describe_groups(groups, &GroupSummary::wait, wait_of);
    describe_groups(groups, &GroupSummary::bounded_slowdown, bounded_slowdown_of);
    std::ranges::sort(groups, {}, &GroupSummary::name);
    return groups;
  }

 private:
  [[nodiscard]] std::size_t group_of(std::size_t job) const {
    return group_of_request_[index(trace_.submissions[job].request)];
  }

  void describe_groups(std::vector<GroupSummary>& groups, std::optional<Distribution> GroupSummary::* result,
                       double (*measure)(const JobResult&)) {
    std::vector<std::size_t> ends;
    ends.reserve(groups.size());
    std::size_t total = 0;
    for (const GroupSummary& group : groups) ends.push_back(std::exchange(total, total + group.started));
    values_.resize(total);
    for (std::size_t job = 0; job < jobs_.size(); ++job) {
      if (started(jobs_[job].fate)) values_[ends[group_of(job)]++] = measure(jobs_[job]);
    }
    for (std::size_t i = 0; i < groups.size(); ++i) {
      groups[i].*result = describe(std::span(values_).first(ends[i]).last(groups[i].started));
    }
  }

  const Trace& trace_;
  const std::vector<JobResult>& jobs_;
  std::vector<double> values_;
  std::vector<std::uint32_t> group_of_request_;
};

void count_fates(const Trace& trace, const Schedule& schedule, Summary& summary) {
  for (std::size_t job = 0; job < trace.size(); ++job) {
    const JobResult& result = schedule.jobs[job];
    ++summary.by_fate[index(result.fate)];
    summary.recorded_cpu_seconds += trace.cpu_seconds(job);
    if (result.reason == nullptr || result.fate == Fate::completed) continue;
    auto found = std::ranges::find_if(summary.casualties, [&](const Casualties& known) {
      return known.fate == result.fate && known.reason == result.reason;
    });
    if (found == summary.casualties.end()) {
      found = summary.casualties.insert(found, {result.fate, result.reason, 0, std::string(trace.labels[job])});
    }
    ++found->jobs;
  }
}

void note_guessed_run_times(const Trace& trace, const Schedule& schedule, std::vector<Note>& notes) {
  const std::size_t before = notes.size();
  const auto guessed = [&](std::size_t job) { return !trace.records[job].ran() && started(schedule.jobs[job].fate); };
  note_jobs(notes, trace, "have no run time but start here, so they run until their withdrawal or their limit",
            guessed);
  for (std::size_t job = 0; notes.size() > before && job < trace.size(); ++job) {
    const JobResult& result = schedule.jobs[job];
    if (guessed(job))
      notes.back().cpu_seconds += to_cpus(trace.request_of(job).cpus) * to_seconds(result.end - result.start);
  }
  note_jobs(notes, trace, "were still running when the trace was taken, and needed at least the time that they get",
            [&](std::size_t job) { return trace.records[job].state == RecordedState::running; });
}

}  // namespace

Summary summarize(const Trace& trace, const Model& model, const Schedule& schedule) {
  Summary summary{.policy = model.name,
                  .scheduler = model.scheduler_name,
                  .nodes = model.cluster->is_pool ? 0 : std::ssize(model.cluster->nodes),
                  .read = std::ssize(schedule.jobs),
                  .submissions_span = trace.submissions.back().at - trace.submissions.front().at,
                  .usage = schedule.usage,
                  .notes = trace.notes,
                  .unmodelled = model.unmodelled};
  for (const Node& node : model.cluster->nodes) {
    summary.cpus += to_cpus(node.cpus);
    summary.gpus += node.schedulable().gpu_count();
  }
  summary.queue_at = schedule.queue_at;
  for (const auto& [job, submit, reason] : schedule.queue) {
    const Request& request = trace.request_of(index(job));
    summary.queue.push_back({std::string(trace.labels[index(job)]), std::string(trace.text(request.user)),
                             std::string(trace.text(request.queue)), to_seconds(*schedule.queue_at - submit), reason});
  }
  count_fates(trace, schedule, summary);
  summary.notes.insert(summary.notes.end(), model.notes.begin(), model.notes.end());
  note_guessed_run_times(trace, schedule, summary.notes);

  Summarizer summarizer(trace, schedule);
  summary.all = {.started = summary.count(Fate::completed) + summary.count(Fate::timeout) + summary.count(Fate::killed),
                 .wait = summarizer.over_all(wait_of),
                 .bounded_slowdown = summarizer.over_all(bounded_slowdown_of)};
  summary.turnaround = summarizer.over_all(turnaround_of);
  summary.queues = summarizer.by(&Request::queue, summary.all);
  summary.accounts = summarizer.by(&Request::account, summary.all);
  return summary;
}

}  // namespace schedcast

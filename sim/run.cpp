#include "sim/run.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace schedcast {

Run::Run(const std::shared_ptr<const Cluster>& cluster, const Scheduler& scheduler, Workload workload,
         std::optional<Snapshot> snapshot)
    : state_{.now = snapshot ? snapshot->at : Instant::min(), .machine = Machine(cluster)},
      workload_(workload),
      scheduler_(scheduler),
      snapshot_(std::move(snapshot)),
      residents_(state_.machine.is_overcommitted() ? cluster->nodes.size() : 0) {
  std::vector<NodeEvent> events;
  for (const Outage& outage : cluster->outages) {
    if (outage.until <= state_.now) continue;
    events.push_back({outage.from, &outage, true});
    if (outage.until != never) events.push_back({outage.until, &outage, false});
  }
  std::ranges::stable_sort(events, {}, &NodeEvent::at);
  node_events_ = std::make_shared<const std::vector<NodeEvent>>(std::move(events));
}

Instant Run::next_instant() {
  if (snapshot_ || !gates_.woken().empty()) return state_.now;
  Instant next = std::min(timers_.next(), wake_at_);
  if (!workload_.arrivals.empty()) next = std::min(next, workload_.arrivals.front().at);
  // Outages after the last job has left are of no interest.
  const bool jobs_left = !workload_.arrivals.empty() || free_slots_.size() < state_.jobs.size();
  if (jobs_left && next_node_event_ < node_events_->size()) next = std::min(next, (*node_events_)[next_node_event_].at);
  return std::max(next, state_.now);
}

bool Run::step(Observer& observer, Instant until) {
  const Instant now = next_instant();
  if (now == never || now > until) return false;
  state_.now = now;
  observer_ = &observer;

  if (snapshot_) restore(*std::exchange(snapshot_, std::nullopt));
  while (const std::optional<Slot> slot = timers_.pop_due(now)) fire(*slot);
  while (next_node_event_ < node_events_->size() && (*node_events_)[next_node_event_].at <= now) {
    apply((*node_events_)[next_node_event_++]);
  }
  auto& arrivals = workload_.arrivals;
  for (; !arrivals.empty() && arrivals.front().at <= now; arrivals = arrivals.subspan(1)) arrive(arrivals.front());
  pass_gates();
  if (batch_.eligible.size() > 1) {
    std::ranges::sort(batch_.eligible, {}, [&](Slot slot) { return std::pair{state_[slot].submit, state_[slot].id}; });
  }

  wake_at_ = scheduler_.pointer->react(batch_, state_, *this);
  if (wake_at_ <= now) throw std::logic_error("a scheduler asked to be woken in the past");
  end_batch();
  return true;
}

void Run::advance_to(Instant at, Observer& observer) {
  while (step(observer, at)) {
  }
  if (state_.now >= at || free_slots_.size() == state_.jobs.size()) return;
  wake_at_ = at;
  step(observer, at);
}

void Run::finish(Observer& observer) {
  while (step(observer)) {
  }
  // Every reason is taken before any job leaves, since leaving opens gates.
  std::vector<std::pair<Slot, const Reason*>> stuck;
  for (std::size_t i = 0; i < state_.jobs.size(); ++i) {
    if (state_.jobs[i].phase != Phase::gone) stuck.emplace_back(to_id<Slot>(i), &why_waiting(to_id<Slot>(i)));
  }
  observer_ = &observer;
  for (const auto& [slot, why] : stuck) leave(slot, Fate::never_started, why);
  gates_.woken().clear();
  end_batch();
}

void Run::replace_outcomes(const OutcomeSource& outcomes) {
  workload_.outcomes = &outcomes;
  for (std::size_t i = 0; i < state_.jobs.size(); ++i) {
    const Job& job = state_.jobs[i];
    if (job.phase == Phase::gone) continue;
    progress_[i].outcome = outcomes.outcome(job.id, progress_[i].requeues);
    const auto slot = to_id<Slot>(i);
    if (job.phase == Phase::blocked) {
      timers_.set(slot, state_.now);
    } else if (job.phase == Phase::waiting) {
      timers_.set(slot, progress_[i].outcome.withdrawn_at);
    } else {
      set_end_timer(slot);
    }
  }
}

void Run::restore(const Snapshot& snapshot) {
  batch_.restored = true;
  const Links& links = *workload_.links;
  for (const auto& [submission, start, end, succeeded] : snapshot.finished) {
    const Ties& ties = links.ties[index(submission.ties)];
    gates_.started(ties, links, start);
    gates_.left(ties, links, {submission.job, Slot{}}, true, succeeded, end);
  }
  for (const auto& [submission, start, shares] : snapshot.running) {
    const Slot slot = enter(submission, scheduler().admit(submission.request).time_limit);
    job_at(slot).eligible = std::min(submission.not_before, start);
    gates_.force_place(ties_of(slot), links, {submission.job, slot});
    occupy(slot, shares, start, std::max(state_.now, start + job_at(slot).time_limit));
    batch_.adopted.push_back(slot);
  }
  for (const Submission& submission : snapshot.waiting) arrive(submission);
}

void Run::apply(const NodeEvent& event) {
  const NodeId node = event.outage->node;
  event.begins ? state_.machine.begin_outage(node) : state_.machine.end_outage(node);
  batch_.nodes_changed = true;
  changed(node);
  if (!event.begins || event.outage->kind != OutageKind::down) return;
  for (std::size_t i = 0; i < state_.jobs.size(); ++i) {
    const Job& job = state_.jobs[i];
    const bool holds_nodes = job.phase == Phase::running || job.phase == Phase::suspended;
    if (!holds_nodes || std::ranges::find(job.shares, node, &Share::node) == job.shares.end()) continue;
    batch_.stopped.push_back(to_id<Slot>(i));
    preempt(to_id<Slot>(i), reasons::node_failure, scheduler().pause_after_node_failure(job.request));
  }
}

void Run::fire(Slot slot) {
  switch (state_[slot].phase) {
    case Phase::blocked: consider(slot); break;
    case Phase::waiting: withdraw(slot); break;
    default: end_attempt(slot);
  }
}

void Run::pass_gates() {
  // A job that leaves here wakes more, so the list grows while it is read.
  auto& woken = gates_.woken();
  for (std::size_t next = 0; next < woken.size();) {
    const auto [id, slot] = woken[next++];
    // A requeued job has passed its gates for good, and comes back by its timer.
    const Job& job = state_[slot];
    if (job.id == id && job.phase == Phase::blocked && job.attempts == 0) consider(slot);
  }
  woken.clear();
}

void Run::end_batch() {
  if (!changed_nodes_.empty()) update_speeds();
  // A requeued job returns in a later batch, so that no batch has it both stopping and arriving.
  for (const Slot slot : requeued_) timers_.set(slot, state_.now);
  for (const Slot slot : gone_) free_slots_.push_back(slot);
  for (auto* list : {&requeued_, &gone_, &batch_.adopted, &batch_.stopped, &batch_.eligible, &batch_.withdrawn}) {
    list->clear();
  }
  batch_.nodes_changed = false;
  batch_.restored = false;
}

}  // namespace schedcast

// A job's time on the nodes.
#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "sim/run.hpp"

namespace schedcast {
namespace {

Share cpus_of(const Share& share) {
  return {.node = share.node, .amount = {.cpus = share.amount.cpus, .cpus_without_gpu = share.amount.cpus_without_gpu}};
}

}  // namespace

void Run::start(Slot slot, std::span<const Share> shares, Instant deadline) {
  const bool nodes_up = std::ranges::all_of(shares, [&](const Share& s) { return state_.machine.up().has(s.node); });
  if (state_[slot].phase != Phase::waiting || !nodes_up) throw std::logic_error("a scheduler made an impossible start");
  observer_->left_queue(state_[slot], state_);
  occupy(slot, shares, state_.now, deadline);
}

void Run::occupy(Slot slot, std::span<const Share> shares, Instant since, Instant deadline) {
  Job& job = job_at(slot);
  job.phase = Phase::running;
  job.start = since;
  job.deadline = deadline;
  job.shares.assign(shares.begin(), shares.end());
  for (Share& share : job.shares) {
    state_.machine.take(share);
    if (!residents_.empty()) residents_[index(share.node)].push_back(slot);
    changed(share.node);
  }
  Progress& progress = progress_of(slot);
  progress.rated_at = since;
  progress.work_done = 0;
  progress.speed = 1;
  if (job.attempts++ == 0 && progress.ties != TiesId::none) gates_.started(ties_of(slot), *workload_.links, since);
  set_end_timer(slot);
}

void Run::vacate(Slot slot) {
  Job& job = job_at(slot);
  job.end = state_.now;
  for (Share share : job.shares) {
    if (job.phase == Phase::suspended) share.amount -= cpus_of(share).amount;
    state_.machine.give_back(share);
    if (!residents_.empty()) std::erase(residents_[index(share.node)], slot);
    changed(share.node);
  }
}

void Run::end_attempt(Slot slot) {
  Progress& progress = progress_of(slot);
  const Outcome outcome = progress.outcome;
  const bool work_is_done = work_ends_at(slot) <= state_.now;
  vacate(slot);
  batch_.stopped.push_back(slot);
  if (!work_is_done && outcome.withdrawn_at <= state_.now) {
    leave(slot, Fate::killed, &reasons::withdrawn);
  } else if (!work_is_done || outcome.ending == Ending::times_out) {
    leave(slot, Fate::timeout, nullptr);
  } else if (outcome.ending == Ending::requeues) {
    progress.outcome = workload_.outcomes->outcome(state_[slot].id, ++progress.requeues);
    requeue(slot, outcome.pause_after);
  } else {
    leave(slot, Fate::completed, nullptr);
  }
}

void Run::preempt(Slot slot, const Reason& why, std::optional<Duration> pause) {
  vacate(slot);
  if (pause) {
    requeue(slot, *pause);
  } else {
    leave(slot, Fate::killed, &why);
  }
}

void Run::requeue(Slot slot, Duration pause) {
  job_at(slot).phase = Phase::blocked;
  progress_of(slot).not_before = state_.now + pause;
  timers_.set(slot, never);
  requeued_.push_back(slot);
}

void Run::suspend(Slot slot) {
  Job& job = job_at(slot);
  job.phase = Phase::suspended;
  for (const Share& share : job.shares) {
    state_.machine.give_back(cpus_of(share));
    changed(share.node);
  }
  set_speed(slot, 0);
}

void Run::resume(Slot slot) {
  Job& job = job_at(slot);
  job.phase = Phase::running;
  job.deadline += state_.now - progress_of(slot).rated_at;
  for (const Share& share : job.shares) {
    Share cpus = cpus_of(share);
    state_.machine.take(cpus);
    changed(share.node);
  }
  set_speed(slot, 1);
}

void Run::changed(NodeId node) {
  if (!residents_.empty()) changed_nodes_.push_back(node);
  observer_->node_changed(node, state_);
}

// A job runs at the speed of its slowest node.
void Run::update_speeds() {
  std::ranges::sort(changed_nodes_);
  changed_nodes_.erase(std::ranges::unique(changed_nodes_).begin(), changed_nodes_.end());
  for (const NodeId node : changed_nodes_) {
    const double here = state_.machine.speed(node);
    for (const Slot slot : residents_[index(node)]) {
      const double before = progress_of(slot).speed;
      if (state_[slot].phase != Phase::running || (here == 1 && before == 1)) continue;
      double speed = 1;
      for (const Share& share : state_[slot].shares) speed = std::min(speed, state_.machine.speed(share.node));
      if (speed != before) set_speed(slot, speed);
    }
  }
  changed_nodes_.clear();
}

void Run::set_speed(Slot slot, double speed) {
  Progress& progress = progress_of(slot);
  progress.work_done += static_cast<double>((state_.now - progress.rated_at).count()) * progress.speed;
  progress.rated_at = state_.now;
  progress.speed = speed;
  set_end_timer(slot);
}

Instant Run::work_ends_at(Slot slot) const {
  const Progress& progress = progress_[index(slot)];
  if (progress.speed == 0) return never;
  const double work_left = static_cast<double>(progress.outcome.work.count()) - progress.work_done;
  return progress.rated_at + Duration{std::llrint(std::max(work_left, 0.0) / progress.speed)};
}

void Run::set_end_timer(Slot slot) {
  const Job& job = state_[slot];
  const Instant deadline = job.phase == Phase::suspended ? never : job.deadline;
  timers_.set(slot, std::min({work_ends_at(slot), deadline, progress_of(slot).outcome.withdrawn_at}));
}

}  // namespace schedcast

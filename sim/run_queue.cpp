// A job's way to the queue, and out of the run.
#include <algorithm>

#include "sim/run.hpp"

namespace schedcast {

Slot Run::enter(const Submission& submission, Duration time_limit) {
  if (free_slots_.empty()) {
    free_slots_.push_back(to_id<Slot>(state_.jobs.size()));
    state_.jobs.emplace_back();
    progress_.emplace_back();
  }
  const Slot slot = free_slots_.back();
  free_slots_.pop_back();
  progress_of(slot) = {.outcome = workload_.outcomes->outcome(submission.job, 0),
                       .not_before = submission.not_before,
                       .ties = submission.ties};
  Job& job = job_at(slot);
  job.shares.clear();
  job = {.id = submission.job,
         .request = submission.request,
         .array = ties_of(slot).array,
         .phase = Phase::blocked,
         .submit = submission.at,
         .time_limit = time_limit,
         .shares = std::move(job.shares)};
  return slot;
}

void Run::arrive(const Submission& submission) {
  const Admission admission = scheduler().admit(submission.request);
  const Slot slot = enter(submission, admission.time_limit);
  if (admission.refusal != nullptr) {
    leave(slot, Fate::rejected, admission.refusal);
  } else {
    consider(slot);
  }
}

// Makes a blocked job eligible if nothing holds it back any more.
void Run::consider(Slot slot) {
  Job& job = job_at(slot);
  const Progress& progress = progress_of(slot);
  const Instant withdrawn_at = progress.outcome.withdrawn_at;
  if (withdrawn_at <= state_.now) {
    withdraw(slot);
    return;
  }
  Instant free_at = progress.not_before;
  if (progress.ties != TiesId::none && job.attempts == 0) {
    const Ties& ties = ties_of(slot);
    free_at = std::max(free_at, gates_.dependencies_met_at(ties, *workload_.links, {job.id, slot}));
    if (free_at <= state_.now && !gates_.take_place(ties, *workload_.links, {job.id, slot})) free_at = never;
  }
  if (free_at > state_.now) {
    timers_.set(slot, std::min(free_at, withdrawn_at));
    return;
  }
  job.phase = Phase::waiting;
  // Only a job from a snapshot can have been eligible before the run first saw it so.
  job.eligible = batch_.restored ? free_at : state_.now;
  timers_.set(slot, withdrawn_at);
  batch_.eligible.push_back(slot);
  observer_->became_eligible(job, state_);
}

void Run::withdraw(Slot slot) {
  if (state_[slot].phase == Phase::waiting) batch_.withdrawn.push_back(slot);
  leave(slot, Fate::withdrawn, nullptr);
}

void Run::leave(Slot slot, Fate fate, const Reason* why) {
  Job& job = job_at(slot);
  const Progress& progress = progress_of(slot);
  if (job.phase == Phase::waiting) observer_->left_queue(job, state_);
  // A job that ran, was requeued and never ran again still counts as started.
  if (job.attempts > 0 && !started(fate)) fate = Fate::killed;
  job.phase = Phase::gone;
  timers_.set(slot, never);
  if (progress.ties != TiesId::none) {
    const bool succeeded = fate == Fate::completed && progress.outcome.ending == Ending::succeeds;
    gates_.left(ties_of(slot), *workload_.links, {job.id, slot}, job.attempts > 0, succeeded, state_.now);
  }
  observer_->finished(job, fate, scheduler().in_own_words(why), state_);
  gone_.push_back(slot);
}

const Reason& Run::why_waiting(Slot slot) const {
  const Job& job = state_[slot];
  if (job.phase != Phase::blocked) return scheduler().why_waiting(slot, state_);
  const Reason* gate = gates_.why_closed(ties_of(slot), *workload_.links, {job.id, slot}, state_.now);
  const Reason& otherwise = progress_[index(slot)].not_before == never ? reasons::held : reasons::begin_time;
  return *scheduler().in_own_words(gate != nullptr ? gate : &otherwise);
}

}  // namespace schedcast

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "sim/gates.hpp"
#include "sim/scheduler.hpp"
#include "sim/timers.hpp"
#include "sim/workload.hpp"

namespace schedcast {

// The jobs that a run finds in place when it starts.
struct Snapshot {
  struct Running {
    Submission submission;
    Instant start;
    std::vector<Share> shares;
  };
  // Needed only where other jobs depend on it.
  struct Finished {
    Submission submission;
    Instant start;
    Instant end;
    bool succeeded = true;
  };

  Instant at;
  std::vector<Submission> waiting;
  std::vector<Running> running;
  std::vector<Finished> finished;
};

// One simulation. A copy is independent, and costs O(live jobs + nodes + the scheduler's state).
class Run final : private Control {
 public:
  Run(const std::shared_ptr<const Cluster>& cluster, const Scheduler& scheduler, Workload workload,
      std::optional<Snapshot> snapshot = std::nullopt);

  // Plays the next instant unless it is later than `until`. Returns whether there was one.
  bool step(Observer& observer, Instant until = never);
  // Plays every instant up to that one, and then stands at it, so that questions are answered as of then.
  void advance_to(Instant at, Observer& observer);
  // Plays to the end, and reports the jobs that are left as never started.
  void finish(Observer& observer);

  // From now on jobs arrive from this list.
  void replace_arrivals(std::span<const Submission> arrivals) { workload_.arrivals = arrivals; }
  // Gives live and later jobs new outcomes. A running job keeps the work that it has done.
  void replace_outcomes(const OutcomeSource& outcomes);

  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] const Scheduler& scheduler() const { return *scheduler_.pointer; }
  // For a job that is blocked or waiting.
  [[nodiscard]] const Reason& why_waiting(Slot slot) const;

 private:
  // The engine's private side of a live job.
  struct Progress {
    Outcome outcome;
    Instant not_before;
    Instant rated_at;  // when `work_done` was last brought up to date
    double work_done = 0;
    double speed = 1;
    TiesId ties = TiesId::none;
    std::uint32_t requeues = 0;
  };
  struct NodeEvent {
    Instant at;
    const Outage* outage;
    bool begins;
  };
  struct OwnedScheduler {
    explicit OwnedScheduler(const Scheduler& original) : pointer(original.clone()) {}
    OwnedScheduler(const OwnedScheduler& other) : pointer(other.pointer->clone()) {}
    OwnedScheduler(OwnedScheduler&&) noexcept = default;
    OwnedScheduler& operator=(OwnedScheduler other) noexcept {
      pointer.swap(other.pointer);
      return *this;
    }
    std::unique_ptr<Scheduler> pointer;
  };

  // The instant's events, in run.cpp.
  [[nodiscard]] Instant next_instant();
  void restore(const Snapshot& snapshot);
  void apply(const NodeEvent& event);
  void fire(Slot slot);
  void pass_gates();
  void end_batch();

  // A job's way to the queue and out of the run, in run_queue.cpp.
  [[nodiscard]] Slot enter(const Submission& submission, Duration time_limit);
  void arrive(const Submission& submission);
  void consider(Slot slot);
  void withdraw(Slot slot);
  void leave(Slot slot, Fate fate, const Reason* why);

  // A job's time on the nodes, in run_attempt.cpp.
  void start(Slot slot, std::span<const Share> shares, Instant deadline) override;
  void preempt(Slot slot, const Reason& why, std::optional<Duration> pause) override;
  void suspend(Slot slot) override;
  void resume(Slot slot) override;
  void occupy(Slot slot, std::span<const Share> shares, Instant since, Instant deadline);
  void vacate(Slot slot);
  void end_attempt(Slot slot);
  void requeue(Slot slot, Duration pause);
  void changed(NodeId node);
  void set_speed(Slot slot, double speed);
  void update_speeds();
  [[nodiscard]] Instant work_ends_at(Slot slot) const;
  void set_end_timer(Slot slot);

  [[nodiscard]] Job& job_at(Slot slot) { return state_.jobs[index(slot)]; }
  [[nodiscard]] Progress& progress_of(Slot slot) { return progress_[index(slot)]; }
  [[nodiscard]] const Ties& ties_of(Slot slot) const {
    return workload_.links->ties[index(progress_[index(slot)].ties)];
  }

  State state_;
  Workload workload_;
  OwnedScheduler scheduler_;
  std::optional<Snapshot> snapshot_;  // until the first step
  std::shared_ptr<const std::vector<NodeEvent>> node_events_;
  std::size_t next_node_event_ = 0;
  Instant wake_at_ = never;

  std::vector<Progress> progress_;  // by slot
  std::vector<Slot> free_slots_;
  Timers timers_;
  Gates gates_;
  std::vector<std::vector<Slot>> residents_;  // by node, and only where speeds can change

  // Valid within a step.
  Observer* observer_ = nullptr;
  Batch batch_;
  std::vector<Slot> gone_;
  std::vector<Slot> requeued_;
  std::vector<NodeId> changed_nodes_;
};

}  // namespace schedcast

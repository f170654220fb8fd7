#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "sim/job.hpp"
#include "sim/machine.hpp"
#include "sim/reason.hpp"

namespace schedcast {

// All that a scheduler or an observer may know of a run.
struct State {
  Instant now;
  Machine machine;
  std::vector<Job> jobs;  // by slot

  [[nodiscard]] const Job& operator[](Slot slot) const { return jobs[index(slot)]; }
};

// What happened at one instant. The jobs in it can be read until the scheduler returns, even those that have left.
struct Batch {
  std::vector<Slot> adopted;    // already running in the snapshot that the run starts from
  std::vector<Slot> stopped;    // no longer running; those that ended by themselves come in order of start
  std::vector<Slot> eligible;   // free to start, in order of submission
  std::vector<Slot> withdrawn;  // were waiting, perhaps only since this batch
  bool nodes_changed = false;
  bool restored = false;  // this batch holds a snapshot
};

// A scheduler's hands. Each call takes effect at once, and is not echoed in a batch.
class Control {
 public:
  virtual void start(Slot job, std::span<const Share> shares, Instant deadline) = 0;
  // Ends the attempt, and loses its work. The job is eligible again after the pause; with none, it is killed.
  virtual void preempt(Slot job, const Reason& why, std::optional<Duration> pause) = 0;
  // A suspended job gives up its CPUs, keeps the rest, and is not charged time against its limit.
  virtual void suspend(Slot job) = 0;
  virtual void resume(Slot job) = 0;

 protected:
  ~Control() = default;
};

struct Admission {
  const Reason* refusal = nullptr;
  Duration time_limit = century;
};

// The one seam between the engine and a model.
class Scheduler {
 public:
  virtual ~Scheduler() = default;
  [[nodiscard]] virtual std::unique_ptr<Scheduler> clone() const = 0;

  [[nodiscard]] virtual Admission admit(RequestId request) const = 0;
  // Returns when to be called even if nothing happens: later than now, or `never` if waiting alone changes nothing.
  virtual Instant react(const Batch& batch, const State& state, Control& control) = 0;
  [[nodiscard]] virtual const Reason& why_waiting(Slot job, const State& state) const = 0;
  // When a waiting job will start at the latest, if the scheduler has promised that.
  [[nodiscard]] virtual Instant planned_start(Slot /*job*/) const { return never; }

  // The pause before a job whose node went down is eligible again; none if such a job is killed.
  [[nodiscard]] virtual std::optional<Duration> pause_after_node_failure(RequestId request) const = 0;
  // The scheduler's own name for one of the engine's reasons.
  [[nodiscard]] virtual const Reason* in_own_words(const Reason* reason) const { return reason; }
};

// Takes the results of a run. The state already shows each change when it is reported.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void became_eligible(const Job& /*job*/, const State& /*state*/) {}
  virtual void left_queue(const Job& /*job*/, const State& /*state*/) {}
  virtual void node_changed(NodeId /*node*/, const State& /*state*/) {}
  // Once for each job.
  virtual void finished(const Job& /*job*/, Fate /*fate*/, const Reason* /*why*/, const State& /*state*/) {}
};

}  // namespace schedcast

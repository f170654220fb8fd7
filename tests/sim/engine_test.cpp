#include <gtest/gtest.h>

#include <functional>
#include <map>

#include "sim/run.hpp"
#include "tests/support/scenario.hpp"

namespace schedcast::test {
namespace {

constexpr std::array textbook_policies{"fcfs", "easy", "conservative"};
constexpr std::nullopt_t none = std::nullopt;

TEST(Engine, EndsAJobAtItsLimit) {
  const auto run =
      Scenario{}.pool(3).job("short", {.run = 59min}).job("exact", {.run = 60min}).job("long", {.run = 61min}).run();
  EXPECT_EQ(run.end_of("short"), 59min);
  EXPECT_EQ(run.fate_of("exact"), "completed");
  EXPECT_EQ(run.end_of("long"), 60min);
  EXPECT_EQ(run.fate_of("long"), "timeout");
}

TEST(Engine, CountsAWaitFromTheBeginTime) {
  const auto run = Scenario{}
                       .pool(1)
                       .job("later", {.begin = 10min})
                       .job("held", {.begin = never.time_since_epoch()})
                       .job("now", {.submit = 1min})
                       .run();
  EXPECT_EQ(run.start_of("now"), 1min);
  EXPECT_EQ(run.eligible_of("later"), 10min);
  EXPECT_EQ(run.start_of("later"), 61min);
  EXPECT_EQ(run.fate_of("held"), "never_started: held");
}

TEST(Dependencies, HoldAJobUntilTheirConditionIsMet) {
  const struct {
    const char* after;
    std::optional<Duration> starts;
  } cases[] = {
      {"after:good", 5min},
      {"after:good+7", 12min},
      {"afterok:good", 15min},
      {"afterany:bad", 20min},
      {"bad", 20min},
      {"afternotok:bad", 20min},
      {"afterok:bad", none},
      {"afternotok:good", none},
      {"afterany:good:bad", 20min},
      {"afterok:good,afternotok:bad", 20min},
      {"afterany:good?afterany:bad", 15min},
      {"afternotok:good?afterany:bad", 20min},
      {"afternotok:good?afterok:bad", none},
      {"after:gone", 3min},
      {"afternotok:gone", 3min},
      {"afterany:huge", 0min},
      {"afterok:huge", none},
      {"afterok:not_in_the_trace", 0min},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.after);
    const auto run = Scenario{}
                         .pool(4)
                         .job("good", {.run = 10min, .begin = 5min})
                         .job("bad", {.run = 20min, .state = RecordedState::failed})
                         .job("gone", {.begin = 1h, .withdrawn_at = 3min})
                         .job("huge", {.cpus = 5})
                         .job("job", {.after = c.after})
                         .run();
    EXPECT_EQ(run.start_of("job"), c.starts);
    EXPECT_EQ(run.fate_of("job"), c.starts ? "completed" : "never_started: dependency_never_satisfied");
  }
}

TEST(Dependencies, RememberAJobThatLeftLongAgo) {
  const auto run = Scenario{}.pool(1).job("a", {}).job("b", {.submit = 9h, .after = "afterok:a"}).run();
  EXPECT_EQ(run.start_of("b"), 9h);
}

TEST(Dependencies, OnAnArrayMeanAllOfItOrTheMatchingTask) {
  const auto run = Scenario{}
                       .pool(9)
                       .job("1_1", {.run = 10min})
                       .job("1_2", {.run = 20min})
                       .job("2_1", {.after = "aftercorr:1"})
                       .job("2_2", {.after = "aftercorr:1"})
                       .job("3", {.after = "afterok:1"})
                       .job("4", {.after = "afterok:1_1"})
                       .run();
  EXPECT_EQ(run.start_of("2_1"), 10min);
  EXPECT_EQ(run.start_of("2_2"), 20min);
  EXPECT_EQ(run.start_of("3"), 20min);
  EXPECT_EQ(run.start_of("4"), 10min);
}

TEST(Dependencies, ASingletonWaitsForEveryEarlierJobOfItsUserAndName) {
  const auto run = Scenario{}
                       .pool(9)
                       .job("1", {.run = 30min, .name = "x", .user = "ann"})
                       .job("2", {.run = 10min, .name = "x", .user = "ann"})
                       .job("3", {.after = "singleton", .name = "x", .user = "ann"})
                       .job("4", {.after = "singleton", .withdrawn_at = 5min, .name = "x", .user = "ann"})
                       .job("5", {.after = "singleton", .name = "x", .user = "ann"})
                       .job("6", {.after = "singleton", .name = "x", .user = "bob"})
                       .run();
  EXPECT_EQ(run.start_of("3"), 30min);
  EXPECT_EQ(run.start_of("5"), 90min);
  EXPECT_EQ(run.start_of("6"), 0min);
}

TEST(Dependencies, ACycleNeitherHangsTheRunNorBlocksOthers) {
  const auto run = Scenario{}
                       .pool(1)
                       .job("a", {.after = "afterany:b"})
                       .job("b", {.after = "afterany:a"})
                       .job("self", {.after = "after:self"})
                       .job("free", {})
                       .run();
  for (const char* job : {"a", "b", "self"}) EXPECT_EQ(run.fate_of(job), "never_started: dependency");
  EXPECT_EQ(run.start_of("free"), 0min);
}

TEST(Dependencies, ThatAreAlreadyMetDoNotDisturbARequeuedJob) {
  const auto run = Scenario{}
                       .nodes(1, {.cpus = 2})
                       .set("requeue=yes")
                       .outage(OutageKind::down, "n1", 30min, 40min)
                       .job("first", {.run = 10min})
                       .job("second", {.run = 30min})
                       .job("job", {.after = "afterany:first?afterany:second"})
                       .run();
  EXPECT_EQ(run.start_of("job"), 40min);
  EXPECT_EQ(run.fate_of("job"), "completed");
}

TEST(Arrays, RunNoMoreTasksAtOnceThanTheirThrottle) {
  const auto run = Scenario{}
                       .pool(9)
                       .job("7_1", {.run = 10min, .array_limit = 2})
                       .job("7_2", {.run = 30min, .array_limit = 2})
                       .job("7_3", {.withdrawn_at = 5min, .array_limit = 2})
                       .job("7_4", {.run = 15min, .array_limit = 2})
                       .job("7_5", {.array_limit = 2})
                       .run();
  EXPECT_EQ(run.start_of("7_2"), 0min);
  EXPECT_EQ(run.fate_of("7_3"), "withdrawn");
  EXPECT_EQ(run.start_of("7_4"), 10min);
  EXPECT_EQ(run.eligible_of("7_5"), 25min);
  EXPECT_EQ(run.start_of("7_5"), 25min);
}

TEST(Withdrawal, FreesTheQueueOrEndsTheJobIfItHasStarted) {
  for (const char* policy : textbook_policies) {
    SCOPED_TRACE(policy);
    const auto run = Scenario{}
                         .pool(3)
                         .policy(policy)
                         .job("running", {})
                         .job("wide", {.cpus = 3, .withdrawn_at = 10min})
                         .job("behind", {.limit = 2h})
                         .job("lucky", {.limit = 2h, .withdrawn_at = 25min})
                         .run();
    EXPECT_EQ(run.fate_of("wide"), "withdrawn");
    EXPECT_EQ(run.start_of("behind"), 10min);
    EXPECT_EQ(run.start_of("lucky"), 10min);
    EXPECT_EQ(run.end_of("lucky"), 25min);
    EXPECT_EQ(run.fate_of("lucky"), "killed: withdrawn");
  }
}

TEST(Attempts, OfTheTraceAreRunInTurn) {
  const auto run =
      Scenario{}.pool(1).job("again", {.run = 5min, .earlier_attempts = "600+120"}).job("other", {.run = 3min}).run();
  EXPECT_EQ(run.start_of("other"), 10min);
  EXPECT_EQ(run.eligible_of("again"), 12min);
  EXPECT_EQ(run.start_of("again"), 13min);
  EXPECT_EQ(run.end_of("again"), 18min);
}

TEST(Outages, KillRequeueOrSpareTheJobsOnTheNode) {
  const struct {
    OutageKind kind;
    const char* requeue;
    const char* fate;
    Duration ends, next_starts;
  } cases[] = {
      {OutageKind::down, "requeue=no", "killed: node_failure", 20min, 90min},
      {OutageKind::down, "requeue=yes", "completed", 150min, 150min},
      {OutageKind::drain, "requeue=no", "completed", 60min, 90min},
  };
  for (const char* policy : textbook_policies) {
    for (const auto& c : cases) {
      SCOPED_TRACE(testing::Message() << policy << ", " << c.requeue << ", " << c.fate);
      const auto run = Scenario{}
                           .nodes(2)
                           .policy(policy)
                           .set(c.requeue)
                           .outage(c.kind, "n2", 20min, 90min)
                           .job("job", {.nodes = 2})
                           .job("next", {.submit = 30min, .nodes = 2})
                           .run();
      EXPECT_EQ(run.fate_of("job"), c.fate);
      EXPECT_EQ(run.end_of("job"), c.ends);
      EXPECT_EQ(run.start_of("next"), c.next_starts);
    }
  }
}

TEST(Outages, MayOverlap) {
  const auto run = Scenario{}
                       .nodes(1)
                       .outage(OutageKind::down, "n1", 0min, 20min)
                       .outage(OutageKind::drain, "n1", 10min, 30min)
                       .job("job", {})
                       .run();
  EXPECT_EQ(run.start_of("job"), 30min);
}

TEST(Outages, ThatNeverEndStrandOnlyTheJobsThatNeedTheNode) {
  for (const char* policy : textbook_policies) {
    SCOPED_TRACE(policy);
    const auto run = Scenario{}
                         .nodes(2)
                         .policy(policy)
                         .set("requeue=yes")
                         .outage(OutageKind::down, "n1", 10min)
                         .job("cut", {.nodes = 2})
                         .job("wide", {.submit = 15min, .nodes = 2})
                         .job("narrow", {.submit = 20min})
                         .run();
    EXPECT_EQ(run.fate_of("cut"), "killed: nodes_down");
    EXPECT_EQ(run.end_of("cut"), 10min);
    EXPECT_EQ(run.fate_of("wide"), "never_started: nodes_down");
    EXPECT_EQ(run.start_of("narrow"), 20min);
    EXPECT_EQ(run.hosts_of("narrow"), "n2");
  }
}

Scenario overcommitted(int nodes) {
  return Scenario{}.nodes(nodes, {.cpus = 4, .gpus = {{"", 2}}}).set("overcommit.extra_cpus_for_gpu_jobs=1");
}

TEST(Overcommit, SlowsTheNodesJobsWhileTheyHoldMoreCpusThanItHas) {
  // Five slots on four CPUs run at 0.8, so the GPU job's 20 minutes take 25, and the other job loses 5.
  const auto run = overcommitted(1)
                       .job("cpu", {.cpus = 4, .run = 40min})
                       .job("no_gpu", {.submit = 5min, .limit = 10min})
                       .job("gpu", {.submit = 10min, .gpus = 1, .run = 20min})
                       .run();
  EXPECT_EQ(run.start_of("gpu"), 10min);
  EXPECT_EQ(run.end_of("gpu"), 35min);
  EXPECT_EQ(run.end_of("cpu"), 45min);
  EXPECT_EQ(run.start_of("no_gpu"), 45min);
}

TEST(Overcommit, CanPushAJobPastItsLimit) {
  const auto run = overcommitted(1).job("cpu", {.cpus = 4, .run = 58min}).job("gpu", {.gpus = 1, .run = 20min}).run();
  EXPECT_EQ(run.fate_of("cpu"), "timeout");
  EXPECT_EQ(run.end_of("cpu"), 60min);
}

TEST(Overcommit, SlowsAWideJobToItsSlowestNode) {
  const auto run =
      overcommitted(2).job("wide", {.nodes = 2, .cpus = 8, .run = 40min}).job("gpu", {.gpus = 1, .run = 20min}).run();
  EXPECT_EQ(run.end_of("wide"), 45min);
}

// Notes how each job left, in minutes.
struct Log final : Observer {
  void finished(const Job& job, Fate fate, const Reason* /*why*/, const State& state) override {
    const auto minutes = [](Instant at) { return at == never ? "-" : std::to_string(at.time_since_epoch() / 1min); };
    lines[index(job.id)] = minutes(job.start) + " to " + minutes(state.now) + " " + std::string(name_of(fate));
  }
  std::map<std::size_t, std::string> lines;
};

TEST(Snapshot, SeedsRunningWaitingAndFinishedJobs) {
  for (const char* policy : textbook_policies) {
    SCOPED_TRACE(policy);
    const Scenario scenario = Scenario{}
                                  .pool(2)
                                  .policy(policy)
                                  .job("finished", {})
                                  .job("running", {.run = 50min})
                                  .job("waiting", {.cpus = 2, .after = "afterok:finished"})
                                  .job("later", {.submit = 40min});
    const Trace trace = scenario.trace();
    const Model model = scenario.bind(trace);
    const Share cpu{.amount = {.cpus = one_cpu, .cpus_without_gpu = one_cpu}};
    const Snapshot snapshot{.at = Instant{30min},
                            .waiting = {trace.submissions[2]},
                            .running = {{trace.submissions[1], Instant{20min}, {cpu}}},
                            .finished = {{trace.submissions[0], Instant{0min}, Instant{5min}}}};
    Workload workload = trace.workload();
    workload.arrivals = workload.arrivals.subspan(3);
    Log log;
    schedcast::Run(model.cluster, *model.scheduler, workload, snapshot).finish(log);
    EXPECT_EQ(log.lines, (decltype(log.lines){
                             {1, "20 to 70 completed"}, {2, "70 to 130 completed"}, {3, "130 to 190 completed"}}));
  }
}

TEST(Copies, TakeOtherArrivalsAndOutcomesWithoutTouchingTheOriginal) {
  struct Quarters final : OutcomeSource {
    [[nodiscard]] Outcome outcome(JobId /*job*/, std::uint32_t /*requeues*/) const override { return {.work = 15min}; }
  } const quarters;
  const Scenario scenario = Scenario{}.pool(1).job("a", {}).job("b", {.submit = 10min}).job("c", {.submit = 20min});
  const Trace trace = scenario.trace();
  const Model model = scenario.bind(trace);
  Log original;
  schedcast::Run run(model.cluster, *model.scheduler, trace.workload());
  while (run.step(original, Instant{10min})) {
  }
  EXPECT_EQ(run.why_waiting(Slot{1}).code, "resources");

  const std::array late{Submission{Instant{5h}, Instant{5h}, JobId{2}}};
  Log changed;
  schedcast::Run copy = run;
  copy.replace_arrivals(late);
  copy.replace_outcomes(quarters);
  copy.finish(changed);
  run.finish(original);
  using Lines = decltype(original.lines);
  EXPECT_EQ(changed.lines, (Lines{{0, "0 to 15 completed"}, {1, "15 to 30 completed"}, {2, "300 to 315 completed"}}));
  EXPECT_EQ(original.lines, (Lines{{0, "0 to 60 completed"}, {1, "60 to 120 completed"}, {2, "120 to 180 completed"}}));
}

constexpr Reason displaced{"displaced", "made way for a later job"};
using Act = std::function<void(Control&, Slot)>;

// Runs one job at a time, the newest first, and leaves it to the test how the one before makes way.
class NewestFirst final : public Scheduler {
 public:
  explicit NewestFirst(Act make_way) : make_way_(std::move(make_way)) {}
  [[nodiscard]] std::unique_ptr<Scheduler> clone() const override { return std::make_unique<NewestFirst>(*this); }
  [[nodiscard]] Admission admit(RequestId /*request*/) const override { return {.time_limit = 1h}; }
  [[nodiscard]] const Reason& why_waiting(Slot /*job*/, const State& /*state*/) const override { return displaced; }
  [[nodiscard]] std::optional<Duration> pause_after_node_failure(RequestId /*request*/) const override { return none; }

  Instant react(const Batch& batch, const State& state, Control& control) override {
    const Share cpu{.amount = {.cpus = one_cpu}};
    for (const Slot job : batch.eligible) {
      if (state.machine.free_cpus() == 0) make_way_(control, Slot{0});
      control.start(job, {&cpu, 1}, state.now + 1h);
    }
    if (!batch.stopped.empty() && state[Slot{0}].phase == Phase::suspended) control.resume(Slot{0});
    return never;
  }

 private:
  Act make_way_;
};

Log play_newest_first(Act make_way) {
  const Trace trace = Scenario{}.job("old", {.run = 55min}).job("new", {.submit = 10min, .run = 20min}).trace();
  Log log;
  Run(std::make_shared<const Cluster>(make_pool(one_cpu)), NewestFirst(std::move(make_way)), trace.workload())
      .finish(log);
  return log;
}

TEST(Control, SuspendsRequeuesOrKillsAJob) {
  const struct {
    Act make_way;
    const char* old_job;
  } cases[] = {
      {[](Control& control, Slot job) { control.suspend(job); }, "0 to 75 completed"},
      {[](Control& control, Slot job) { control.preempt(job, displaced, 25min); }, "35 to 90 completed"},
      {[](Control& control, Slot job) { control.preempt(job, displaced, none); }, "0 to 10 killed"},
  };
  for (const auto& c : cases) {
    const Log log = play_newest_first(c.make_way);
    EXPECT_EQ(log.lines.at(0), c.old_job);
    EXPECT_EQ(log.lines.at(1), "10 to 30 completed");
  }
}

TEST(Control, RefusesToOverfillANode) {
  EXPECT_THROW(play_newest_first([](Control&, Slot) {}), std::logic_error);
}

}  // namespace
}  // namespace schedcast::test

// What must hold on any cluster and workload. SCHEDCAST_TEST_SEEDS asks for more cases than the usual 150.
#include <gtest/gtest.h>

#include <bit>
#include <cstdlib>
#include <map>

#include "models/textbook/rules.hpp"
#include "sim/random.hpp"
#include "sim/run.hpp"
#include "tests/support/scenario.hpp"

namespace schedcast::test {
namespace {

// Times are whole minutes, so that many events fall on one instant.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : random_(seed) {}

  Scenario scenario(const char* policy, bool with_outages) {
    Scenario scenario;
    scenario.policy(policy);
    const int nodes = random_.chance(0.15) ? 0 : upto(6);
    if (nodes == 0) scenario.pool(4 + upto(12));
    bool any_gpu = false;
    for (int node = 1; node <= nodes; ++node) {
      const NodeSpec spec = draw_node();
      any_gpu = any_gpu || !spec.gpus.empty();
      scenario.nodes(1, spec);
      while (with_outages && random_.chance(0.4)) {
        const Duration from = minutes(150);
        scenario.outage(random_.chance(0.5) ? OutageKind::down : OutageKind::drain, "n" + std::to_string(node), from,
                        random_.chance(0.1) ? std::nullopt : std::optional(from + minutes(60)));
      }
    }
    if (any_gpu && random_.chance(0.5)) scenario.set("overcommit.extra_cpus_for_gpu_jobs=2");
    if (random_.chance(0.5)) scenario.set("requeue=yes");
    constexpr int ids = 40;
    for (int id = 1; id <= ids; ++id) {
      JobSpec job = draw_job(ids);
      const int tasks = random_.chance(0.15) ? 1 + upto(4) : 0;
      if (tasks == 0) scenario.job(std::to_string(id), job);
      job.array_limit = upto(3) - 1;
      for (int task = 1; task <= tasks; ++task) {
        draw_outcome(job);
        scenario.job(std::to_string(id) + "_" + std::to_string(task), job);
      }
    }
    return scenario;
  }

 private:
  int upto(int most) { return 1 + static_cast<int>(random_.below(most)); }
  Duration minutes(int most) { return upto(most) * 1min; }
  std::string one_of(std::initializer_list<const char*> words) { return words.begin()[random_.below(words.size())]; }

  NodeSpec draw_node() {
    NodeSpec node{.cpus = 2 * upto(4), .memory_mib = 500L * upto(4), .features = {one_of({"a", "b"})}};
    for (const char* type : {"x", "y"}) {
      if (random_.chance(0.45)) node.gpus.push_back({type, upto(3)});
    }
    return node;
  }

  JobSpec draw_job(int ids) {
    JobSpec job{.submit = minutes(120), .cpus = static_cast<double>(upto(upto(10))), .limit = 10 * minutes(5)};
    if (random_.chance(0.1)) job.cpus -= 0.5;
    if (random_.chance(0.4)) job.nodes = upto(3);
    if (random_.chance(0.3)) job.gpus = upto(upto(5));
    if (random_.chance(0.4)) job.gpu_type = one_of({"x", "y", "x|y"});
    if (random_.chance(0.5)) job.memory_mib = upto(1200);
    if (random_.chance(0.15)) job.features = one_of({"a", "b", "a|b"});
    if (random_.chance(0.05)) job.limit.reset();
    if (random_.chance(0.1)) job.begin = job.submit + minutes(30);
    if (random_.chance(0.05)) job.earlier_attempts = one_of({"120+0", "60+300 0+0"});
    const auto clause = [&] {
      return one_of({"after:", "afterany:", "afterok:", "afternotok:", "aftercorr:"}) + std::to_string(upto(ids));
    };
    if (random_.chance(0.25)) job.after = clause();
    if (!job.after.empty() && random_.chance(0.5)) (job.after += one_of({",", "?"})) += clause();
    draw_outcome(job);
    return job;
  }

  void draw_outcome(JobSpec& job) {
    job.run = minutes(40) - 1min;
    job.withdrawn_at = random_.chance(0.12) ? std::optional(job.submit + minutes(40) - 1min) : std::nullopt;
    job.state = random_.chance(0.2) ? RecordedState::failed : RecordedState::completed;
  }

  Random random_;
};

template <class Check>
void for_each_case(std::initializer_list<const char*> policies, bool with_outages, Check check) {
  const char* asked = std::getenv("SCHEDCAST_TEST_SEEDS");
  const std::uint64_t seeds = asked != nullptr ? std::stoull(asked) : 150;
  for (const char* policy : policies) {
    for (std::uint64_t seed = 0; seed < seeds && !testing::Test::HasFailure(); ++seed) {
      SCOPED_TRACE(testing::Message() << policy << ", seed " << seed);
      EXPECT_NO_THROW(check(Dice(seed).scenario(policy, with_outages)));
    }
  }
}

template <class Check>
void for_each_case(Check check) {
  for_each_case({"fcfs", "easy", "conservative"}, true, check);
}

// Calls `look` on the state after each instant.
template <class Look>
void watch(const Trace& trace, const Model& model, Look look) {
  Observer nobody;
  Run run(model.cluster, *model.scheduler, trace.workload());
  while (run.step(nobody)) look(run);
}

// Each job's departures, in full.
struct Ledger final : Observer {
  void finished(const Job& job, Fate fate, const Reason* why, const State& state) override {
    std::vector<std::int64_t>& entry = entries[job.id];
    for (const Instant at : {job.eligible, job.start, state.now}) entry.push_back(at.time_since_epoch().count());
    entry.insert(entry.end(), {static_cast<std::int64_t>(fate), job.attempts, why == nullptr ? 0 : 1});
    for (const Share& share : job.shares) {
      entry.insert(entry.end(), {static_cast<std::int64_t>(share.node), share.amount.cpus, share.amount.memory_mib,
                                 static_cast<std::int64_t>(share.devices)});
    }
    ++departures;
  }
  std::map<JobId, std::vector<std::int64_t>> entries;
  std::size_t departures = 0;
};

Ledger play(const Trace& trace, const Model& model) {
  Ledger ledger;
  Run(model.cluster, *model.scheduler, trace.workload()).finish(ledger);
  return ledger;
}

// Adds up the running jobs' shares afresh, without the engine's own books.
void check_nodes(const Trace& trace, const Cluster& cluster, const State& state) {
  struct Held {
    std::int64_t cpus = 0, cpus_without_gpu = 0, memory_mib = 0;
    std::uint64_t devices = 0;
  };
  std::vector<Held> held(cluster.nodes.size());
  for (const Job& job : state.jobs) {
    if (job.phase != Phase::running) continue;
    const Request& request = trace.requests[job.request];
    Held total;
    int gpus = 0;
    for (const Share& share : job.shares) {
      Held& node = held[index(share.node)];
      ASSERT_EQ(node.devices & share.devices, 0);
      node.devices |= share.devices;
      gpus += std::popcount(share.devices);
      for (Held* sum : {&node, &total}) {
        sum->cpus += share.amount.cpus;
        sum->cpus_without_gpu += request.gpus == 0 ? share.amount.cpus : 0;
        sum->memory_mib += share.amount.memory_mib;
      }
      for (const Outage& outage : cluster.outages) {
        const Instant at = outage.kind == OutageKind::down ? state.now : job.start;
        ASSERT_FALSE(outage.node == share.node && outage.from <= at && at < outage.until);
      }
    }
    ASSERT_EQ(total.cpus, request.cpus);
    if (cluster.is_pool) continue;
    ASSERT_EQ(total.memory_mib, request.memory_mib);
    ASSERT_EQ(gpus, request.gpus);
    ASSERT_TRUE(request.nodes == 0 || request.nodes == std::ssize(job.shares));
  }
  for (std::size_t i = 0; i < held.size(); ++i) {
    const Node& node = cluster.nodes[i];
    ASSERT_LE(held[i].cpus, node.cpus + node.extra_cpus_for_gpu_jobs);
    ASSERT_LE(held[i].cpus_without_gpu, node.cpus);
    ASSERT_LE(held[i].memory_mib, node.memory_mib);
    ASSERT_EQ(held[i].devices >> node.schedulable().gpu_count(), 0);
  }
}

TEST(Properties, NoResourceIsEverOverAllocated) {
  for_each_case([](const Scenario& scenario) {
    const Trace trace = scenario.trace();
    const Model model = scenario.bind(trace);
    watch(trace, model, [&](const schedcast::Run& run) { check_nodes(trace, *model.cluster, run.state()); });
  });
}

// Holds every start against what has happened before it.
class StartChecker final : public Observer {
 public:
  explicit StartChecker(const Trace& trace) : trace_(trace), jobs_(trace.size()) {}

  void became_eligible(const Job& job, const State& state) override {
    Seen& seen = jobs_[index(job.id)];
    EXPECT_FALSE(seen.left || seen.waiting);
    EXPECT_GE(state.now, trace_.submissions[index(job.id)].not_before);
    seen.waiting = seen.admitted = true;
    const Ties& ties = ties_of(index(job.id));
    const auto met = [&](const Dependency& dependency) { return is_met(dependency); };
    EXPECT_TRUE(ties.any_suffices && !ties.dependencies.empty() ? std::ranges::any_of(ties.dependencies, met)
                                                                : std::ranges::all_of(ties.dependencies, met));
    if (const std::uint32_t at_once = trace_.links.groups[index(ties.array)].at_once; at_once > 0) {
      EXPECT_LE(count(ties.array, [](const Seen& task) { return task.admitted && !task.left; }), at_once);
    }
  }
  void left_queue(const Job& job, const State& /*state*/) override {
    EXPECT_TRUE(std::exchange(jobs_[index(job.id)].waiting, false));
    jobs_[index(job.id)].began = true;
  }
  void finished(const Job& job, Fate fate, const Reason* why, const State& state) override {
    Seen& seen = jobs_[index(job.id)];
    const Record& record = trace_.records[index(job.id)];
    EXPECT_FALSE(std::exchange(seen.left, true));
    seen.began = true;
    seen.failed = fate != Fate::completed || record.state == RecordedState::failed;
    if (fate == Fate::completed || fate == Fate::timeout) {
      EXPECT_GE(job.start, job.eligible);
      EXPECT_LE(state.now - job.start, job.time_limit);
      EXPECT_GE(state.now - job.start, fate == Fate::timeout ? job.time_limit : record.run_time);
    }
    if (state.machine.cluster().outages.empty() && record.earlier_attempts == NameId::none) {
      EXPECT_EQ(job.attempts, started(fate) ? 1 : 0);
    }
    if (fate == Fate::withdrawn) {
      EXPECT_EQ(state.now, record.end);
    }
    if (fate == Fate::never_started) {
      EXPECT_TRUE(why == &textbook::nodes_down || !seen.admitted) << why->code;
    }
  }
  [[nodiscard]] bool all_left() const { return std::ranges::all_of(jobs_, &Seen::left); }

 private:
  struct Seen {
    bool admitted = false, waiting = false, began = false, left = false, failed = false;
  };

  [[nodiscard]] const Ties& ties_of(std::size_t job) const {
    return trace_.links.ties[index(trace_.submissions[job].ties)];
  }
  template <class Holds>
  [[nodiscard]] std::uint32_t count(GroupId group, Holds holds) const {
    std::uint32_t found = 0;
    for (std::size_t job = 0; job < jobs_.size(); ++job) {
      if ((ties_of(job).self == group || ties_of(job).array == group) && holds(jobs_[job])) ++found;
    }
    return found;
  }
  [[nodiscard]] bool is_met(const Dependency& dependency) const {
    if (dependency.condition == Condition::started) {
      return count(dependency.on, [](const Seen& job) { return !job.began; }) == 0;
    }
    if (count(dependency.on, [](const Seen& job) { return !job.left; }) > 0) return false;
    const bool failed = count(dependency.on, [](const Seen& job) { return job.failed; }) > 0;
    return dependency.condition == Condition::ended || failed == (dependency.condition == Condition::failed);
  }

  const Trace& trace_;
  std::vector<Seen> jobs_;
};

TEST(Properties, NoJobStartsEarlyOrTwiceOrGetsLost) {
  for_each_case([](const Scenario& scenario) {
    const Trace trace = scenario.trace();
    const Model model = scenario.bind(trace);
    StartChecker checker(trace);
    schedcast::Run(model.cluster, *model.scheduler, trace.workload()).finish(checker);
    EXPECT_TRUE(checker.all_left());
  });
}

TEST(Properties, ARunCopiedAndContinuedEqualsTheUnbrokenOne) {
  for_each_case([](const Scenario& scenario) {
    const Trace trace = scenario.trace();
    const Model model = scenario.bind(trace);
    Ledger ledger;
    auto run = std::make_unique<schedcast::Run>(model.cluster, *model.scheduler, trace.workload());
    for (int steps = 1; run->step(ledger); ++steps) {
      if (steps % 7 != 0) continue;
      // The original plays on and is destroyed, which must leave the copy alone.
      const auto original = std::exchange(run, std::make_unique<schedcast::Run>(*run));
      Observer nobody;
      original->step(nobody);
    }
    run->finish(ledger);
    EXPECT_EQ(ledger.departures, trace.size());
    EXPECT_EQ(ledger.entries, play(trace, model).entries);
  });
}

TEST(Properties, ShortcutsChangeNoStartAndNoNode) {
  for_each_case([](const Scenario& scenario) {
    const Trace trace = scenario.trace();
    EXPECT_EQ(play(trace, scenario.bind(trace, true)).entries, play(trace, scenario.bind(trace, false)).entries);
  });
}

// When a shape first fits, if the running jobs last to their limits and nothing else starts.
Instant first_fit(const textbook::Shape& shape, const State& state, const std::vector<const Job*>& running) {
  Instant first = never;
  for (const Job* last : running) {
    std::vector<Resources> free;
    for (const Node& node : state.machine.cluster().nodes) free.push_back(node.schedulable());
    for (const Job* job : running) {
      if (job->deadline <= last->deadline) continue;
      for (const Share& share : job->shares) free[index(share.node)] -= share.amount;
    }
    std::vector<Share> shares;
    const auto free_on = [&](NodeId node) { return free[index(node)]; };
    if (textbook::place(shape, state.machine.up(), free_on, shares)) first = std::min(first, last->deadline);
  }
  return first;
}

// The jobs that wait after this instant, and those that started in it, in the queue's order.
std::vector<const Job*> queue_before_starts(const State& state, std::map<std::pair<JobId, int>, int>& joined,
                                            int step) {
  std::vector<const Job*> queue;
  const auto key = [](const Job* job) {
    return std::pair<JobId, int>{job->id, job->attempts + (job->phase == Phase::waiting ? 1 : 0)};
  };
  for (const Job& job : state.jobs) {
    if (job.phase != Phase::waiting && job.phase != Phase::running) continue;
    if (joined.try_emplace(key(&job), step).first->second < 0) continue;
    queue.push_back(&job);
  }
  std::ranges::sort(queue, {}, [&](const Job* job) { return std::pair{joined[key(job)], job->id}; });
  for (const Job* job : queue) {
    if (job->phase == Phase::running) joined[key(job)] = -1;
  }
  return queue;
}

TEST(Properties, EasyNeverDelaysItsHeadJob) {
  int backfills = 0;
  for_each_case({"easy"}, true, [&](const Scenario& scenario) {
    const Trace trace = scenario.trace();
    const Model model = scenario.bind(trace);
    const textbook::Rules rules(*model.cluster, trace.requests, false, false);
    std::map<std::pair<JobId, int>, int> joined;
    int step = 0;
    watch(trace, model, [&](const schedcast::Run& run) {
      const State& state = run.state();
      const std::vector<const Job*> queue = queue_before_starts(state, joined, step++);
      const auto head = std::ranges::find_if(queue, [&](const Job* job) {
        return job->phase == Phase::waiting &&
               rules.could_ever_fit(*rules.demand(job->request).shape, state.machine.up());
      });
      if (head == queue.end()) return;
      std::vector<const Job*> running;
      std::vector<const Job*> without_backfill;
      for (const Job& job : state.jobs) {
        if (job.phase != Phase::running) continue;
        running.push_back(&job);
        if (std::find(head, queue.end(), &job) == queue.end()) without_backfill.push_back(&job);
      }
      backfills += running == without_backfill ? 0 : 1;
      const textbook::Shape& shape = *rules.demand((*head)->request).shape;
      EXPECT_EQ(first_fit(shape, state, running), first_fit(shape, state, without_backfill));
    });
  });
  EXPECT_GT(backfills, 0);
}

// Outages void plans, so there are none here.
TEST(Properties, ConservativeNeverStartsAJobLaterThanFirstPlanned) {
  int plans = 0;
  for_each_case({"conservative"}, false, [&](const Scenario& scenario) {
    const Trace trace = scenario.trace();
    const Model model = scenario.bind(trace);
    std::map<std::pair<JobId, std::uint32_t>, Instant> promised;
    watch(trace, model, [&](const schedcast::Run& run) {
      for (std::size_t slot = 0; slot < run.state().jobs.size(); ++slot) {
        const Job& job = run.state().jobs[slot];
        if (job.phase != Phase::waiting) continue;
        const Instant planned = run.scheduler().planned_start(to_id<Slot>(slot));
        Instant& before = promised.try_emplace({job.id, job.attempts}, planned).first->second;
        EXPECT_LE(planned, before);
        before = planned;
        EXPECT_GT(planned, run.state().now);
        EXPECT_NE(planned, never);
        ++plans;
      }
    });
  });
  EXPECT_GT(plans, 0);
}

}  // namespace
}  // namespace schedcast::test

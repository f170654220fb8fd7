// What must hold under any Slurm configuration. SCHEDCAST_TEST_SEEDS asks for more cases than the usual 150.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <bit>
#include <cstdlib>
#include <map>

#include "models/slurm/config/read_config.hpp"
#include "models/slurm/reasons.hpp"
#include "sim/random.hpp"
#include "sim/run.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenario.hpp"
#include "workloads/formats.hpp"
#include "workloads/generate.hpp"
#include "workloads/reshape.hpp"

namespace schedcast::test {
namespace {

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : random_(seed) {}

  // Writes the configuration into the folder.
  Scenario scenario(const Scratch& folder) {
    std::string conf = selection();
    conf += priority();
    conf += scheduler_parameters();
    for (int node = 1; node <= nodes_; ++node) conf += node_line(node);
    for (int partition = 1; partition <= partitions_; ++partition) conf += partition_line(partition);
    folder.write("slurm.conf", conf);
    folder.write("sacctmgr.txt", accounts());

    Scenario scenario;
    scenario.policy(folder.path()).set("Release=" + one_of({"22.05", "24.11", "26.05"}));
    if (conf.find("Gres=") != std::string::npos && random_.chance(0.3)) {
      scenario.set("overcommit.extra_cpus_for_gpu_jobs=2");
    }
    while (random_.chance(0.5)) {
      const Duration from = time(150);
      const std::optional<Duration> until = random_.chance(0.03) ? std::nullopt : std::optional(from + time(60));
      const OutageKind kind = random_.chance(0.5) ? OutageKind::down : OutageKind::drain;
      scenario.outage(kind, fmt::format("n{}", upto(nodes_)), from, until);
    }
    add_jobs(scenario);
    return scenario;
  }

 private:
  static constexpr int ids = 50;
  using Words = std::initializer_list<const char*>;

  int upto(int most) { return 1 + static_cast<int>(random_.below(most)); }
  // In some cases times are whole minutes, so that many events fall on one instant.
  Duration time(int minutes) { return on_minutes_ ? Duration{upto(minutes) * 1min} : upto(minutes * 60) * 1s; }
  std::string one_of(Words words) { return words.begin()[random_.below(words.size())]; }
  // Each by that chance, with a number from 1 to N for "<N>".
  std::string some_of(double chance, std::string_view after_each, Words words) {
    std::string text;
    for (const char* word : words) {
      if (random_.chance(chance)) (text += filled(word)) += after_each;
    }
    return text;
  }
  std::string filled(std::string text) {
    for (std::size_t at = text.find('<'); at != std::string::npos; at = text.find('<')) {
      text.replace(at, text.find('>') + 1 - at, std::to_string(upto(std::stoi(text.substr(at + 1)))));
    }
    return text;
  }

  std::string selection() {
    if (random_.chance(0.12)) return "SelectType=select/linear\nDefMemPerNode=500\n";
    std::string text = "SelectType=select/cons_tres\nSelectTypeParameters=";
    text += some_of(0.15, ",", {"CR_LLN", "CR_ONE_TASK_PER_CORE"});
    text += one_of({"CR_CPU", "CR_CPU_Memory", "CR_Core", "CR_Core_Memory", "CR_Core_Memory", "CR_Socket_Memory"});
    return text + "\n" + some_of(0.9, "\n", {"DefMemPerCPU=<2>00"});
  }

  std::string priority() {
    std::string text = random_.chance(0.15) ? "PriorityType=priority/basic\n" : "PriorityType=priority/multifactor\n";
    text += some_of(0.7, "\n",
                    {"PriorityWeightFairshare=<1000>", "PriorityWeightAge=<1000>", "PriorityWeightJobSize=<1000>",
                     "PriorityMaxAge=<120>", "PriorityDecayHalfLife=<120>", "AccountingStorageEnforce=limits"});
    text += some_of(0.2, "\n",
                    {"PriorityWeightPartition=<300>", "PriorityWeightQOS=<300>", "PriorityFavorSmall=YES",
                     "PriorityWeightTRES=cpu=<300>,gres/gpu=<300>", "PriorityCalcPeriod=<9>", "OverTimeLimit=<5>",
                     "JobRequeue=0", "MaxMemPerCPU=<3>50", "EnforcePartLimits=ALL"});
    const std::string flags = some_of(
        0.2, ",",
        {"NO_FAIR_TREE", "DEPTH_OBLIVIOUS", "ACCRUE_ALWAYS", "INCR_ONLY", "MAX_TRES", "SMALL_RELATIVE_TO_TIME"});
    return flags.empty() ? text : text + "PriorityFlags=" + flags + "\n";
  }

  std::string scheduler_parameters() {
    const std::string list =
        some_of(0.13, ",",
                {"sched_interval=<200>", "batch_sched_delay=<20>", "default_queue_depth=<5>", "partition_job_depth=<5>",
                 "sched_max_job_start=<3>", "pack_serial_at_end", "bf_interval=<100>", "bf_window=<90>",
                 "bf_resolution=<600>", "bf_window_linear=<300>", "bf_max_job_test=<12>", "bf_max_job_user=<3>",
                 "bf_max_job_part=<6>", "bf_max_job_assoc=<3>", "bf_max_job_user_part=<3>"}) +
        some_of(0.13, ",",
                {"bf_max_job_start=<2>", "bf_node_space_size=1<4>", "bf_max_job_array_resv=<2>",
                 "bf_min_age_reserve=<2000>", "bf_min_prio_reserve=<1000>", "bf_job_part_count_reserve=<3>",
                 "bf_one_resv_per_job"});
    return some_of(0.08, "\n", {"SchedulerType=sched/builtin"}) + "SchedulerParameters=" + list + "bf_continue\n";
  }

  std::string node_line(int node) {
    if (node == 1 || random_.chance(0.4)) {
      node_kind_ = filled("Sockets=<2> CoresPerSocket=<4> ThreadsPerCore=<2> RealMemory=<4>000 Features=");
      node_kind_ += one_of({"a ", "b ", "a,b "});
      node_kind_ += some_of(0.3, " ", {"Weight=<3>"});
      node_kind_ += filled(one_of({"", "Gres=gpu:x:<3>", "Gres=gpu:x:<2>,gpu:y:<2>"}));
    }
    return fmt::format("NodeName=n{} {}\n", node, node_kind_);
  }

  std::string partition_line(int partition) {
    const int first = upto(nodes_);
    const int last = first - 1 + upto(nodes_ - first + 1);
    return fmt::format("PartitionName=p{} Nodes={} {}{}\n", partition,
                       partition == 1 ? "ALL Default=YES" : fmt::format("n[{}-{}]", first, last),
                       some_of(0.4, " ", {"PriorityTier=<2>", "PriorityJobFactor=<3>"}),
                       some_of(0.08, " ",
                               {"LLN=YES", "OverSubscribe=EXCLUSIVE", "MaxTime=45", "MaxNodes=<3>", "MinNodes=2",
                                "TRESBillingWeights=CPU=1,Mem=2G,GRES/gpu=4"}));
  }

  std::string accounts() {
    std::string text = "add qos high Priority=10 UsageFactor=2\n";
    for (const char* line :
         {"account d1", "account d2", "account g1 Parent=d1", "account g2 Parent=d1", "user u1 Account=g1",
          "user u2 Account=g1", "user u3 Account=g2", "user u4 Account=d2", "user u5 Account=d2"}) {
      text += fmt::format("add {} Fairshare={}\n", line, one_of({"1", "1", "1", "2", "5", "0", "parent"}));
    }
    return text;
  }

  void add_jobs(Scenario& scenario) {
    JobSpec asked;
    for (int id = 1; id <= ids; ++id) {
      // Users repeat themselves, and equal requests share a line in the queue.
      if (id == 1 || random_.chance(0.6)) asked = draw_request();
      JobSpec job = asked;
      job.submit = time(120);
      if (random_.chance(0.1)) job.begin = job.submit + time(30);
      if (random_.chance(0.12)) job.after = filled(one_of({"after:<50>", "afterany:<50>", "afterok:<50>"}));
      const int tasks = random_.chance(0.15) ? 1 + upto(6) : 0;
      if (tasks == 0) scenario.job(std::to_string(id), with_outcome(job));
      job.array_limit = upto(3) - 1;
      for (int task = 1; task <= tasks; ++task) scenario.job(fmt::format("{}_{}", id, task), with_outcome(job));
    }
  }

  JobSpec draw_request() {
    JobSpec job{.cpus = static_cast<double>(upto(upto(12))), .limit = upto(50) * 1min, .user = filled("u<5>")};
    if (random_.chance(0.4)) job.nodes = upto(upto(3));
    job.cpus = std::max<double>(job.cpus, job.nodes);
    if (random_.chance(0.2)) job.gpus = upto(upto(4));
    if (random_.chance(0.3)) job.gpu_type = one_of({"x", "y"});
    if (random_.chance(0.4)) job.memory_mib = upto(1500);
    if (random_.chance(0.15)) job.features = one_of({"a", "b", "a|b"});
    if (random_.chance(0.05)) job.limit.reset();
    for (int partition = 1; partition <= partitions_; ++partition) {
      if (random_.chance(0.4)) job.queue += fmt::format("{}p{}", job.queue.empty() ? "" : ",", partition);
    }
    job.options = some_of(0.04, " ",
                          {"exclude=n<2>", "exclusive", "nice=<300>", "nodelist=n<2>", "nodes=1-<3>", "priority=<999>",
                           "qos=high", "spread-job", "threads-per-core=1"});
    return job;
  }

  JobSpec with_outcome(JobSpec job) {
    job.run = random_.chance(0.05) ? 0s : time(35);
    if (random_.chance(0.08)) job.withdrawn_at = job.submit + time(40);
    if (random_.chance(0.15)) job.state = RecordedState::failed;
    return job;
  }

  Random random_;
  int nodes_ = 1 + upto(8);
  int partitions_ = upto(3);
  bool on_minutes_ = random_.chance(0.4);
  std::string node_kind_;
};

struct Case {
  Scenario scenario;
  Trace trace;
  std::vector<Submission> arrivals;
  Model model;

  [[nodiscard]] Run run(const Model& under) const {
    Workload workload = trace.workload();
    workload.arrivals = arrivals;
    return {under.cluster, *under.scheduler, workload};
  }
};

template <class Check>
void for_each_case(Check check) {
  const char* asked = std::getenv("SCHEDCAST_TEST_SEEDS");
  const std::uint64_t seeds = asked != nullptr ? std::stoull(asked) : 150;
  const Scratch folder;
  for (std::uint64_t seed = 0; seed < seeds && !testing::Test::HasFailure(); ++seed) {
    Case one{.scenario = Dice(seed).scenario(folder)};
    SCOPED_TRACE(fmt::format("seed {}\n{}", seed, read_file(folder.path("slurm.conf"))));
    one.trace = one.scenario.trace();
    one.arrivals = jitter(one.trace, seed % 2 * 1s, seed);
    one.model = one.scenario.bind(one.trace);
    check(one);
  }
}

// Each job's departures, in full.
struct Ledger final : Observer {
  void finished(const Job& job, Fate fate, const Reason* why, const State& /*state*/) override {
    std::string& entry = entries[job.id];
    entry += fmt::format("{} {} after {} attempts, from {} ms on", name_of(fate), why == nullptr ? "" : why->code,
                         job.attempts, job.start.time_since_epoch().count());
    for (const Share& share : job.shares) {
      entry += fmt::format(" n{}:{}:{}M:{}", index(share.node) + 1, to_cpus(share.amount.cpus), share.amount.memory_mib,
                           share.devices);
    }
    ++departures;
  }
  std::map<JobId, std::string> entries;
  std::size_t departures = 0;
};

Ledger play(Run run) {
  Ledger ledger;
  run.finish(ledger);
  return ledger;
}

void expect_same(const Trace& trace, const Ledger& one, const Ledger& other) {
  ASSERT_EQ(one.departures, trace.size());
  ASSERT_EQ(other.departures, trace.size());
  for (const auto& [job, entry] : one.entries) ASSERT_EQ(entry, other.entries.at(job)) << trace.labels[index(job)];
}

TEST(SlurmProperties, ShortcutsChangeNoStartAndNoNode) {
  for_each_case(
      [](const Case& c) { expect_same(c.trace, play(c.run(c.model)), play(c.run(c.scenario.bind(c.trace, false)))); });
}

TEST(SlurmProperties, ARunCopiedAndContinuedEqualsTheUnbrokenOne) {
  for_each_case([](const Case& c) {
    Ledger ledger;
    auto run = std::make_unique<schedcast::Run>(c.run(c.model));
    for (int steps = 1; run->step(ledger); ++steps) {
      if (steps % 7 != 0) continue;
      // The original plays on and is destroyed, which must leave the copy alone.
      const auto original = std::exchange(run, std::make_unique<schedcast::Run>(*run));
      Observer nobody;
      original->step(nobody);
    }
    run->finish(ledger);
    expect_same(c.trace, ledger, play(c.run(c.model)));
  });
}

void check_grant(const Request& request, const Job& job, const State& state) {
  MilliCpus cpus = 0;
  int gpus = 0;
  for (const Share& share : job.shares) {
    cpus += share.amount.cpus;
    gpus += std::popcount(share.devices);
    for (const Outage& outage : state.machine.cluster().outages) {
      const Instant at = outage.kind == OutageKind::down ? state.now : job.start;
      ASSERT_FALSE(outage.node == share.node && outage.from <= at && at < outage.until);
    }
  }
  ASSERT_GE(cpus, request.cpus);
  ASSERT_GE(gpus, request.gpus);
  ASSERT_TRUE(request.options != NameId::none || request.nodes == 0 || request.nodes == std::ssize(job.shares));
}

// Adds up the running jobs' shares afresh, without the engine's own books.
void check_nodes(const Trace& trace, const State& state) {
  struct Held {
    std::int64_t cpus = 0, cpus_without_gpu = 0, memory_mib = 0;
    std::uint64_t devices = 0;
  };
  const std::vector<Node>& nodes = state.machine.cluster().nodes;
  std::vector<Held> held(nodes.size());
  for (const Job& job : state.jobs) {
    if (job.phase != Phase::running) continue;
    SCOPED_TRACE(trace.labels[index(job.id)]);
    check_grant(trace.requests[job.request], job, state);
    for (const Share& share : job.shares) {
      Held& node = held[index(share.node)];
      ASSERT_EQ(node.devices & share.devices, 0);
      node.devices |= share.devices;
      node.cpus += share.amount.cpus;
      node.cpus_without_gpu += share.devices == 0 ? share.amount.cpus : 0;
      node.memory_mib += share.amount.memory_mib;
    }
  }
  for (std::size_t i = 0; i < held.size(); ++i) {
    ASSERT_LE(held[i].cpus, nodes[i].cpus + nodes[i].extra_cpus_for_gpu_jobs);
    ASSERT_LE(held[i].cpus_without_gpu, nodes[i].cpus);
    ASSERT_LE(held[i].memory_mib, nodes[i].memory_mib);
    ASSERT_EQ(held[i].devices >> nodes[i].schedulable().gpu_count(), 0);
  }
}

TEST(SlurmProperties, JobsGetWhatTheyAskAndNothingIsOverAllocated) {
  for_each_case([](const Case& c) {
    Observer nobody;
    for (schedcast::Run run = c.run(c.model); !HasFailure() && run.step(nobody);) check_nodes(c.trace, run.state());
  });
}

struct FateChecker final : Observer {
  explicit FateChecker(const Trace& played) : trace(played) {}

  void finished(const Job& job, Fate fate, const Reason* why, const State& state) override {
    SCOPED_TRACE(trace.labels[index(job.id)]);
    ++fates[fate];
    if (started(fate)) {
      EXPECT_GE(job.start, std::max(job.submit, trace.submissions[index(job.id)].not_before));
    }
    if (fate == Fate::completed) {
      EXPECT_GE(job.start, job.eligible);
      EXPECT_GE(state.now - job.start, trace.records[index(job.id)].run_time);
    }
    // Slurm cuts the start to a whole second.
    if (fate == Fate::timeout) {
      EXPECT_GT(state.now - job.start, job.time_limit - 1s);
    }
    // On a machine that is whole and idle, no job is left waiting for its turn.
    if (fate == Fate::never_started && state.machine.up().count() == std::ssize(state.machine.cluster().nodes)) {
      EXPECT_TRUE(why != &slurm::reasons::resources && why != &slurm::reasons::priority &&
                  why != &slurm::reasons::nodes_not_available)
          << why->code;
    }
  }
  const Trace& trace;
  std::map<Fate, std::size_t> fates;
};

TEST(SlurmProperties, NoJobStartsEarlyOrIsLeftBehind) {
  std::size_t jobs = 0;
  std::map<Fate, std::size_t> fates;
  for_each_case([&](const Case& c) {
    FateChecker checker(c.trace);
    c.run(c.model).finish(checker);
    jobs += c.trace.size();
    for (const auto& [fate, count] : checker.fates) fates[fate] += count;
  });
  // The cases are worth little unless every fate comes up and most jobs run.
  EXPECT_EQ(fates.size(), 6);
  EXPECT_GT(fates[Fate::completed] + fates[Fate::timeout], jobs / 2);
}

TEST(SlurmSites, ShortcutsChangeNothingOnKth) {
  SKIP_WITHOUT_SHARED();
  const Scratch scratch;
  const std::string log = read_file(shared_path("traces/swf/KTH-SP2-1996-2.1-cln.swf.xz"));
  const Trace trace = read_trace(scratch.write("kth.swf", log.substr(0, log.find('\n', log.size() / 8) + 1)));
  const auto played = [&](bool shortcuts) {
    const Model model = bind_policy(load_policy(shared_path("speed/slurm-kth")), trace, {.shortcuts = shortcuts});
    return play({model.cluster, *model.scheduler, trace.workload()});
  };
  const Ledger quick = played(true);
  EXPECT_TRUE(quick.entries.begin()->second.starts_with("completed")) << quick.entries.begin()->second;
  expect_same(trace, quick, played(false));
}

// Jobs that fit the partition's first node, from users that the site does not know.
Trace workload_for(const slurm::Config& config, const slurm::Partition& partition) {
  const Node& node = config.cluster.nodes[index(partition.nodes.front())];
  const std::int64_t cores = node.cpus / one_cpu / node.threads_per_core;
  const Trace made = generate({.jobs = 300, .nodes = 1, .cpus_per_node = cores, .gpus_per_node = 0, .gpu_share = 0});
  Scenario scenario;
  for (std::size_t job = 0; job < made.size(); ++job) {
    const Request& request = made.request_of(job);
    scenario.job(std::string(made.labels[job]),
                 {.submit = made.submissions[job].at.time_since_epoch(),
                  .cpus = to_cpus(request.cpus),
                  .limit = std::min(request.time_limit.value_or(1h), partition.max_time.value_or(century)),
                  .run = made.records[job].run_time,
                  .user = std::string(made.text(request.user)),
                  .account = partition.allow_accounts.empty() ? "" : partition.allow_accounts.front(),
                  .queue = partition.name,
                  .options = partition.allow_qos.empty() ? "" : "qos=" + partition.allow_qos.front()});
  }
  return scenario.trace();
}

TEST(SlurmSites, EachPartitionOfEachPublicConfigurationRunsJobs) {
  SKIP_WITHOUT_SHARED();
  int partitions = 0;
  for (const auto& site : std::filesystem::directory_iterator(shared_path("site-configs/slurm"))) {
    const Policy policy = load_policy(site.path());
    const slurm::Config config = slurm::read_config(policy, Scenario{}.job("1", {}).trace(), {});
    for (const slurm::Partition& partition : config.partitions) {
      if (partition.state != slurm::PartitionState::up || partition.nodes.empty()) continue;
      SCOPED_TRACE(site.path() / partition.name);
      ++partitions;
      const Trace trace = workload_for(config, partition);
      const Model model = bind_policy(policy, trace);
      EXPECT_EQ(model.unmodelled.size(), config.unmodelled.size());
      for (const JobResult& job : replay(trace, model).jobs) {
        if (started(job.fate)) continue;
        ADD_FAILURE() << job.reason->code;
        break;
      }
    }
  }
  EXPECT_GE(partitions, 29);
}

}  // namespace
}  // namespace schedcast::test

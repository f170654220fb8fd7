// Slurm's rules, with expected values worked by hand. Timers count from the first submission.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <bit>
#include <cmath>

#include "models/slurm/scheduler.hpp"
#include "sim/run.hpp"
#include "sim/text/units.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenario.hpp"

namespace schedcast::slurm {
namespace {

using test::JobSpec;
using test::Scenario;
using Jobs = std::vector<JobSpec>;

struct Case {
  const char* story;
  std::string sets;  // separated by spaces
  Jobs jobs;
  std::string expected;
};

Jobs operator+(Jobs jobs, const Jobs& more) {
  jobs.insert(jobs.end(), more.begin(), more.end());
  return jobs;
}

class Slurm : public testing::Test {
 protected:
  // Four nodes; `left` and `right` are the halves of `all`.
  void site(std::string_view each_node, std::string_view settings = "") const {
    folder_.write("slurm.conf", fmt::format("SelectType=select/cons_tres\n{}\nNodeName=n[1-4] {}\n"
                                            "PartitionName=all Nodes=ALL Default=YES\n"
                                            "PartitionName=left Nodes=n[1-2]\nPartitionName=right Nodes=n[3-4]\n",
                                            settings, each_node));
  }

  // Jobs are numbered from 1, and those with a name are tasks of that array.
  [[nodiscard]] Scenario scenario(std::string_view sets, const Jobs& jobs) const {
    Scenario made;
    made.policy(folder_.path()).set("Release=22.05");
    for (const std::string_view assignment : split(sets, " ")) made.set(std::string(assignment));
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      made.job(fmt::format("{}{}{}", jobs[i].name, jobs[i].name.empty() ? "" : "_", i + 1), jobs[i]);
    }
    return made;
  }

  // The second in which each job starts.
  void expect_starts(std::initializer_list<Case> cases) const {
    for (const Case& c : cases) {
      for (const bool shortcuts : {true, false}) {
        std::vector<std::string> starts;
        for (const JobResult& job : scenario(c.sets, c.jobs).run(shortcuts).schedule.jobs) {
          starts.push_back(started(job.fate) ? std::to_string(job.start.time_since_epoch() / 1s) : "-");
        }
        EXPECT_EQ(fmt::format("{}", fmt::join(starts, " ")), c.expected) << c.story;
      }
    }
  }

  // What the last job is given on each node, or why it is not run.
  void expect_grants(std::initializer_list<Case> cases) const {
    struct Teller final : Observer {
      void finished(const Job& job, Fate fate, const Reason* why, const State& /*state*/) override {
        if (job.id != last) return;
        if (!started(fate)) parts = {fmt::format("{}: {}", name_of(fate), why->code)};
        for (const Share& share : job.shares) {
          parts.push_back(fmt::format("n{}:{}", index(share.node) + 1, share.amount.cpus / one_cpu));
          if (share.amount.memory_mib > 0) parts.back() += fmt::format(":{}M", share.amount.memory_mib);
          if (share.devices != 0) parts.back() += fmt::format(":gpu{}", std::popcount(share.devices));
        }
      }
      JobId last{};
      std::vector<std::string> parts;
    };
    for (const Case& c : cases) {
      const Scenario made = scenario(c.sets, c.jobs);
      const Trace trace = made.trace();
      const Model model = made.bind(trace);
      Teller teller;
      teller.last = to_id<JobId>(trace.size() - 1);
      schedcast::Run(model.cluster, *model.scheduler, trace.workload()).finish(teller);
      EXPECT_EQ(fmt::format("{}", fmt::join(teller.parts, " ")), c.expected) << c.story;
    }
  }

  // Valid until the next call.
  const BoundSite& bound(std::string_view sets, const JobSpec& job) {
    const Scenario made = scenario(sets, {job});
    model_ = made.bind(made.trace());
    return dynamic_cast<const SlurmScheduler&>(*model_.scheduler).site();
  }

  test::Scratch folder_;
  Model model_;
};

TEST_F(Slurm, TheMainSchedulerRunsOnItsTimers) {
  site("CPUs=2", "SchedulerType=sched/builtin\nSelectTypeParameters=CR_CPU");
  const Jobs four{{}, {.submit = 1s}, {.submit = 10s}, {.submit = 11s}};
  const Jobs burst = Jobs{{}} + Jobs(6, {.submit = 10s, .name = "9"});
  expect_starts({
      {"passes are 3 s apart", "", four, "0 3 10 13"},
      {"or further", "SchedulerParameters=batch_sched_delay=20", four, "0 20 20 20"},
      {"the timer comes first", "SchedulerParameters=batch_sched_delay=99,sched_interval=45", four, "0 45 45 45"},
      {"backfill alone", "SchedulerType=sched/backfill SchedulerParameters=sched_interval=-1", four, "0 30 30 30"},
      {"one more than the depth", "SchedulerParameters=default_queue_depth=3", burst, "0 10 10 10 10 60 60"},
      {"a partition's depth binds every pass", "SchedulerParameters=partition_job_depth=2", burst,
       "0 10 10 60 60 120 120"},
      {"starts in a pass", "SchedulerParameters=sched_max_job_start=3", burst, "0 10 10 10 60 60 60"},
  });
}

TEST_F(Slurm, AJobThatDoesNotFitClosesItsPartitionsNodes) {
  site("CPUs=1", "SchedulerType=sched/builtin");
  const JobSpec one{.run = 100s, .queue = "left"};
  const JobSpec two{.nodes = 2, .run = 100s, .queue = "left"};
  const JobSpec brief{.run = 50s, .queue = "left"};
  expect_starts({
      {"to its own partition", "", {one, two, brief}, "0 100 200"},
      {"and to one that overlaps", "", {one, two, {.nodes = 3}}, "0 100 200"},
      {"which keeps its other nodes", "", {one, two, {.nodes = 2}}, "0 100 0"},
      {"a job may take its other partition", "", {one, two, {.queue = "left,right"}}, "0 100 0"},
      {"named nodes close only those", "", {one, {.queue = "left", .options = "nodelist=n1"}, brief}, "0 100 0"},
      {"a young job closes none", "SchedulerParameters=bf_min_age_reserve=999", {one, two, brief}, "0 100 0"},
      {"a higher tier goes first", "partition.all.PriorityTier=2", {one, {.nodes = 4, .run = 70s}}, "70 0"},
  });
}

TEST_F(Slurm, BackfillStartsWhatEndsBeforeThePlan) {
  site("CPUs=1");
  const Jobs wide{{.nodes = 2, .user = "ann"}, {.nodes = 4, .user = "ann"}};
  const auto filler = [](Duration limit, const char* user = "ann", const char* queue = "") {
    return Jobs{{.submit = 100s, .limit = limit, .user = user, .queue = queue}};
  };
  const std::string with = "SchedulerParameters=";
  expect_starts({
      {"at the next cycle", "", wide + filler(10min), "0 3600 120"},
      {"cycles follow bf_interval", with + "bf_interval=45", wide + filler(10min), "0 3600 135"},
      {"or are off", with + "bf_interval=-1", wide + filler(10min), "0 3600 7200"},
      {"ends just as the plan begins", with + "bf_interval=120", wide + filler(58min), "0 3600 7200"},
      {"ends a second sooner", with + "bf_interval=119", wide + filler(58min), "0 3600 119"},
      {"the plan is rounded down to 3000 s", with + "bf_resolution=1000", wide + filler(50min), "0 3600 7200"},
      {"nothing is planned beyond the window", with + "bf_window=30", wide + filler(2h), "0 7320 120"},
      {"nor for a young job", with + "bf_min_age_reserve=600", wide + filler(2h), "0 7300 100"},
      {"nor for a low one", with + "bf_min_prio_reserve=4000000000", wide + filler(2h), "0 7300 100"},
      {"the cycle ends first", with + "bf_max_job_test=1", wide + filler(10min), "0 3600 7200"},
      {"the user has had a turn", with + "bf_max_job_user=1", wide + filler(10min), "0 3600 7200"},
      {"another has not", with + "bf_max_job_user=1", wide + filler(10min, "bob"), "0 3600 120"},
      {"the association has", with + "bf_max_job_assoc=1", wide + filler(10min), "0 3600 7200"},
      {"the partition has", with + "bf_max_job_part=1", wide + filler(10min, "bob"), "0 3600 7200"},
      {"the user has, there", with + "bf_max_job_user_part=1", wide + filler(10min), "0 3600 7200"},
      {"but not here", with + "bf_max_job_user_part=1", wide + filler(10min, "ann", "right"), "0 3600 120"},
      {"one start a cycle", with + "bf_max_job_start=1", wide + filler(10min) + filler(10min), "0 3600 120 150"},
  });
}

TEST_F(Slurm, BackfillPlansOnlyAsMuchAsItMay) {
  site("CPUs=1");
  const JobSpec filler{.submit = 100s, .limit = 3h};
  const Jobs two_wide{{.nodes = 2}, {.nodes = 3}, {.nodes = 4}};
  const Jobs array{{.nodes = 3}, {.nodes = 2, .name = "9"}, {.nodes = 2, .name = "9"}, filler};
  const Jobs either{{.nodes = 3}, {.nodes = 2, .queue = "left,right"}, filler};
  const Jobs brief{{.submit = 100s, .limit = 10min}};
  const std::string with = "SchedulerParameters=";
  expect_starts({
      {"both wide jobs", "", two_wide + Jobs{filler}, "0 3600 7200 10800"},
      {"only the first", with + "bf_job_part_count_reserve=1", two_wide + Jobs{filler}, "0 3600 10920 120"},
      {"a table with room", "", two_wide + brief, "0 3600 7200 120"},
      {"a full one ends the cycle", with + "bf_node_space_size=2", two_wide + brief, "0 3600 7200 3600"},
      {"both tasks", "", array, "0 3600 3600 7200"},
      {"one task", with + "bf_max_job_array_resv=1", array, "0 3600 7200 120"},
      {"in both partitions", "", either, "0 3600 3600"},
      {"in one", with + "bf_one_resv_per_job", either, "0 3600 120"},
  });
}

// The first batch ends at 630 s + 30 s. The second ends at 630 s + 120 s, or + 330 s.
TEST_F(Slurm, AnExpectedStartIsTheEndOfABatchOfJobs) {
  site("CPUs=1");
  const Jobs waiting{{.nodes = 3}, {.submit = 10s, .nodes = 2, .limit = 10min}};
  const Jobs three{{.limit = 10min}, {.limit = 12min}, {.limit = 14min}, {.nodes = 3}, {.submit = 10s, .limit = 12min}};
  expect_starts({
      {"660 s, though it fits at 600 s", "", Jobs{{.limit = 10min}, {.limit = 11min}} + waiting, "0 0 630 30"},
      {"600 s", "", Jobs{{.limit = 10min}, {.limit = 12min}} + waiting, "0 0 600 4200"},
      {"720 s", "", three, "0 0 0 720 840"},
      {"840 s", "SchedulerParameters=bf_window_linear=300", three, "0 0 0 750 30"},
  });
}

TEST_F(Slurm, NodesAreChosenByStrategy) {
  site("CPUs=4", "SelectTypeParameters=CR_CPU");
  const auto busy = [](const char* node, double cpus) {
    return JobSpec{.cpus = cpus, .options = fmt::format("nodelist={}", node)};
  };
  expect_grants({
      {"the fullest node that fits", "", {busy("n2", 3), busy("n3", 1), {.cpus = 2}}, "n3:2"},
      {"but within the smallest run", "", {busy("n2", 4), busy("n4", 3), {}}, "n1:1"},
      {"a run that suffices alone", "", {busy("n2", 4), {.cpus = 6}}, "n3:4 n4:2"},
      {"the lightest first", "node.n[1-3].Weight=9", {busy("n1", 3), {}}, "n4:1"},
      {"the least loaded", "SelectTypeParameters.CR_LLN=yes", {busy("n1", 1), busy("n2", 2), {}}, "n3:1"},
      {"by the partition's wish", "partition.all.LLN=YES", {busy("n1", 1), {}}, "n2:1"},
      {"a serial job at the end", "SchedulerParameters=pack_serial_at_end", {{}}, "n4:1"},
      {"but no other", "SchedulerParameters=pack_serial_at_end", {{.cpus = 2}}, "n1:2"},
      {"spread", "", {{.cpus = 4, .options = "spread-job"}}, "n1:1 n2:1 n3:1 n4:1"},
      {"the top of a range", "", {{.nodes = 1, .options = "nodes=1-2"}}, "n1:1 n2:1"},
      {"no more nodes than tasks", "", {{.nodes = 1, .options = "nodes=1-2 ntasks=1"}}, "n1:1"},
      {"an idle node", "", {{}, {.options = "exclusive"}}, "n2:4"},
      {"by the partition's wish too", "partition.all.OverSubscribe=EXCLUSIVE", {{}, {}}, "n2:4"},
      {"whole nodes", "SelectType=select/linear", {{}, {.cpus = 5}}, "n2:4 n3:4"},
      {"not those excluded", "", {{.options = "exclude=n[1-2]"}}, "n3:1"},
      {"with features", "node.n2.Features=a node.n3.Features=a,b", {{.features = "a&b"}}, "n3:1"},
      {"the higher tier's", "partition.right.PriorityTier=2", {{.queue = "left,right"}}, "n3:1"},
  });
}

TEST_F(Slurm, CpusAndMemoryAreRoundedAndDefaulted) {
  site("Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=16000",
       "SelectTypeParameters=CR_Core_Memory\nDefMemPerCPU=100");
  const std::string select = "SelectTypeParameters=";
  const JobSpec one_thread{.cpus = 3, .options = "threads-per-core=1"};
  expect_grants({
      {"a node's total, to cores", "", {{.cpus = 9, .options = "cpus-per-task=3 ntasks=3"}}, "n1:10:1000M"},
      {"threads", select + "CR_CPU_Memory", {{.cpus = 3}}, "n1:3:300M"},
      {"sockets", select + "CR_Socket_Memory SchedulerParameters=pack_serial_at_end", {{}}, "n4:8:800M"},
      {"a core for each task", select + "CR_Core_Memory,CR_ONE_TASK_PER_CORE", {{.cpus = 3}}, "n1:6:600M"},
      {"idle threads take no memory", "", {one_thread}, "n1:6:300M"},
      {"and CR_CPU does not count them", select + "CR_CPU_Memory", {one_thread}, "n1:3:300M"},
      {"a node's tasks, though it has fewer", "", {{.cpus = 2, .options = "ntasks=2 ntasks-per-node=4"}}, "n1:4:400M"},
      {"exclusive use has only the default memory", "", {{.options = "exclusive"}}, "n1:16:1600M"},
      {"or the total asked", "", {{.cpus = 2, .memory_mib = 9000, .options = "exclusive"}}, "n1:16:9000M"},
      {"one task's total is not doubled", "", {{.memory_mib = 9000}}, "n1:2:9000M"},
      {"the partition's default wins", "partition.all.DefMemPerNode=700", {{}}, "n1:2:700M"},
      {"with none, all of a node's", "DefMemPerCPU=", {{}, {}}, "n2:2:16000M"},
      {"a recorded default follows the new one", "DefMemPerCPU=300", {{.cpus = 2, .memory_mib = 200}}, "n1:2:600M"},
      {"memory spreads a job", "", {{.cpus = 6, .options = "mem-per-cpu=4000"}}, "n1:4:16000M n2:2:8000M"},
      {"unless it is not scheduled", select + "CR_Core", {{.cpus = 6, .options = "mem-per-cpu=4000"}}, "n1:6"},
      {"MaxMemPerCPU multiplies CPUs", "MaxMemPerCPU=1000", {{.options = "mem-per-cpu=3600"}}, "n1:4:3600M"},
      {"or adds them", "MaxMemPerCPU=1000", {{.options = "mem=5500"}}, "n1:6:5500M"},
      {"also for all the memory", "MaxMemPerCPU=2000", {{.options = "mem=0"}}, "n1:8:16000M"},
  });
}

TEST_F(Slurm, AWholeNodesMemoryInTheRecordIsTheDefault) {
  site("CPUs=4 RealMemory=16000", "SelectTypeParameters=CR_CPU_Memory");
  const Jobs recorded{{.nodes = 1, .cpus = 3, .memory_mib = 16000, .options = "nodes=1-"}};
  expect_grants({
      {"on shared nodes", "", recorded, "n1:3:16000M"},
      {"on whole nodes", "SelectType=select/linear SelectTypeParameters=CR_Memory", recorded, "n1:4:16000M"},
      {"so a new default applies", "DefMemPerCPU=100", recorded, "n1:3:300M"},
  });
}

TEST_F(Slurm, ANewDefaultAppliesAlsoWhenItIsInAnotherFile) {
  const auto conf = [&](const char* name, int mib) {
    return folder_.write(name, fmt::format("DefMemPerCPU={}\nNodeName=n CPUs=2 RealMemory=1000\n"
                                           "PartitionName=p Nodes=n Default=YES\n",
                                           mib));
  };
  const std::string trace =
      folder_.write("jobs.csv", "job_id,submit,run_time,cpus,memory_mib\n1,0,60,1,500\n2,0,60,1,500\n");
  const test::Printed printed = test::simulate(
      {"--trace", trace, "--baseline", conf("old/slurm.conf", 500), "--policy", conf("new/slurm.conf", 600)});
  EXPECT_THAT(printed.out, testing::ContainsRegex("worst +[0-9.]+m?s +1m")) << printed.err;
}

TEST_F(Slurm, SaysWhereAChangeCouldNotShow) {
  site("CPUs=1", "PriorityType=priority/multifactor\nPriorityWeightFairshare=1");
  folder_.write("sacctmgr.txt", "add account phys\nadd user ann Account=phys\n");
  EXPECT_THROW(std::ignore = scenario("SchedulerParameters.defer=yes", {{}}).run(), InputError);
  const test::Played run = scenario("", {{.user = "ann"}, {.user = "eve"}}).run();
  EXPECT_THAT(run.model.notes,
              testing::Contains(testing::AllOf(testing::Field(&Note::text, testing::HasSubstr("no association")),
                                               testing::Field(&Note::first, "job 2"))));
}

TEST_F(Slurm, GpusGoByCountAndType) {
  site("CPUs=8 RealMemory=8000 Gres=gpu:a100:2", "SelectTypeParameters=CR_CPU_Memory\nDefMemPerCPU=100");
  expect_grants({
      {"where enough are free", "", {{.gpus = 1}, {.nodes = 1, .gpus = 2}}, "n2:1:100M:gpu2"},
      {"of the type", "node.n3.Gres=gpu:v100:1", {{.gpus = 1, .gpu_type = "v100"}}, "n3:1:100M:gpu1"},
      {"a total may spread", "", {{.gpus = 3, .options = "gpus=3"}}, "n1:1:100M:gpu2 n2:1:100M:gpu1"},
      {"for each task",
       "",
       {{.cpus = 3, .gpus = 3, .options = "gpus-per-task=1 ntasks=3"}},
       "n1:2:200M:gpu2 n2:1:100M:gpu1"},
      {"with their defaults", "DefCpuPerGPU=3 DefMemPerGPU=1500", {{.nodes = 1, .gpus = 2}}, "n1:6:3000M:gpu2"},
      {"exclusive use takes all", "", {{.options = "exclusive"}}, "n1:8:800M:gpu2"},
      {"one on each node at least",
       "",
       {{.nodes = 2, .gpus = 1}},
       "rejected: Invalid generic resource (gres) specification"},
  });
}

constexpr std::string_view two_users = R"(add qos high Priority=10 UsageFactor=3
add qos top Priority=40
add account phys QOS=normal,high
add user ann Account=phys Priority=5
add user bob Account=phys Priority=20
)";

TEST_F(Slurm, RefusesOrKeepsForEverInItsOwnWords) {
  site("CPUs=4 RealMemory=1000", "SelectTypeParameters=CR_CPU_Memory\nAccountingStorageEnforce=associations,qos");
  folder_.write("sacctmgr.txt", two_users);
  const auto ann = [](JobSpec job) {
    job.user = "ann";
    return Jobs{job};
  };
  const std::string no_node = "rejected: Requested node configuration is not available";
  const std::string too_long = "rejected: Requested time limit is invalid (missing or exceeds some limit)";
  const std::string no_account = "rejected: Invalid account or account/partition combination specified";
  const std::string short_left = "partition.left.MaxTime=10 EnforcePartLimits=";
  expect_grants({
      {"partition", "", ann({.queue = "none"}), "rejected: Invalid partition name specified"},
      {"user", "", {{.user = "eve"}}, no_account},
      {"account", "", ann({.account = "chem"}), no_account},
      {"another's QOS", "", ann({.options = "qos=top"}), "rejected: Invalid qos specification"},
      {"nothing enforced", "AccountingStorageEnforce=none", {{.user = "eve", .options = "qos=no"}}, "n1:1:1000M"},
      {"feature", "", ann({.features = "ib"}), "rejected: Invalid feature specification"},
      {"node name", "", ann({.options = "nodelist=n9"}), "rejected: Invalid node name specified"},
      {"GPUs", "", ann({.gpus = 1}), no_node},
      {"memory, even unscheduled", "SelectTypeParameters=CR_CPU", ann({.options = "mem=1001"}), no_node},
      {"more CPUs than a node", "", ann({.nodes = 1, .cpus = 5}), no_node},
      {"more than the partition", "", ann({.nodes = 1, .cpus = 17}), "never_started: PartitionConfig"},
      {"enforced", "EnforcePartLimits=ANY", ann({.cpus = 17}), "rejected: More processors requested than permitted"},
      {"nodes", "partition.all.MaxNodes=2", ann({.nodes = 3}), "never_started: PartitionNodeLimit"},
      {"time", short_left + "NO", ann({.queue = "left"}), "never_started: PartitionTimeLimit"},
      {"one partition suffices", short_left + "ANY", ann({.queue = "left,right"}), "n3:1:1000M"},
      {"or all must", short_left + "ALL", ann({.queue = "left,right"}), too_long},
      {"MaxMemPerNode", "MaxMemPerNode=500", ann({.options = "mem=501"}), "never_started: MaxMemPerLimit"},
      {"down", "partition.all.State=DOWN", ann({}), "never_started: PartitionDown"},
      {"drained", "partition.all.State=DRAIN", ann({}),
       "rejected: Required partition not available (inactive or drain)"},
      {"denied", "partition.all.DenyAccounts=phys", ann({}), "never_started: AccountNotAllowed"},
      {"QOS not allowed", "partition.all.AllowQos=high", ann({}), "never_started: QOSNotAllowed"},
      {"a node is down", "node.n4.State=DOWN", ann({.nodes = 4}), "never_started: ReqNodeNotAvail"},
  });
}

TEST_F(Slurm, GivesEachWaitingJobItsReason) {
  site("CPUs=1");
  const JobSpec task{.array_limit = 1, .name = "9"};
  const Scenario made =
      scenario("", {{.nodes = 4}, {.nodes = 4}, {}, {.after = "afterok:1"}, {.begin = 1h}, task, task});
  const Trace trace = made.trace();
  const Model model = made.bind(trace);
  Observer nobody;
  schedcast::Run run(model.cluster, *model.scheduler, trace.workload());
  while (run.step(nobody, Instant{1min})) continue;
  std::vector<std::string_view> codes;
  for (std::size_t slot = 1; slot < trace.size(); ++slot) codes.push_back(run.why_waiting(to_id<Slot>(slot)).code);
  EXPECT_EQ(fmt::format("{}", fmt::join(codes, " ")),
            "Resources Priority Dependency BeginTime Priority JobArrayTaskLimit");
}

TEST_F(Slurm, RequeuesAJobWhoseNodeFails) {
  site("CPUs=1");
  const struct {
    const char *sets, *options, *fate, *host;
    int start;
  } cases[] = {
      {"", "", "completed", "n2", 500 + 121},
      {"JobRequeue=0", "", "killed: NodeDown", "n1", 0},
      {"", "no-requeue", "killed: NodeDown", "n1", 0},
  };
  for (const auto& c : cases) {
    const auto run =
        scenario(c.sets, {{.run = 30min, .options = c.options}}).outage(OutageKind::down, "n1", 500s).run();
    EXPECT_EQ(run.fate_of("1"), c.fate);
    EXPECT_EQ(run.hosts_of("1"), c.host);
    EXPECT_EQ(run.start_of("1").value_or(-1s) / 1s, c.start);
  }
}

TEST_F(Slurm, EndsAnOverdueJobAtItsNextCheck) {
  site("CPUs=1");
  const struct {
    const char* sets;
    std::optional<Duration> limit;
    int end;
  } cases[] = {
      {"", 10min, 630},
      {"", 541s, 630},
      {"OverTimeLimit=5", 10min, 930},
      {"OverTimeLimit=UNLIMITED", 10min, 3610},
      {"partition.all.MaxTime=20", std::nullopt, 1230},
      {"partition.all.MaxTime=20 partition.all.DefaultTime=5", std::nullopt, 330},
  };
  for (const auto& c : cases) {
    const auto run = scenario(c.sets, {{.limit = 1min}, {.submit = 10s, .limit = c.limit, .run = 1h}}).run();
    EXPECT_EQ(run.end_of("2").value_or(-1s) / 1s, c.end) << c.sets;
  }
}

constexpr std::string_view multifactor = "PriorityType=priority/multifactor\nSelectTypeParameters=CR_CPU_Memory";

// The job has waited an hour. It asks for 2 of 4 nodes, 4 of 16 CPUs, 1000 of 4000 MiB and 6 of 16 GPUs, for 10
// minutes.
TEST_F(Slurm, PriorityIsTheWeightedSumOfItsFactors) {
  site("CPUs=4 RealMemory=1000 Gres=gpu:a100:4", multifactor);
  folder_.write("sacctmgr.txt", two_users);
  const struct {
    const char* sets;
    std::uint32_t priority;
    const char* options = "qos=high";
  } cases[] = {
      {"", 1},
      {"PriorityWeightAge=1000 PriorityMaxAge=4:00:00", 250},
      {"PriorityWeightAge=1000 PriorityMaxAge=30", 1000},
      {"PriorityWeightAge=1000", 5},
      {"PriorityWeightAssoc=1000", 250},
      {"PriorityWeightAssoc=1000 PriorityFlags=NO_NORMAL_ASSOC", 5000},
      {"PriorityWeightQOS=1000", 250},
      {"PriorityWeightQOS=1000 PriorityFlags=NO_NORMAL_QOS", 10'000},
      {"PriorityWeightPartition=1000 partition.left.PriorityJobFactor=8", 125},
      {"PriorityWeightPartition=1000 partition.all.PriorityJobFactor=8 PriorityFlags=NO_NORMAL_PART", 8000},
      {"PriorityWeightJobSize=1000", 375},
      {"PriorityWeightJobSize=1000 PriorityFavorSmall=YES", 625},
      {"PriorityWeightJobSize=1000 PriorityFlags=SMALL_RELATIVE_TO_TIME", 50},
      {"PriorityWeightTRES=cpu=1000,mem=100,node=10", 250 + 25 + 5},
      {"PriorityWeightTRES=gres/gpu=1000,gres/gpu:a100=80", 375 + 30},
      {"PriorityWeightTRES=cpu=1000 PriorityFlags=NO_NORMAL_TRES", 4000},
      {"PriorityWeightAssoc=1 PriorityWeightQOS=100 PriorityFlags=NO_NORMAL_ALL", 1005},
      {"PriorityWeightFairshare=1000", 1000},
      {"PriorityWeightJobSize=1000", 300, "nice=75"},
      {"PriorityWeightJobSize=1000", 1, "nice=999"},
      {"PriorityWeightAge=1000", 77, "priority=77"},
  };
  for (const auto& c : cases) {
    const BoundSite& site = bound(c.sets, {.nodes = 2,
                                           .cpus = 4,
                                           .gpus = 6,
                                           .memory_mib = 1000,
                                           .limit = 10min,
                                           .gpu_type = "a100",
                                           .user = "ann",
                                           .options = c.options});
    Priorities priorities(site);
    priorities.advance(Instant{});
    priorities.advance(Instant{1h + 4min});
    EXPECT_EQ(priorities.of(site.demands.at(0), Instant{}), c.priority) << c.sets << " " << c.options;
  }
}

TEST_F(Slurm, FairTreeGivesNoFactorBeforeItsFirstTick) {
  site("CPUs=1", multifactor);
  const BoundSite& site = bound("PriorityWeightFairshare=1000", {.user = "ann"});
  Priorities priorities(site);
  priorities.advance(Instant{});
  EXPECT_EQ(priorities.of(site.demands.at(0), Instant{}), 1);
  priorities.advance(Instant{1s});
  EXPECT_EQ(priorities.of(site.demands.at(0), Instant{}), 1000);
}

TEST_F(Slurm, PriorityDecidesWhoIsNext) {
  site("CPUs=1", multifactor);
  const auto all_nodes = [](Duration submit, const char* user, std::optional<Duration> begin = std::nullopt) {
    return JobSpec{.submit = submit, .nodes = 4, .begin = begin, .user = user};
  };
  const Jobs users{all_nodes(0s, "ann"), all_nodes(10s, "ann"), all_nodes(20s, "bob")};
  const Jobs ages{all_nodes(0s, "ann"), all_nodes(10s, "ann", 50min), all_nodes(10min, "ann")};
  const std::string shares = "PriorityWeightFairshare=1000 ";
  expect_starts({
      {"the user who has used less", shares, users, "0 7200 3600"},
      {"under classic fair share too", shares + "PriorityFlags=NO_FAIR_TREE", users, "0 7200 3600"},
      {"unless priorities never fall", shares + "PriorityFlags=INCR_ONLY", users, "0 3600 7200"},
      {"or it is first come, first served", shares + "PriorityType=priority/basic", users, "0 3600 7200"},
      {"age counts from eligibility", "PriorityWeightAge=100000", ages, "0 7200 3600"},
      {"or from submission", "PriorityWeightAge=100000 PriorityFlags=ACCRUE_ALWAYS", ages, "0 3600 7200"},
  });
}

// The job has 3 CPUs, 4 GiB and 2 GPUs on one node.
TEST_F(Slurm, BillingFollowsThePartitionsWeights) {
  site("CPUs=4 RealMemory=8192 Gres=gpu:a100:4", multifactor);
  const std::string weights = "partition.all.TRESBillingWeights=CPU=1,Mem=2G,GRES/gpu=2.5 ";
  const std::pair<std::string, double> cases[] = {
      {"", 3},
      {weights, 3 + 8 + 5},
      {weights + "PriorityFlags=MAX_TRES", 8},
      {weights + "PriorityFlags=MAX_TRES_GRES", 8 + 5},
      {"partition.all.TRESBillingWeights=Node=7,GRES/gpu:a100=1,GRES/gpu:v100=100", 7 + 2},
  };
  for (const auto& [sets, expected] : cases) {
    const BoundSite& site = bound(sets, {.nodes = 1, .cpus = 3, .gpus = 2, .memory_mib = 4096});
    const std::vector<Share> shares = site.place_on_empty(*site.demands.at(0).shape, site.partitions[0].nodes);
    EXPECT_DOUBLE_EQ(billing(site.config, site.config.partitions[0], shares), expected) << sets;
  }
}

// Of a job that holds 2 CPUs from 100 s to 700 s. Ticks come every 300 s.
double usage_at(const BoundSite& site, Duration at) {
  const Demand& demand = site.demands.at(0);
  Priorities priorities(site);
  priorities.advance(Instant{100s});
  priorities.job_started({}, {.start = Instant{100s}, .shares = {{.amount = {.cpus = 2 * one_cpu}}}}, demand);
  priorities.advance(Instant{std::min<Duration>(at, 700s)});
  if (at > 700s) priorities.job_ended({}, Instant{700s});
  priorities.advance(Instant{at});
  return priorities.fair_share().usage(demand.association.value_or(0));
}

TEST_F(Slurm, UsageIsChargedAndDecaysAtTicks) {
  site("CPUs=2", fmt::format("{}\nPriorityWeightFairshare=1\nPriorityDecayHalfLife=10", multifactor));
  folder_.write("sacctmgr.txt", two_users);
  const auto decayed = [](double amount, int seconds) { return amount * std::pow(1 - 0.693 / 600, seconds); };
  const double first = decayed(2 * 200, 200);
  const double second = decayed(first + 2 * 300, 300);
  const struct {
    const char* sets;
    Duration at;
    double usage;
  } cases[] = {
      {"", 299s, 0},
      {"", 301s, first},
      {"", 601s, second},
      {"", 901s, decayed(second, 300)},
      {"AccountingStorageEnforce=limits", 901s, decayed(second + decayed(2 * 100, 100), 300)},
      {"PriorityDecayHalfLife=0", 901s, 1000},
      {"PriorityDecayHalfLife=0 PriorityCalcPeriod=1", 901s, 2 * (660 - 100)},
      {"PriorityDecayHalfLife=0 user.ann.DefaultQOS=high", 901s, 3000},
  };
  for (const auto& c : cases) {
    EXPECT_NEAR(usage_at(bound(c.sets, {.user = "ann"}), c.at), c.usage, 1e-6) << c.sets << " " << c.at / 1s;
  }
}

// Time 0 is Thursday, 1 January.
TEST_F(Slurm, UsageIsResetAtTheSitesMidnight) {
  site("CPUs=2", fmt::format("{}\nPriorityWeightFairshare=1\nPriorityDecayHalfLife=0", multifactor));
  const struct {
    std::string period, zones;
    Duration at;
  } cases[] = {
      {"DAILY", "UTC\n", 24h},        {"DAILY", "UTC\nAsia/Tokyo\n", 15h}, {"DAILY", "Asia/Tokyo\n", 15h},
      {"WEEKLY", "UTC\n", 3 * 24h},   {"MONTHLY", "UTC\n", 31 * 24h},      {"QUARTERLY", "UTC\n", 90 * 24h},
      {"YEARLY", "UTC\n", 365 * 24h},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.period + " " + c.zones);
    folder_.write("timezone.txt", c.zones);
    const BoundSite& site = bound("PriorityUsageResetPeriod=" + c.period, {.user = "ann"});
    EXPECT_EQ(usage_at(site, c.at - 1s), 1000);
    EXPECT_EQ(usage_at(site, c.at + 1s), 0);
  }
}

// Account a has users a1 and a2, and b has b1 and b2.
TEST(SlurmFairShare, FactorsFollowFromSharesAndUsage) {
  using enum FairShareKind;
  constexpr std::nullopt_t parent = std::nullopt;
  const struct {
    const char* story;
    Priority settings;
    std::array<std::optional<std::int64_t>, 3> shares;  // of a, a1 and a2; the others have 1
    std::array<double, 4> usage, factors;
  } cases[] = {
      {"an account's users go together", {}, {3, 1, 1}, {30, 10, 60, 0}, {0.75, 1, 0.25, 0.5}},
      {"tied users share a rank", {}, {3, 1, 1}, {10, 10, 60, 0}, {1, 1, 0.25, 0.5}},
      {"no shares come last", {}, {3, 1, 0}, {30, 0, 60, 0}, {1, 0.75, 0.25, 0.5}},
      {"a parent user comes first", {}, {3, parent, 1}, {30, 10, 60, 0}, {1, 0.75, 0.25, 0.5}},
      {"a parent account's users move up", {}, {parent, 1, 1}, {70, 10, 60, 0}, {0.25, 1, 0.5, 0.75}},
      {"tied accounts do not merge", {}, {1, 1, 1}, {30, 10, 25, 15}, {0.75, 1, 0.25, 0.75}},
      {"classic", {.fair_share = classic}, {3, 1, 1}, {30, 10, 60, 0}, {0.5236, 0.6300, 0.0359, 0.1895}},
      {"damped", {.fair_share = classic, .dampening = 2}, {3, 1, 1}, {30, 10, 60, 0}, {0.7236, 0.7937, 0.1895, 0.4353}},
      {"as the parent", {.fair_share = classic}, {3, parent, 0}, {30, 10, 60, 0}, {0.6910, 0, 0.0359, 0.1895}},
      {"depth-oblivious", {.fair_share = depth_oblivious}, {3, 1, 1}, {30, 10, 60, 0}, {0.6813, 0.8312, 0.0359, 1}},
  };
  for (const auto& c : cases) {
    const ShareTree tree({{.account = "root"},
                          {.account = "a", .shares = c.shares[0]},
                          {.account = "b"},
                          {.user = "a1", .parent = 1, .shares = c.shares[1]},
                          {.user = "a2", .parent = 1, .shares = c.shares[2]},
                          {.user = "b1", .parent = 2},
                          {.user = "b2", .parent = 2}});
    FairShare fair_share(tree, c.settings, true);
    for (std::uint32_t user = 0; user < 4; ++user) fair_share.charge(3 + user, c.usage.at(user));
    for (std::uint32_t user = 0; user < 4; ++user) {
      EXPECT_NEAR(fair_share.factor(3 + user), c.factors.at(user), 1e-4) << c.story << ", user " << user;
    }
  }
}

}  // namespace
}  // namespace schedcast::slurm

#include "tests/agreement/agreement.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "studies/replay.hpp"
#include "tests/support/files.hpp"
#include "workloads/formats.hpp"

namespace schedcast::agreement {
namespace {

std::filesystem::path recorded(const std::string& name) { return test::source_path("tests/data/recordings") / name; }

void add(Score& total, const Score& part) {
  total.matches += part.matches;
  total.misses.insert(total.misses.end(), part.misses.begin(), part.misses.end());
}

TEST(SlurmAgreement, MakesTheSameSingleDecisions) {
  Score factors;
  Score values;
  Decisions all;
  for (const char* name :
       {"backfill", "backfill-deep", "fair-tree", "fair-classic", "fair-depth-oblivious", "linear"}) {
    const Recording recording(recorded(name));
    add(factors, fair_share_factors(recording));
    add(values, priorities(recording));
    const Decisions some = decisions(recording);
    for (const auto kind :
         {&Decisions::backfill_cycles, &Decisions::main_passes, &Decisions::placements, &Decisions::reasons}) {
      add(all.*kind, some.*kind);
    }
  }
  EXPECT_GT(factors.matches, 1000);
  EXPECT_THAT(factors.misses, testing::IsEmpty());
  EXPECT_GE(values.share(), 0.99);
  EXPECT_GE(all.backfill_cycles.share(), 0.90);
  EXPECT_GE(all.main_passes.share(), 0.98);
  EXPECT_GE(all.placements.share(), 0.98);
  EXPECT_GE(all.reasons.share(), 0.98);
}

TEST(SlurmAgreement, ComesCloseOverWholeRuns) {
  for (const std::string name :
       {"backfill", "backfill-deep", "fair-tree", "fair-classic", "fair-depth-oblivious", "no-backfill", "fifo"}) {
    SCOPED_TRACE(name);
    const std::filesystem::path sacct = file_in(recorded(name), "sacct.txt");
    const Trace real = read_trace(sacct);
    for (const Trace& trace : {real, without_submit_lines(sacct)}) {
      const WholeRun run = whole_run(trace, recorded(name), real);
      EXPECT_NEAR(run.bias(), 0, 0.10);
      EXPECT_LE(run.error_of_median, name == "backfill-deep" ? 0.25 : 0.5);
    }
  }
}

TEST(SlurmAgreement, PredictsAnotherConfigurationFromOneTrace) {
  const Trace trace = read_trace(recorded("backfill"));
  for (const char* name : {"no-backfill", "fifo"}) {
    EXPECT_NEAR(whole_run(trace, recorded(name), read_trace(recorded(name))).bias(), 0, 0.10) << name;
  }
}

TEST(SlurmAgreement, RepeatsTheExperiments) {
  for (const char* name : {"queue-depth", "sockets"}) {
    const std::filesystem::path folder = test::source_path("tests/data/experiments") / name;
    const Trace trace = read_trace(folder);
    const Model model = bind_policy(load_policy(folder), trace);
    const Schedule schedule = replay(trace, model, {.keep_grants = true});
    for (std::size_t job = 0; job < trace.size(); ++job) {
      SCOPED_TRACE(std::string(name) + " " + std::string(trace.labels[job]));
      EXPECT_LE(std::chrono::abs(schedule.jobs[job].start - trace.records[job].start), 3s);
      const NodeId host = schedule.hosts.at(schedule.grants[job].first_host);
      EXPECT_EQ(model.cluster->nodes[index(host)].name, trace.text(trace.records[job].hosts));
    }
  }
}

TEST(SlurmAgreement, ComesCloseOnAnOutsideRun) {
  SKIP_WITHOUT_SHARED();
  const std::filesystem::path folder = test::shared_path("traces/slurm-with-config/micro");
  const Trace real = read_trace(folder / "jobs.sacct.xz");
  const WholeRun run = whole_run(real, folder, real);
  EXPECT_NEAR(run.bias(), 0, 0.10);
}

// The jobs of `linear` got whole nodes without asking, and must not keep them under a selector that shares nodes.
TEST(SlurmAgreement, DoesNotMistakeTheOldRoundingForARequest) {
  const test::Scratch scratch;
  std::string conf = test::read_file(recorded("linear") / "slurm.conf");
  conf.replace(conf.find("select/linear"), 13, "select/cons_tres\nSelectTypeParameters=CR_CPU");
  const std::string edited = scratch.write("slurm.conf", conf);
  const std::vector<cli::Arguments> changes{
      {"--policy", recorded("linear"), "--set", "SelectType=select/cons_tres", "--set", "SelectTypeParameters=CR_CPU"},
      {"--policy", edited, "--baseline", recorded("linear") / "slurm.conf", "--accounts",
       recorded("linear") / "sacctmgr-dump.cfg"}};
  for (cli::Arguments arguments : changes) {
    arguments.insert(arguments.end(), {"--trace", recorded("linear"), "--json"});
    const test::Printed printed = test::simulate(arguments);
    ASSERT_EQ(printed.status, 0) << printed.err;
    const auto document = nlohmann::json::parse(printed.out);
    EXPECT_LT(document["wait"]["mean"].get<double>(), document["baseline"]["wait"]["mean"].get<double>() / 2);
  }
}

TEST(SlurmAgreement, GivesTheNewDefaultMemoryToJobsThatHadTheOldAndSaysSo) {
  const test::Printed printed = test::simulate(
      {"--trace", recorded("backfill"), "--policy", recorded("backfill"), "--set", "DefMemPerCPU=4000", "--json"});
  const auto document = nlohmann::json::parse(printed.out);
  EXPECT_GT(document["utilization"]["memory"].get<double>(),
            document["baseline"]["utilization"]["memory"].get<double>() * 1.1);
  EXPECT_THAT(printed.err, testing::HasSubstr("had just the old default of memory"));
}

TEST(SlurmSummary, SaysBesideTheFiguresThatSettingsAreLeftOut) {
  const test::Scratch scratch;
  const std::string conf = scratch.write(
      "slurm.conf", test::read_file(recorded("linear") / "slurm.conf") + "TopologyPlugin=topology/tree\n");
  EXPECT_THAT(test::simulate({"--trace", recorded("linear"), "--policy", conf}).out,
              testing::HasSubstr("Left out  1 setting that the model lacks, such as TopologyPlugin\n"));
}

TEST(SlurmSummary, WarnsWhereTheModelIsKnownToRunShort) {
  const auto notes = [](const char* name) {
    return test::simulate({"--trace", recorded(name), "--policy", recorded(name)}).err;
  };
  EXPECT_THAT(notes("tiers"), testing::HasSubstr("different tiers share nodes"));
  EXPECT_THAT(notes("backfill"), testing::Not(testing::HasSubstr("different tiers")));
}

TEST(SlurmReasons, AreListedForTheQueueAtAnyTime) {
  const test::Scratch scratch;
  const std::string trace = scratch.write("jobs.csv",
                                          "job_id,submit,run_time,time_limit,cpus,dependencies\n"
                                          "1,0,600,600,4,\n2,10,60,600,4,\n3,20,60,600,4,\n4,30,60,600,1,afterok:1\n");
  const auto printed =
      test::simulate({"--trace", trace, "--policy", "slurm", "--cpus", "4", "--queue-at", "100", "--json"});
  std::vector<std::string> queue;
  const auto document = nlohmann::json::parse(printed.out);
  for (const auto& job : document.at("queue")) {
    queue.push_back(job.at("job_id").get<std::string>() + " " + job.at("reason").get<std::string>());
  }
  EXPECT_THAT(queue, testing::ElementsAre("2 Resources", "3 Priority", "4 Dependency"));
}

}  // namespace
}  // namespace schedcast::agreement

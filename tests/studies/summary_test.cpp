#include <gtest/gtest.h>

#include "tests/support/scenario.hpp"

namespace schedcast::test {
namespace {

TEST(Summary, DescribesWaitsInAllAndByGroup) {
  // One after the other, so they wait 0, 100, 300 and 305 s.
  const Summary summary = Scenario{}
                              .pool(1)
                              .job("1", {.run = 100s, .account = "a", .queue = "q"})
                              .job("2", {.run = 200s, .account = "b", .queue = "q"})
                              .job("3", {.run = 5s, .account = "a", .queue = "q"})
                              .job("4", {.limit = 95s, .run = 1h, .account = "b", .queue = "q"})
                              .job("5", {.cpus = 2, .account = "c", .queue = "q"})
                              .job("6", {.withdrawn_at = 1s, .account = "c", .queue = "q"})
                              .run()
                              .summary();
  EXPECT_EQ(summary.by_fate, (std::array<std::int64_t, 6>{3, 1, 0, 1, 1, 0}));
  const Distribution wait = summary.all.wait.value();
  EXPECT_EQ((std::array{wait.mean, wait.median, wait.p95, wait.max}), (std::array{176.25, 100.0, 305.0, 305.0}));
  EXPECT_DOUBLE_EQ(summary.turnaround->mean, (100 + 300 + 305 + 400) / 4.0);
  EXPECT_DOUBLE_EQ(summary.all.bounded_slowdown->mean, (1 + 1.5 + 30.5 + 400 / 95.0) / 4);
  EXPECT_EQ(summary.queues.at(0).wait->mean, 176.25);
  ASSERT_EQ(summary.accounts.size(), 3);
  EXPECT_EQ(summary.accounts[0].wait->mean, 150);
  EXPECT_EQ(summary.accounts[1].wait->mean, 202.5);
  EXPECT_FALSE(summary.accounts[2].wait);
  EXPECT_EQ(summary.casualties.at(0).first_job, "5");
}

TEST(Summary, TakesPercentilesByNearestRank) {
  Scenario scenario = Scenario{}.pool(1);
  for (int job = 0; job < 41; ++job) scenario.job(std::to_string(job), {.run = 1s});
  const Distribution wait = scenario.run().summary().all.wait.value();
  EXPECT_EQ((std::array{wait.median, wait.p95, wait.max}), (std::array{20.0, 38.0, 40.0}));
}

Scenario gpu_node() { return Scenario{}.nodes(1, {.cpus = 4, .memory_mib = 1000, .gpus = {{"", 4}}}); }

TEST(Usage, IsAShareOfTheHardwareFromFirstSubmissionToLastEnd) {
  const Usage usage = gpu_node()
                          .job("a", {.submit = 1h, .cpus = 2, .gpus = 1, .memory_mib = 100})
                          .job("b", {.submit = 4h, .cpus = 4, .memory_mib = 700})
                          .run()
                          .schedule.usage;
  EXPECT_DOUBLE_EQ(usage.cpu.value(), 6.0 / 16);
  EXPECT_DOUBLE_EQ(usage.memory.value(), 800.0 / 4000);
  EXPECT_DOUBLE_EQ(usage.gpu.value(), 1.0 / 16);
}

TEST(Usage, NeverExceedsTheHardwareUnderOvercommit) {
  const auto run = gpu_node()
                       .set("overcommit.extra_cpus_for_gpu_jobs=4")
                       .job("cpu", {.cpus = 4, .run = 15min})
                       .job("gpu", {.cpus = 4, .gpus = 1, .run = 15min})
                       .job("last", {.submit = 1h, .run = 0s})
                       .run();
  EXPECT_DOUBLE_EQ(run.schedule.usage.cpu.value(), 0.5);
}

TEST(Usage, CountsGpusAsStrandedWhileAGpuJobWaitsForCpusOrMemory) {
  const struct {
    const char* story;
    JobSpec running, waiting;
    double gpu_hours;
  } cases[] = {
      {"no CPU is left", {.cpus = 4}, {.submit = 30min, .gpus = 1}, 2},
      {"no memory is left", {.gpus = 1, .memory_mib = 950}, {.submit = 30min, .gpus = 1, .memory_mib = 100}, 1.5},
      {"the job gives up", {.cpus = 4}, {.submit = 30min, .gpus = 1, .withdrawn_at = 45min}, 1},
      {"the job waits for GPUs", {.gpus = 1}, {.submit = 30min, .gpus = 4}, 0},
      {"only a CPU job waits", {.cpus = 4}, {.submit = 30min}, 0},
      {"the job is not eligible", {.cpus = 4}, {.gpus = 1, .begin = 1h}, 0},
  };
  for (const auto& c : cases) {
    const auto run = gpu_node().job("running", c.running).job("waiting", c.waiting).run();
    EXPECT_DOUBLE_EQ(run.schedule.usage.stranded_gpu_hours, c.gpu_hours) << c.story;
  }
}

}  // namespace
}  // namespace schedcast::test

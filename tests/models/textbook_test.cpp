#include <gtest/gtest.h>

#include "tests/support/scenario.hpp"

namespace schedcast::test {
namespace {

constexpr std::array textbook_policies{"fcfs", "easy", "conservative"};

TEST(Textbook, ThePoliciesDifferInWhomAJobMayDelay) {
  const struct {
    const char* policy;
    Duration third, long_one, short_one;
  } cases[] = {
      {"fcfs", 120min, 180min, 180min},
      {"easy", 190min, 10min, 60min},
      {"conservative", 120min, 180min, 11min},
  };
  for (const auto& c : cases) {
    for (const bool on_nodes : {false, true}) {
      SCOPED_TRACE(testing::Message() << c.policy << (on_nodes ? " on nodes" : " on a pool"));
      const auto run = (on_nodes ? Scenario{}.nodes(4) : Scenario{}.pool(4))
                           .policy(c.policy)
                           .job("running", {.cpus = 3})
                           .job("second", {.submit = 1min, .cpus = 2})
                           .job("third", {.submit = 2min, .cpus = 4})
                           .job("long", {.submit = 10min, .limit = 180min})
                           .job("short", {.submit = 11min, .limit = 30min})
                           .run();
      EXPECT_EQ(run.start_of("second"), 60min);
      EXPECT_EQ(run.start_of("third"), c.third);
      EXPECT_EQ(run.start_of("long"), c.long_one);
      EXPECT_EQ(run.start_of("short"), c.short_one);
    }
  }
}

TEST(Backfill, FillsAGapWithoutDelayingTheHeadJob) {
  const struct {
    const char* story;
    Duration limit, starts;
  } cases[] = {
      {"ends before the wide job is due", 30min, 2min},
      {"ends just as it is due", 58min, 2min},
      {"would overrun it, so waits", 59min, 120min},
  };
  for (const char* policy : {"easy", "conservative"}) {
    for (const auto& c : cases) {
      SCOPED_TRACE(testing::Message() << policy << ": " << c.story);
      const auto run = Scenario{}
                           .nodes(4)
                           .policy(policy)
                           .job("running", {.nodes = 3})
                           .job("wide", {.submit = 1min, .nodes = 4})
                           .job("filler", {.submit = 2min, .nodes = 1, .limit = c.limit})
                           .run();
      EXPECT_EQ(run.start_of("wide"), 60min);
      EXPECT_EQ(run.start_of("filler"), c.starts);
    }
  }
}

TEST(Easy, CountsEveryJobThatEndsAtTheShadowTimeAsSpare) {
  const auto run = Scenario{}
                       .pool(5)
                       .job("a", {.cpus = 2})
                       .job("b", {.cpus = 1})
                       .job("head", {.cpus = 4})
                       .job("spare", {.limit = 5h})
                       .job("one_too_many", {.limit = 5h})
                       .run();
  EXPECT_EQ(run.start_of("spare"), 0min);
  EXPECT_EQ(run.start_of("head"), 60min);
  EXPECT_EQ(run.start_of("one_too_many"), 120min);
}

TEST(Easy, KeepsRoomForAHeadWhoseCpusDoNotDivideEvenly) {
  // Five CPUs on two nodes need room for three on each.
  const auto run = Scenario{}
                       .nodes(2, {.cpus = 3})
                       .job("running", {.nodes = 1, .cpus = 3})
                       .job("head", {.nodes = 2, .cpus = 5})
                       .job("filler", {.limit = 5h})
                       .run();
  EXPECT_EQ(run.start_of("head"), 60min);
}

TEST(Conservative, MovesPlansUpInOrderWhenAJobEndsEarly) {
  const auto run = Scenario{}
                       .nodes(2)
                       .policy("conservative")
                       .job("a", {})
                       .job("b", {.limit = 2h, .run = 10min})
                       .job("moves", {.limit = 30min})
                       .job("wide", {.nodes = 2})
                       .run();
  EXPECT_EQ(run.start_of("moves"), 10min);
  EXPECT_EQ(run.hosts_of("moves"), "n2");
  EXPECT_EQ(run.start_of("wide"), 60min);
}

Scenario mixed_cluster(const char* policy) {
  return Scenario{}
      .policy(policy)
      .nodes(1, {.cpus = 4, .memory_mib = 1000, .features = {"old"}})
      .nodes(1, {.cpus = 8, .memory_mib = 1000, .gpus = {{"v100", 2}}, .features = {"ib", "old"}})
      .nodes(1, {.cpus = 8, .memory_mib = 4000, .gpus = {{"a100", 1}, {"t4", 2}}, .features = {"ib", "new"}});
}

TEST(Placement, TakesTheFirstNodesThatSuit) {
  const struct {
    JobSpec job;
    const char* hosts;
  } cases[] = {
      {{.cpus = 0.5}, "n1"},
      {{.cpus = 6}, "n2"},
      {{.cpus = 10}, "n1 n2"},
      {{.cpus = 3, .memory_mib = 1000}, "n1"},
      {{.memory_mib = 1001}, "n3"},
      {{.nodes = 2, .cpus = 10}, "n2 n3"},
      {{.gpus = 1}, "n2"},
      {{.gpus = 3}, "n3"},
      {{.cpus = 4, .gpus = 4}, "n2 n3"},
      {{.gpus = 2, .gpu_type = "T4"}, "n3"},
      {{.gpus = 1, .gpu_type = "h100|a100"}, "n3"},
      {{.features = "ib&old"}, "n2"},
      {{.nodes = 2, .features = "ib&(new|old)"}, "n2 n3"},
  };
  for (const char* policy : textbook_policies) {
    for (const auto& c : cases) {
      SCOPED_TRACE(testing::Message() << policy << ", case " << &c - cases);
      EXPECT_EQ(mixed_cluster(policy).job("job", c.job).run().hosts_of("job"), c.hosts);
    }
  }
}

TEST(Placement, WaitsForAGpuOfTheRightType) {
  for (const char* policy : textbook_policies) {
    const JobSpec job{.gpus = 1, .gpu_type = "a100"};
    EXPECT_EQ(mixed_cluster(policy).job("a", job).job("b", job).run().start_of("b"), 60min) << policy;
  }
}

TEST(Admission, RejectsAJobThatCanNeverRunAndSaysWhy) {
  const struct {
    JobSpec job;
    std::string reason;
  } cases[] = {
      {{.cpus = 21}, "too_many_cpus"},
      {{.nodes = 1, .cpus = 9}, "too_many_cpus"},
      {{.nodes = 4}, "too_many_nodes"},
      {{.memory_mib = 4001}, "too_much_memory"},
      {{.nodes = 1, .gpus = 4}, "too_many_gpus"},
      {{.gpus = 1, .gpu_type = "h100"}, "no_such_gpu"},
      {{.features = "old&new"}, "no_such_features"},
      {{.features = "(old"}, "bad_features"},
  };
  for (const char* policy : textbook_policies) {
    for (const auto& c : cases) {
      const auto run = mixed_cluster(policy).job("job", c.job).job("next", {.nodes = 3}).run();
      EXPECT_EQ(run.fate_of("job"), "rejected: " + c.reason);
      EXPECT_EQ(run.start_of("next"), 0min) << policy << ", " << c.reason;
    }
  }
}

}  // namespace
}  // namespace schedcast::test

// Real logs, and the schedules that other simulators made of them; see docs/accuracy.md.
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "sim/text/units.hpp"
#include "studies/replay.hpp"
#include "tests/support/files.hpp"
#include "workloads/formats.hpp"
#include "workloads/reshape.hpp"

namespace schedcast::test {
namespace {

Trace read_shared(const std::string& path) { return read_trace(shared_path(path).string()); }

Schedule play(const Trace& trace, const std::string& policy, std::optional<std::int64_t> cpus) {
  return replay(trace, bind_policy(load_policy(policy), trace, {.cpus = cpus}));
}

// Counts the jobs that do not start as long after the first submission as in the reference.
int mismatches(const Trace& trace, const Schedule& schedule, const Trace& reference) {
  int found = 0;
  for (std::size_t job = 0; job < trace.size(); ++job) {
    const Duration expected = reference.records.at(job).start - reference.submissions[0].at;
    const bool same = schedule.jobs[job].start - trace.submissions[0].at == expected;
    found += same && trace.labels[job] == reference.labels[job] ? 0 : 1;
  }
  return found;
}

TEST(References, EveryStartTimeIsEqual) {
  SKIP_WITHOUT_SHARED();
  const struct {
    std::string log, policy;
    std::int64_t cpus;
    std::size_t jobs;
  } cases[] = {
      {"kth-sp2", "fcfs", 100, 28'481},         {"kth-sp2", "easy", 100, 28'481},
      {"kth-sp2", "conservative", 100, 28'481}, {"sdsc-sp2", "fcfs", 128, 53'999},
      {"sdsc-sp2", "easy", 128, 53'999},        {"sdsc-sp2", "conservative", 128, 53'999},
      {"curie-sample", "easy", 93'312, 29'998}, {"curie-sample", "conservative", 93'312, 29'998},
  };
  for (const auto& c : cases) {
    const Trace trace = read_shared("references/" + c.log + "." + c.policy + ".csv.xz");
    EXPECT_EQ(trace.size(), c.jobs);
    EXPECT_EQ(mismatches(trace, play(trace, c.policy, c.cpus), trace), 0) << c.log << ", " << c.policy;
  }
}

TEST(References, FollowFromTheRawLogAndTheCleaningRules) {
  SKIP_WITHOUT_SHARED();
  const Trace trace = clean(read_shared("traces/swf/SDSC-SP2-1998-4.2-cln.swf.xz"),
                            parse_cleaning("never-ran,instant,no-limit", "asked"));
  ASSERT_EQ(trace.size(), 53'999);
  for (const std::string policy : {"fcfs", "easy", "conservative"}) {
    const Trace reference = read_shared("references/sdsc-sp2." + policy + ".csv.xz");
    EXPECT_EQ(mismatches(trace, play(trace, policy, std::nullopt), reference), 0) << policy;
  }
}

TEST(PublicLogs, EachSwfLogReplaysAsItIsAndTheSameFromHdf5) {
  SKIP_WITHOUT_SHARED();
  const Scratch scratch;
  int logs = 0;
  for (const auto& entry : std::filesystem::directory_iterator(shared_path("traces/swf"))) {
    if (!entry.path().string().ends_with(".swf.xz")) continue;
    SCOPED_TRACE(entry.path());
    ++logs;
    const Trace trace = read_trace(entry.path().string());
    constexpr std::int64_t cerit_cpus = 2176;  // the one log with no header
    const auto cpus = trace.machine_cpus ? std::nullopt : std::optional(cerit_cpus);
    const Schedule schedule = play(trace, "easy", cpus);
    EXPECT_EQ(std::ranges::count(schedule.jobs, Fate::never_started, &JobResult::fate), 0);
    EXPECT_LT(std::ranges::count(schedule.jobs, Fate::rejected, &JobResult::fate), trace.size() / 1000);
    write_trace(trace, scratch.path("jobs.h5"));
    EXPECT_TRUE(play(read_trace(scratch.path("jobs.h5")), "easy", cpus).jobs == schedule.jobs);
  }
  EXPECT_GE(logs, 10);
}

TEST(PublicLogs, AlibabasPodsQueueOnAShareOfItsNodes) {
  SKIP_WITHOUT_SHARED();
  const Scratch scratch;
  const std::string all_nodes = read_file(shared_path("traces/gpu/openb_node_list_all_node.csv.xz"));
  const std::vector<std::string_view> rows = split(all_nodes, "\n");
  std::string share(rows[0]);
  for (std::size_t row = 1; row < rows.size(); row += 150) (share += '\n') += rows[row];
  scratch.write("nodes.csv", share);
  scratch.write("current.json", R"({"scheduler": "easy", "nodes": "nodes.csv"})");
  const std::string policy =
      scratch.write("overcommit.json", read_file(source_path("scenarios/gpu-overcommit/overcommit.json")));
  const std::string pods = shared_path("traces/gpu/openb_pod_list_default.csv.xz");
  ASSERT_EQ(simulate({"convert", pods, "-o", scratch.path("jobs.h5")}).status, 0);

  const Printed printed = simulate({"--trace", scratch.path("jobs.h5"), "--policy", policy, "--json"});
  ASSERT_EQ(printed.status, 0) << printed.err;
  const auto result = nlohmann::json::parse(printed.out);
  EXPECT_EQ(result["cluster"]["nodes"], 11);
  EXPECT_EQ(result["jobs"]["read"], 8152);
  EXPECT_EQ(result["jobs"]["never_started"], 0);
  EXPECT_EQ(result["notes"][0]["jobs"], 3078);
  EXPECT_GT(result["baseline"]["wait"]["mean"], 3600);
  EXPECT_LT(result["stranded_gpu_hours"], result["baseline"]["stranded_gpu_hours"]);
}

}  // namespace
}  // namespace schedcast::test

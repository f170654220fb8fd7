#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/resource.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <set>

#include "tests/support/files.hpp"

namespace schedcast::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class CommandLine : public testing::Test {
 protected:
  static nlohmann::json json_of(cli::Arguments arguments) {
    arguments.emplace_back("--json");
    return nlohmann::json::parse(simulate(arguments).out);
  }

  // Exit status 2, a line with the place and the fault, a line with the mend, and no new file.
  void expect_refusal(const cli::Arguments& arguments, std::string_view fault, std::string_view mend) const {
    const auto listing = [&] { return std::set<fs::path>(fs::directory_iterator(scratch.path()), {}); };
    const auto before = listing();
    const Printed printed = simulate(arguments);
    SCOPED_TRACE(printed.err);
    EXPECT_EQ(printed.status, 2);
    EXPECT_EQ(printed.out, "");
    ASSERT_EQ(std::ranges::count(printed.err, '\n'), 2);
    EXPECT_THAT(printed.err.substr(0, printed.err.find('\n')), HasSubstr(fault));
    EXPECT_THAT(printed.err.substr(printed.err.find('\n')), HasSubstr(mend));
    EXPECT_EQ(listing(), before);
  }

  Scratch scratch;
  std::string jobs = source_path("scenarios/gpu-overcommit/jobs.h5");
  std::string overcommit = source_path("scenarios/gpu-overcommit/overcommit.json");
  std::string small = scratch.write("small.csv",
                                    "job_id,user,submit,start,run_time,time_limit,cpus\n"
                                    "1,ann,0,7,100,200,2\n2,bob,10,,300,50,1\n3,bob,20,,1,60,9\n");
};

TEST_F(CommandLine, WritesARowForEachJob) {
  const std::string policy = scratch.write("p.json", R"({"extends": "easy", "nodes": {"names": "n[1-2]", "cpus": 1}})");
  const std::string out = scratch.path("out.csv");
  ASSERT_EQ(simulate({"--trace", small, "--policy", policy, "--no-baseline", "--jobs", out}).status, 0);
  EXPECT_EQ(read_file(out),
            "job_id,user,account,queue,submit,eligible,start,end,wait,run_time,time_limit,cpus,gpus,state,hosts,reason,"
            "recorded_start\n"
            "1,ann,,,0,0,0,100,0,100,200,2,0,completed,n1 n2,,7\n"
            "2,bob,,,10,10,100,150,90,50,50,1,0,timeout,n1,,\n"
            "3,bob,,,20,,,,,,60,9,0,rejected,,too_many_cpus,\n");
}

TEST_F(CommandLine, ComparesASettingWithTheUnchangedPolicy) {
  const auto result = json_of({"--trace", small, "--policy", "easy", "--cpus", "2", "--set", "cpus=3"});
  EXPECT_EQ(result["jobs"], R"({"read":3, "started":2, "withdrawn":0, "rejected":1, "never_started":0})"_json);
  EXPECT_EQ(result["baseline"]["wait"], R"({"mean":45, "median":0, "p95":90, "max":90})"_json);
  EXPECT_EQ(result["baseline"]["utilization"], (nlohmann::json{{"cpu", 250.0 / 300}, {"memory", {}}, {"gpu", {}}}));
  EXPECT_EQ(result["change"]["wait_mean"], R"({"estimate":-45, "low":null, "high":null, "verdict":null})"_json);
}

TEST_F(CommandLine, TheSameInputGivesTheSameBytes) {
  const auto bytes = [&](cli::Arguments arguments, const char* name, const char* seed) {
    arguments.insert(arguments.end(), {scratch.path(name), "--json", "--seed", seed});
    const Printed printed = simulate(arguments);
    EXPECT_EQ(printed.status, 0) << printed.err;
    return printed.out + read_file(scratch.path(name));
  };
  for (const cli::Arguments& command : {cli::Arguments{"generate", "--jobs", "500", "-o"},
                                        {"--trace", jobs, "--policy", overcommit, "--jitter", "60", "--jobs"}}) {
    for (const char* name : {"out.h5", "out.csv"}) {
      const std::string first = bytes(command, name, "1");
      EXPECT_TRUE(bytes(command, name, "1") == first) << name;
      EXPECT_FALSE(bytes(command, name, "2") == first) << name;
    }
  }
}

TEST_F(CommandLine, TheOvercommitScenariosConclusionHoldsForEverySeed) {
  const std::string path = scratch.path("jobs.h5");
  for (int seed = 1; seed <= 10; ++seed) {
    SCOPED_TRACE(seed);
    simulate({"generate", "--jobs", "10000", "--load", "0.85", "--gpu-users", "0.4", "--seed", std::to_string(seed),
              "-o", path});
    const auto after = json_of({"--trace", path, "--policy", overcommit});
    const auto& before = after["baseline"];
    EXPECT_LT(after["wait"]["mean"], before["wait"]["mean"]);
    EXPECT_LT(after["stranded_gpu_hours"], before["stranded_gpu_hours"].get<double>() / 2);
    EXPECT_GT(after["endings"]["timeout"], before["endings"]["timeout"]);
  }
}

TEST_F(CommandLine, BadInputGetsOneMessageAndLeavesNoOutput) {
  const std::string cut = scratch.write("cut.h5", read_file(jobs).substr(0, 200'000));
  const std::string slip = scratch.write("slip.json", "{\"extends\": \"easy\",\n \"overcomit\": {}}");
  const std::string loop = scratch.write("a.json", R"({"extends": "b.json"})");
  scratch.write("b.json", R"({"extends": "a.json"})");
  const struct {
    std::string trace, policy, fault, mend;
  } cases[] = {
      {scratch.path("absent.h5"), "easy", "absent.h5: there is no such file", "check the path"},
      {cut, "easy", "cut.h5: the HDF5 file is cut off", "copy it again"},
      {slip, "easy", "slip.json: this is not a trace", "docs/traces.md"},
      {jobs, slip, "slip.json:2: unknown key 'overcomit'", "did you mean 'overcommit'?"},
      {jobs, loop, "b.json:1: 'extends' goes round in a loop", "remove 'extends'"},
      {jobs, "eazy", "there is no policy 'eazy'", "did you mean 'easy'?"},
  };
  for (const auto& c : cases) {
    expect_refusal({"--trace", c.trace, "--policy", c.policy, "--jobs", scratch.path("out.csv")}, c.fault, c.mend);
  }
  expect_refusal({"convert", cut, "-o", scratch.path("out.csv")}, "cut.h5: ", "copy it again");
  expect_refusal({"--trace", jobs, "--polcy", "easy"}, "unknown option '--polcy'", "did you mean '--policy'?");
  expect_refusal({"convert", small, "-o", small}, "would replace an input", "another name");
  expect_refusal({"convert", small, "-o", scratch.path("out.txt")}, "does not tell the format", ".h5");
  expect_refusal({"convert", small, "-o", scratch.path("absent/out.h5")}, "out.h5: cannot write", "folder that exists");
}

// Makes writes fail past 50 kB, as on a disk that has filled up.
class SmallDisk {
 public:
  SmallDisk() : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &usual_);
    const rlimit small{50'000, usual_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
  }
  ~SmallDisk() {
    setrlimit(RLIMIT_FSIZE, &usual_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit usual_{};
};

TEST_F(CommandLine, AFullDiskLeavesTheOldOutputAsItWas) {
  const SmallDisk disk;
  for (const std::string name : {"out.h5", "out.csv", "out.swf"}) {
    const std::string out = scratch.write(name, "old");
    expect_refusal({"convert", jobs, "-o", out}, name + ": cannot write the file", "has room");
    if (name != "out.swf") expect_refusal({"--trace", jobs, "--policy", "fcfs", "--jobs", out}, name, "has room");
    EXPECT_EQ(read_file(out), "old");
  }
}

}  // namespace
}  // namespace schedcast::test

// What a real Slurm 22.05 made of single requests on an empty cluster.
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <map>

#include "models/model.hpp"
#include "sim/run.hpp"
#include "sim/text/host_list.hpp"
#include "sim/text/units.hpp"
#include "tests/support/files.hpp"
#include "workloads/formats.hpp"
#include "workloads/slurm/tres.hpp"

namespace schedcast::test {
namespace {

using Row = std::map<std::string, std::string>;

// Of the first job to leave.
struct Outcome final : Observer {
  void finished(const Job& job, Fate its_fate, const Reason* why, const State& state) override {
    if (fate) return;
    fate = its_fate;
    if (why != nullptr) reason = why->code;
    for (const Share& share : job.shares) {
      hosts.push_back(state.machine.cluster().nodes[index(share.node)].name);
      given += share.amount;
    }
  }
  std::optional<Fate> fate;
  std::string reason;
  std::vector<std::string> hosts;
  Resources given;
};

bool is_modelled(Row& row) {
  const std::string text = row["options"] + row["answer"] + row["Reason"];
  return std::ranges::none_of(
      std::array{"QOSM", "AssocM", "--reservation", "--time-min", "--gres=fpga", "Invalid job array"},
      [&](const char* mark) { return text.find(mark) != std::string::npos; });
}

Outcome submit(Row& row) {
  const Scratch scratch;
  const Trace trace = read_trace(
      scratch.write("job.csv", fmt::format("job_id,submit,user,account,run_time,submit_line\n"
                                           "1,1900000000,{},{},5,\"sbatch {} job.sh\"\n",
                                           row["user"], row["account"] == "-" ? "" : row["account"], row["options"])));
  const Model model = bind_policy(load_policy(shared_path("recordings/slurm/verdicts") / row["config"]), trace);
  Outcome outcome;
  Run(model.cluster, *model.scheduler, trace.workload()).finish(outcome);
  return outcome;
}

void expect_allocation(const Outcome& outcome, Row& row) {
  const Tres tres = parse_tres(row["TRES"], "TRES");
  EXPECT_EQ(outcome.hosts, expand_host_list(row["NodeList"]));
  EXPECT_EQ(outcome.given.cpus, tres.cpus * one_cpu);
  EXPECT_EQ(outcome.given.memory_mib, tres.memory_mib);
  EXPECT_EQ(outcome.given.gpu_count(), tres.gpus);
}

void check(Row& row) {
  SCOPED_TRACE(row["config"] + ": " + row["options"]);
  const Outcome outcome = submit(row);
  if (row["JobState"] == "RUNNING") return expect_allocation(outcome, row);
  if (row["exit"] != "0") {
    EXPECT_EQ(outcome.fate, Fate::rejected);
    EXPECT_THAT(row["answer"], testing::HasSubstr(outcome.reason));
    return;
  }
  EXPECT_EQ(outcome.fate, Fate::never_started);
  // 22.05 spells this reason out.
  EXPECT_EQ(outcome.reason, row["Reason"].starts_with("Job's_account_not") ? "AccountNotAllowed" : row["Reason"]);
}

TEST(SlurmVerdicts, OutcomesAndAllocationsAreTheRealOnes) {
  SKIP_WITHOUT_SHARED();
  const std::string table = read_file(shared_path("recordings/slurm/verdicts/all.tsv"));
  const std::vector<std::string> lines = absl::StrSplit(table, '\n', absl::SkipEmpty());
  const std::vector<std::string> header = absl::StrSplit(lines.front(), '\t');
  int checked = 0;
  for (const std::string& line : std::span(lines).subspan(1)) {
    const std::vector<std::string> cells = absl::StrSplit(line, '\t');
    Row row;
    for (std::size_t i = 0; i < cells.size(); ++i) row[header.at(i)] = cells[i];
    if (!is_modelled(row)) continue;
    check(row);
    ++checked;
  }
  EXPECT_GE(checked, 400);
}

}  // namespace
}  // namespace schedcast::test

#include <gmock/gmock.h>

#include "sim/text/host_list.hpp"
#include "sim/text/units.hpp"
#include "tests/support/files.hpp"
#include "tests/workloads/slurm/described.hpp"

namespace schedcast::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

std::string data(const std::string& name) { return source_path("tests/data/sacct/" + name); }
std::string shape(const std::string& name) { return data("shapes/" + name + ".txt.xz"); }
Trace odd(const std::string& name, const ReadOptions& options = {}) {
  return read_trace(data("odd/" + name + ".txt"), options);
}
Trace from_text(std::string_view text, const ReadOptions& options = {}) {
  return read_trace(Scratch().write("jobs.txt", text), options);
}
Instant utc(std::string_view text) { return Calendar().parse(text, "a time").earlier; }

ReadOptions with_columns(std::string_view names) {
  ReadOptions options;
  for (const std::string_view name : split(names, ",")) options.columns.emplace_back(name);
  return options;
}

std::string as_csv(const Trace& trace) {
  const Scratch scratch;
  write_trace(trace, scratch.path("jobs.csv"));
  return read_file(scratch.path("jobs.csv"));
}

TEST(SacctOddInputs, NamesMayHoldTheDelimiter) {
  const Trace trace = odd("pipe-in-name");
  std::vector<std::string> jobs;
  for (const std::string& label : labels_of(trace)) {
    jobs.push_back(fmt::format("{} by {}: {}", trace.text(record_of(trace, label).name),
                               trace.text(request_of(trace, label).user), happened(trace, label)));
  }
  EXPECT_THAT(jobs, ElementsAre("plain by u01: completed, waited 60, ran 1800",
                                "align|sort by u02: completed, waited 300, ran 3600",
                                "a||b| by u01: completed, waited 0, ran 600",
                                "say \"hi, there by u03: completed, waited 120, ran 60"));
}

TEST(SacctOddInputs, SubmitLinesSpanLinesAndNameDependencies) {
  const Trace trace = odd("submitline");
  EXPECT_THAT(labels_of(trace), ElementsAre("201", "202", "203", "204"));
  EXPECT_EQ(happened(trace, "202"), "completed, held 3595, waited 120, ran 1800");
  EXPECT_EQ(happened(trace, "203"), "completed, held 5510, waited 30, ran 600");
  EXPECT_EQ(happened(trace, "204"), "completed, held 13800, waited 20, ran 600");
  EXPECT_EQ(trace.text(trace.records[1].dependencies), "afterok:201");
  EXPECT_EQ(trace.submissions[1].not_before, trace.submissions[1].at) << "it waits for its parent, not for the clock";
  EXPECT_EQ(trace.records[2].dependencies, NameId::none);
  EXPECT_EQ(trace.submissions[2].not_before, utc("2024-03-04T09:32:00"));
  EXPECT_EQ(trace.submissions[3].not_before, utc("2024-03-04T12:00:00"));
  EXPECT_EQ(noted(trace, "held until their recorded eligible time"), 2);
  EXPECT_EQ(noted(trace, "other line"), -1);
}

TEST(SacctOddInputs, OldReqMemIsForEachCpuOrNode) {
  const Trace trace = odd("reqmem-20.11");
  EXPECT_EQ(asked(trace, "301"), "8 CPUs, 1 nodes, 32000 MiB; mem-per-cpu=4000");
  EXPECT_EQ(asked(trace, "302"), "16 CPUs, 2 nodes, 131072 MiB; mem=65536 ntasks-per-node=8");
  EXPECT_EQ(asked(trace, "303"), "1 CPUs, 1 nodes, 1536 MiB; mem=1536");
  EXPECT_EQ(asked(trace, "304"), "4 CPUs, 1 nodes; mem=0");
  EXPECT_EQ(asked(trace, "305"), "2 CPUs, 1 nodes; mem=0");
  EXPECT_EQ(noted(trace, "all of a node's memory"), 2);
}

TEST(SacctOddInputs, NewReqMemIsTheTotal) {
  const Trace trace = odd("reqmem-22.05");
  std::vector<std::int64_t> mib;
  for (const std::string& label : labels_of(trace)) mib.push_back(request_of(trace, label).memory_mib);
  EXPECT_THAT(mib, ElementsAre(32000, 131072, 192000, 1048576, 0, 0));
}

TEST(SacctOddInputs, TimeLimitsMayBeWords) {
  const Trace trace = odd("timelimit");
  std::vector<std::optional<Duration>> limits;
  for (const std::string& label : labels_of(trace)) limits.push_back(request_of(trace, label).time_limit);
  EXPECT_THAT(limits, ElementsAre(std::nullopt, std::nullopt, 1209600s, 1800s));
  EXPECT_EQ(asked(trace, "401"), "1 CPUs, 1 nodes, 4096 MiB; time=unlimited");
  EXPECT_EQ(asked(trace, "402"), "1 CPUs, 1 nodes, 4096 MiB");
  EXPECT_EQ(happened(trace, "401"), "completed, waited 0, ran 266400");
  EXPECT_EQ(happened(trace, "402"), "withdrawn, left after 1140");
  EXPECT_EQ(happened(trace, "403"), "completed, waited 0, ran 86400");
  EXPECT_EQ(happened(trace, "404"), "timeout, waited 0, ran 1827");
}

TEST(SacctOddInputs, UnknownTimesStayUnknown) {
  const Trace trace = odd("unknown-dates");
  EXPECT_EQ(happened(trace, "501"), "withdrawn, left after 7200");
  EXPECT_THAT(asked(trace, "501"), HasSubstr("64 CPUs, 2 nodes"));
  EXPECT_EQ(trace.text(request_of(trace, "501").queue), "cpu,long");
  EXPECT_EQ(happened(trace, "502"), "withdrawn, left after 1800");
  EXPECT_EQ(trace.submissions[1].not_before, never);
  EXPECT_EQ(happened(trace, "503"), "running, waited 2400, ran 10800");
  EXPECT_EQ(happened(trace, "504"), "pending");
  EXPECT_EQ(happened(trace, "505"), "killed, waited 300, ran 300");
  EXPECT_EQ(trace.last_time, utc("2024-03-04T12:00:00"));
}

TEST(SacctOddInputs, OneRowStandsForManyTasks) {
  const Trace trace = odd("arrays");
  EXPECT_EQ(fmt::format("{}", fmt::join(labels_of(trace), " ")),
            "600_0 600_1 600_2 600_3 600_4 600_5 600_6 600_7 600_8 600_9 610_1 610_5 610_9 610_13 610_17 610_21 "
            "620_2 620_3 620_7 620_10 620_11 620_12");
  EXPECT_EQ(happened(trace, "600_1"), "completed, waited 0, ran 1800");
  EXPECT_EQ(happened(trace, "600_2"), "running, held 1200, waited 0, ran 1200");
  EXPECT_EQ(happened(trace, "600_9"), "pending");
  EXPECT_EQ(happened(trace, "610_21"), "pending");
  EXPECT_EQ(happened(trace, "620_7"), "withdrawn, left after 180");
  for (const char* label : {"600_2", "600_9"}) {
    const Submission& task = trace.submissions[job_of(trace, label)];
    EXPECT_EQ(task.not_before, task.at) << "the throttle holds " << label << ", not the clock";
    EXPECT_EQ(trace.links.groups[index(trace.links.ties[index(task.ties)].array)].at_once, 2);
  }
}

TEST(SacctOddInputs, PartsMakeOneJobAndStepsMakeNone) {
  const Trace trace = odd("het-and-steps");
  ASSERT_THAT(labels_of(trace), ElementsAre("700", "702"));
  EXPECT_EQ(asked(trace, "700"), "68 CPUs, 3 nodes, 147456 MiB");
  EXPECT_EQ(happened(trace, "700"), "completed, waited 900, ran 3600");
  EXPECT_EQ(trace.text(trace.records[0].hosts), "n001,n[002-003]");
  EXPECT_EQ(trace.cpu_seconds(0) + trace.cpu_seconds(1), 246000);
  EXPECT_EQ(noted(trace, "heterogeneous"), 1);
  EXPECT_EQ(noted(trace, "6 steps"), 0);
}

TEST(SacctOddInputs, RequeuesAreAttemptsOfOneJob) {
  const Trace trace = odd("requeued");
  ASSERT_EQ(trace.size(), 1);
  EXPECT_EQ(trace.submissions[0].not_before, utc("2024-03-04T08:00:00"));
  EXPECT_EQ(trace.text(trace.records[0].earlier_attempts), "3600+121 1800+121");
  EXPECT_EQ(happened(trace, "801"), "completed, held 6721, waited 479, ran 7200");
}

TEST(SacctOddInputs, HostListsAreKept) {
  const Trace trace = odd("hostlists");
  std::vector<std::string> hosts;
  hosts.reserve(trace.size());
  for (const Record& record : trace.records)
    hosts.push_back(fmt::format("{}", fmt::join(expand_host_list(trace.text(record.hosts)), " ")));
  EXPECT_THAT(hosts, ElementsAre("r1-09 r1-10", "n8 n9 n10 n11", "big1 c001 c003 c004 gpu07", "c098 c099 c100 c101",
                                 "r1n01 r1n02 r2n01 r2n02"));
}

TEST(SacctOddInputs, TypedGpusCountOnce) {
  const Trace trace = odd("typed-gres");
  EXPECT_EQ(asked(trace, "1001"), "4 CPUs, 1 nodes, 32768 MiB, 2 a100 GPUs");
  EXPECT_EQ(asked(trace, "1002"), "4 CPUs, 1 nodes, 32768 MiB, 1 GPUs");
  EXPECT_EQ(asked(trace, "1003"), "4 CPUs, 1 nodes, 32768 MiB, 1 rtx_2080_ti GPUs");
  EXPECT_EQ(asked(trace, "1004"), "4 CPUs, 2 nodes, 32768 MiB, 4 GPUs");
  EXPECT_EQ(asked(trace, "1005"), "4 CPUs, 1 nodes, 32768 MiB, 1 1g.10gb GPUs");
  EXPECT_EQ(asked(trace, "1006"), "4 CPUs, 1 nodes, 32768 MiB; gres=shard:2");
}

TEST(SacctOddInputs, ElapsedSettlesTheRepeatedHour) {
  const Trace trace = odd("dst-new-york", {.calendar = Calendar("America/New_York")});
  std::vector<std::string> times;
  for (const Submission& job : trace.submissions) {
    const Record& record = trace.records[index(job.job)];
    for (const Instant at : {job.at, record.start, record.end}) times.push_back(format_instant(at).substr(11, 5));
  }
  EXPECT_THAT(times, ElementsAre("04:30", "04:30", "08:30", "04:40", "05:50", "06:20", "05:55", "06:05", "07:05"));

  const Trace zoneless = odd("dst-new-york");
  EXPECT_EQ(happened(zoneless, "1101"), "completed, waited 4200, ran 1800");
  EXPECT_EQ(happened(zoneless, "1102"), "completed, ran 3600");
  EXPECT_EQ(noted(zoneless, "give --timezone"), 2);
}

TEST(SacctShapes, AllGiveTheSameJobs) {
  const Trace plain = read_trace(shape("parsable2"));
  ASSERT_EQ(plain.size(), 115);
  EXPECT_EQ(plain.text(record_of(plain, "92").name), "fit a|b, run 2");
  EXPECT_EQ(asked(plain, "92"), "1 CPUs, 1 nodes, 1500 MiB; mem=1500 qos=normal");
  EXPECT_EQ(record_of(plain, "92").started_by, StartedBy::main);
  EXPECT_EQ(record_of(plain, "115").started_by, StartedBy::backfill);
  EXPECT_EQ(request_of(plain, "91").time_limit, 4min) << "an administrator raised it";
  EXPECT_EQ(request_of(plain, "121").time_limit, 10min) << "backfill lowered it";

  const std::string expected = as_csv(plain);
  for (const char* name : {"all-fields", "comma", "epoch", "parsable-trailing-bar", "with-steps"}) {
    EXPECT_EQ(as_csv(read_trace(shape(name))), expected) << name;
  }
  EXPECT_EQ(as_csv(read_trace(shape("other-time-zone"), {.calendar = Calendar("Etc/GMT+5")})), expected);
  const std::string text = read_file(shape("parsable2"));
  std::string header = text.substr(0, text.find('\n'));
  std::ranges::replace(header, '|', ',');
  EXPECT_EQ(as_csv(read_trace(shape("no-header"), with_columns(header))), expected);
}

TEST(SacctShapes, ThoseThatLoseDetailKeepTimesAndTotals) {
  const Trace plain = read_trace(shape("parsable2"));
  const Trace fixed = read_trace(shape("fixed-width-fields"));
  const Trace rounded = read_trace(shape("units-g"));
  const Trace duplicates = read_trace(shape("duplicates"));
  const Trace json = read_trace(data("shapes/sacct.json.xz"));
  for (const std::string& label : labels_of(plain)) {
    SCOPED_TRACE(label);
    for (const Trace* other : {&fixed, &rounded}) EXPECT_EQ(happened(*other, label), happened(plain, label));
    EXPECT_EQ(happened(json, label), happened(duplicates, label));
    for (const Trace* other : {&fixed, &rounded, &json}) {
      EXPECT_EQ(request_of(*other, label).cpus, request_of(plain, label).cpus);
      const std::int64_t lost_mib = request_of(*other, label).memory_mib - request_of(plain, label).memory_mib;
      EXPECT_LE(std::abs(lost_mib), other == &rounded ? 6 : 0);
      EXPECT_EQ(record_of(*other, label).started_by, record_of(plain, label).started_by);
    }
  }
  EXPECT_EQ(json.text(record_of(json, "90").earlier_attempts), "43+121");
  EXPECT_EQ(noted(fixed, "cut short"), 115);
  EXPECT_EQ(noted(rounded, "--noconvert"), 115);
}

TEST(SacctShapes, ThoseWithTooLittleNameTheCommandToRun) {
  const auto advice = HasSubstr("export with: sacct -a -P -D");
  EXPECT_THAT(error_of(shape("default-fixed-width")), AllOf(HasSubstr("lacks Submit, Elapsed"), advice));
  EXPECT_THAT(error_of(shape("long")), AllOf(HasSubstr("lacks Submit"), advice));
  EXPECT_THAT(error_of(shape("relative-time")), AllOf(HasSubstr(":2: Submit is '13:25:51'"), advice));
  EXPECT_THAT(error_of(shape("no-header")), HasSubstr("--columns"));
}

TEST(SacctJson, ReadsTheObjectsAndListsOfNewerReleases) {
  const Trace trace = from_text(R"({"jobs": [
    {"job_id": 7, "user": "ann", "nodes": "g1", "submit_line": "sbatch job.sh", "flags": ["STARTED_ON_BACKFILL"],
     "script": "#!/bin/sh\n#SBATCH -c 4 --nice=5\n", "steps": [{"time": {"elapsed": 1}}],
     "array": {"job_id": 0, "task_id": {"set": false, "infinite": false, "number": 0}},
     "state": {"current": ["COMPLETED"]},
     "required": {"CPUs": 4, "memory_per_cpu": {"set": true, "infinite": false, "number": 500},
                  "memory_per_node": {"set": false, "infinite": false, "number": 0}},
     "time": {"submission": 1709539200, "eligible": 1709539200, "start": 1709539260, "end": 1709539860, "elapsed": 600,
              "limit": {"set": false, "infinite": true, "number": 0}},
     "tres": {"requested": [{"type": "cpu", "name": "", "count": 4}, {"type": "node", "name": "", "count": 1},
                            {"type": "gres", "name": "gpu:a100", "count": 2}]}},
    {"job_id": 9, "nodes": "None assigned", "state": {"current": ["PENDING"]}, "required": {"CPUs": 1},
     "array": {"job_id": 8, "task_id": {"set": true, "infinite": false, "number": 0}},
     "time": {"submission": 1709539200, "eligible": 1709539200, "start": 0, "end": 0, "elapsed": 0,
              "limit": {"set": true, "infinite": false, "number": 90}}}], "errors": []})");
  EXPECT_EQ(asked(trace, "7"),
            "4 CPUs, 1 nodes, 2000 MiB, 2 a100 GPUs; cpus-per-task=4 mem-per-cpu=500 nice=5 time=unlimited");
  EXPECT_EQ(happened(trace, "7"), "completed, waited 60, ran 600");
  EXPECT_EQ(trace.records[0].started_by, StartedBy::backfill);
  EXPECT_EQ(happened(trace, "8_0"), "pending");
  EXPECT_EQ(request_of(trace, "8_0").time_limit, 90min);
}

TEST(SacctJson, ListsEveryWaitingTask) {
  const Trace trace = read_trace(data("capture/same-jobs.json.xz"));
  EXPECT_EQ(trace.size(), 14 + 23 + 4);
  EXPECT_EQ(happened(trace, "15_254"), "pending");
  EXPECT_EQ(happened(trace, "16_9"), "pending");
  EXPECT_EQ(asked(trace, "4"), "5 CPUs, 3 nodes, 5000 MiB; qos=normal");
}

TEST(SacctRows, OverlappingExportsGiveEachJobOnce) {
  const Trace trace = from_text(
      "[ann@head ~]$ sacct -a -P -o JobID,Submit,Start,End,State,NCPUS | tee jobs.txt\r\n"
      "JobID|Submit|Eligible|Start|End|State|NCPUS\r\n"
      "1|1709539200|1709539200|1709539210|Unknown|RUNNING|1\r\n"
      "2_[1-3]|1709539200|1709539200|Unknown|Unknown|PENDING|1\r\n"
      "[ann@head ~]$ sacct -a -P -S 09:00\r\n"
      "State|JobID|Submit|Eligible|Start|End|NCPUS\r\n"
      "COMPLETED|1|1709539200|1709539200|1709539210|1709539310|1\r\n"
      "FAILED|2_1|1709539200|1709539200|1709539310|1709539320|1\r\n"
      "PENDING|2_[2-3]|1709539200|1709539200|Unknown|Unknown|1\r\n"
      "COMPLETED|1|1719539200|1719539200|1719539200|1719539205|1\r\n");
  EXPECT_THAT(labels_of(trace), ElementsAre("1", "2_1", "2_2", "2_3", "1")) << "the last is a new job with an old id";
  EXPECT_EQ(happened(trace, "1"), "completed, waited 10, ran 100");
  EXPECT_EQ(happened(trace, "2_1"), "failed, waited 110, ran 10");
  EXPECT_EQ(noted(trace, "4 repeated rows"), 0);
  EXPECT_EQ(noted(trace, "1 other line"), 0);
}

TEST(SacctRows, TellJobsThatNeverRanFromThoseThatDid) {
  const Trace trace = from_text(
      "JobID|Submit|Eligible|Start|End|Elapsed|Suspended|State|ReqCPUS|NodeList\n"
      "1|1709539200|1709539200|1709539200|1709539200|00:00:00|00:00:00|FAILED|1|None assigned\n"
      "2|1709539200|1709539200|1709539200|1709539200|00:00:00|00:00:00|FAILED|1|c1\n"
      "3|1709539200|1709539200|1709539290|1709539290|00:00:00|00:00:00|CANCELLED by 5|1|None assigned\n"
      "4|1709539200|1709539200|1709539200|1709539500|00:03:00|00:02:00|COMPLETED|1|c1\n"
      "5|1709539200|1709539200|1709539200|1709539260|00:01:00|00:00:00|RESIZING|4|c[1-4]\n"
      "5|1709539260|1709539260|1709539260|1709539380|00:02:00|00:00:00|COMPLETED|2|c[1-2]\n");
  EXPECT_EQ(happened(trace, "1"), "rejected, left after 0");
  EXPECT_EQ(happened(trace, "2"), "failed, waited 0, ran 0");
  EXPECT_EQ(happened(trace, "3"), "withdrawn, left after 90");
  EXPECT_EQ(happened(trace, "4"), "completed, waited 0, ran 180");
  EXPECT_EQ(happened(trace, "5"), "completed, waited 0, ran 180");
  EXPECT_EQ(asked(trace, "5"), "4 CPUs");
  EXPECT_EQ(noted(trace, "resized"), 1);
}

TEST(SacctRows, ABarMayBelongToTheConstraintTheNameOrTheLine) {
  const Trace trace = from_text(
      "JobID|Submit|Elapsed|NCPUS|Constraints|JobName|SubmitLine\n"
      "1|1709539200|00:01:00|2|a|b|solve|sbatch -C a|b job.sh\n"
      "2|1709539200|00:01:00|2||a|b|sbatch -J a|b job.sh\n"
      "3|1709539200|00:01:00|2|a|wrap|sbatch --wrap=ls|wc\n");
  std::vector<std::string> jobs;
  for (const std::string& label : labels_of(trace)) {
    jobs.push_back(fmt::format("'{}' needs '{}'", trace.text(record_of(trace, label).name),
                               trace.text(request_of(trace, label).features)));
  }
  EXPECT_THAT(jobs, ElementsAre("'solve' needs 'a|b'", "'a|b' needs ''", "'wrap' needs 'a'"));
  EXPECT_EQ(noted(trace, "it is a guess which"), 1) << "job 1 might be named 'b|solve'";
}

TEST(SacctRows, MayHaveBeenSavedByASpreadsheet) {
  const Trace trace = from_text(
      "\"JobID\", \"JobName\", Submit, Elapsed, ReqTRES\n"
      "1,\"a, b\",2024-03-04 08:00:00,0:01:00,\"cpu=2,mem=1G\"\n");
  EXPECT_EQ(trace.text(trace.records[0].name), "a, b");
  EXPECT_EQ(asked(trace, "1"), "2 CPUs, 1024 MiB");
}

TEST(SacctRows, FaultsNameTheirLine) {
  const std::string good =
      "JobID|User|Submit|Elapsed|State|NCPUS|SubmitLine\n1|ann|1709539200|00:01:00|COMPLETED|1|sbatch a\n";
  const struct {
    std::string text;
    const char* error;
  } cases[] = {
      {good + "2|ann|17095", ":3: the row has 3 cells where there are 7 columns"},
      {good + "sacct: error: Problem talking to the database\n", ":3: the export failed"},
      {good + "2_[0-9999999]|ann|1709539200|00:00:00|PENDING|1|\n", ":3: cannot read the array tasks"},
      {good + "2|ann|1709539200|60|COMPLETED|1|\n", ":3: Elapsed is '60'"},
      {good + "2|ann|20240304|00:01:00|COMPLETED|1|\n", ":3: Submit is '20240304'"},
      {good + "2|ann|1709539200|00:01:00|DONE|1|\n", ":3: state is 'DONE'"},
      {good + "2|ann|1709539200|00:01:00|COMPLETED|-1|\n", ":3: NCPUS has '-1'"},
      {"JobID User  Submit     Elapsed  NCPUS\n----- ----- ---------- -------- -----\n1     anna+ 1709539200 00:01:00  "
       "   1\n",
       ":3: sacct has cut User short"},
      {R"({"jobs": [{"job_id": 1, "submit_time": 5}]})", "this JSON is not sacct's"},
      {R"({"jobs": [], "errors": [{"error": "no database"}]})", "the export failed"},
      {R"({"jobs": [{"job_id": 1,)", "cannot read the JSON"},
  };
  for (const auto& c : cases) EXPECT_THAT(error_of(Scratch().write("jobs.txt", c.text)), HasSubstr(c.error));
}

TEST(CaptureFolder, StoredScriptsGiveTheRequests) {
  for (const char* path : {"capture", "capture/sacct.txt"}) {
    const Trace trace = read_trace(data(path));
    EXPECT_EQ(asked(trace, "1"), "4 CPUs, 1 nodes, 2000 MiB; mem-per-cpu=500 nodes=1- ntasks=4 qos=normal");
    EXPECT_EQ(trace.text(request_of(trace, "1").queue), "short,batch");
    EXPECT_EQ(asked(trace, "2"), "2 CPUs, 1 nodes, 1000 MiB; mem-per-cpu=500 nodes=1- ntasks=2 qos=normal");
    EXPECT_EQ(asked(trace, "3_2"), "2 CPUs, 1 nodes, 2000 MiB; cpus-per-task=2 qos=normal");
    EXPECT_EQ(trace.text(record_of(trace, "3_2").dependencies), "afterok:1");
    EXPECT_EQ(record_of(trace, "3_2").array_limit, 1);
    EXPECT_EQ(asked(trace, "6"), "2 CPUs, 1 nodes, 2000 MiB; qos=normal") << "'--wrap ls -t / -c 2' cannot be read";
    EXPECT_EQ(asked(trace, "7"), "2 CPUs, 1 nodes, 2000 MiB; interactive nodes=1- ntasks=2 qos=normal");
    EXPECT_EQ(asked(trace, "8"), "12 CPUs, 1 nodes, 12000 MiB; nodes=1- ntasks=12 ntasks-per-node=4 qos=normal");
    EXPECT_EQ(asked(trace, "11"), "4 CPUs, 1 nodes; mincpus=4 qos=normal");
    EXPECT_EQ(trace.submissions[job_of(trace, "16_9")].not_before, never);
    EXPECT_EQ(noted(trace, "could not be read in full"), 1);
    EXPECT_EQ(noted(trace, "disagree"), -1);
    EXPECT_EQ(noted(trace, "no stored script"), -1);
    EXPECT_EQ(noted(trace, "SLURM_BITSTR_LEN"), 19);
  }
}

TEST(CaptureFolder, MergesItsExportsInItsTimeZone) {
  const Scratch folder;
  EXPECT_THAT(error_of(folder.path()), HasSubstr("the folder has no sacct.txt"));
  const std::string first = "JobID|Submit|Elapsed|NCPUS\n1|2024-03-04T08:00:00|00:01:00|1\n";
  folder.write("sacct.txt", first);
  folder.write("sacct-by-id.txt", first + "2|2024-03-04T09:00:00|00:01:00|1\n");
  folder.write("sacctmgr-show-qos.txt", "Name|Priority\n");
  folder.write("timezone.txt", "Europe/Paris\n");
  const Trace trace = read_trace(folder.path());
  EXPECT_THAT(labels_of(trace), ElementsAre("1", "2"));
  EXPECT_EQ(trace.submissions[0].at, utc("2024-03-04T07:00:00"));
  EXPECT_EQ(read_trace(folder.path(), {.calendar = Calendar("UTC")}).submissions[0].at, utc("2024-03-04T08:00:00"));
}

// Each row is "ReqTRES|AllocTRES|SubmitLine", and the jobs are numbered from 1.
Trace recovered(std::initializer_list<std::string_view> rows) {
  std::string text = "JobID|Submit|Elapsed|ReqTRES|AllocTRES|SubmitLine\n";
  int id = 0;
  for (const std::string_view row : rows) text += fmt::format("{}|1709539200|00:00:00|{}\n", ++id, row);
  return from_text(text);
}

TEST(RequestRecovery, GuessesTheShapeFromTheAllocation) {
  const struct {
    const char *row, *request, *note;
  } cases[] = {
      {"cpu=7,node=1|cpu=7,node=1|sbatch job.sh", "7 CPUs, 1 nodes", "kept on one"},
      {"cpu=24,node=1|cpu=24,node=2|", "24 CPUs, 1 nodes; nodes=1-", "more nodes than they asked for"},
      {"cpu=16,node=2|cpu=16,node=2|", "16 CPUs, 2 nodes; ntasks-per-node=8", "as many nodes as the record shows"},
      {"cpu=6,node=2|cpu=6,node=2|", "6 CPUs, 2 nodes", "as many nodes as the record shows"},
      {"cpu=1,node=1|cpu=32,node=1|sbatch -t 5 job.sh", "1 CPUs, 1 nodes; exclusive=inferred", "--exclusive"},
      {"cpu=3,mem=6G,node=1|cpu=6,mem=6G,node=1|", "3 CPUs, 1 nodes, 6144 MiB; threads-per-core=1", "one thread"},
      {"cpu=3,mem=6G,node=1|cpu=6,mem=12G,node=1|", "3 CPUs, 1 nodes, 6144 MiB; ntasks-per-core=1", "one thread"},
      {"cpu=40,gres/gpu=1,mem=4G,node=1|cpu=40,gres/gpu=3,mem=12G,node=3|",
       "40 CPUs, 1 nodes, 4096 MiB, 1 GPUs; gpus-per-node=1 mem=4096 nodes=1-", "for each node"},
      {"cpu=8,mem=2G,node=1|cpu=8,mem=2G,node=1|sbatch --mem=1G job.sh", "8 CPUs, 1 nodes, 2048 MiB", "disagree"},
      {"cpu=8,node=1|cpu=8,node=1|sbatch -c 4 job.sh", "8 CPUs, 1 nodes; cpus-per-task=4 ntasks=2", "kept on one"},
      {"cpu=2,node=1|cpu=2,node=1|sbatch --site-own=1 -c 2 job.sh", "2 CPUs, 1 nodes; cpus-per-task=2", "in full"},
      {"cpu=2,node=1|cpu=2,node=1|sbatch --wrap=mpirun -n 64 ./a", "2 CPUs, 1 nodes", "in full"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.row);
    const Trace trace = recovered({c.row});
    EXPECT_EQ(asked(trace, "1"), c.request);
    EXPECT_EQ(noted(trace, c.note), 1);
  }
}

TEST(RequestRecovery, SeesNoExclusiveUseWhereSomethingElseExplainsTheCpus) {
  const Trace trace =
      recovered({"cpu=9,node=1|cpu=10,node=1|", "cpu=1,node=1|cpu=4,node=2|sbatch -N 1-2 job.sh",
                 "cpu=1,node=1|cpu=32,node=1|srun true", "cpu=1,mem=16000M,node=1|cpu=4,mem=16000M,node=1|",
                 "cpu=1,mem=20G,node=1|cpu=6,mem=20G,node=1|", "cpu=1,mem=40000M,node=1|cpu=10,mem=40000M,node=1|"});
  EXPECT_EQ(noted(trace, "--exclusive"), -1);
  EXPECT_EQ(noted(trace, "MaxMemPerCPU"), 3);
  EXPECT_EQ(noted(trace, "no stored script"), 5);
}

TEST(RequestRecovery, LetsAJobSpreadIfItsTwinDidOrIfItNeverRan) {
  const Trace trace = recovered({"cpu=12,node=1|cpu=12,node=1|", "cpu=12,node=1|cpu=12,node=2|",
                                 "cpu=8,node=1|cpu=8,node=1|", "cpu=500,node=1||"});
  EXPECT_EQ(asked(trace, "1"), "12 CPUs, 1 nodes; nodes=1-");
  EXPECT_EQ(asked(trace, "3"), "8 CPUs, 1 nodes");
  EXPECT_EQ(asked(trace, "4"), "500 CPUs, 1 nodes; nodes=1-");
  EXPECT_EQ(noted(trace, "left free to spread"), 1);
}

TEST(PublicSacctExports, AreReadWhole) {
  SKIP_WITHOUT_SHARED();
  const auto file = [](const std::string& name) { return shared_path("traces/" + name + ".sacct.xz").string(); };
  const ReadOptions xdmod = with_columns(
      "JobID,JobIDRaw,Cluster,Partition,QOS,Account,Group,GID,User,UID,Submit,Eligible,Start,End,Elapsed,ExitCode,"
      "State,NNodes,NCPUS,ReqCPUS,ReqMem,ReqTRES,AllocTRES,Timelimit,NodeList,JobName");
  const Trace production = read_trace(file("sacct/xdmod-pozidriv"), xdmod);
  EXPECT_EQ(production.size(), 11704);
  EXPECT_EQ(std::ranges::count(production.records, RecordedState::withdrawn, &Record::state), 419);
  EXPECT_EQ(asked(production, "996759"), "8 CPUs, 1 nodes, 22400 MiB; mem-per-cpu=2800 qos=banana-cream");
  EXPECT_EQ(read_trace(file("sacct/xdmod-job-arrays"), xdmod).size(), 17);

  const ReadOptions aws = with_columns(
      "State,JobID,ReqCPUS,ReqMem,ReqNodes,Constraints,Submit,Eligible,Start,Elapsed,Suspended,End,ExitCode,"
      "DerivedExitCode,AllocNodes,NCPUS,MaxDiskRead,MaxDiskWrite,MaxPages,MaxRSS,MaxVMSize,CPUTime,UserCPU,SystemCPU,"
      "TotalCPU,Partition");
  EXPECT_EQ(read_trace(file("sacct/aws-with-steps"), aws).size(), 483);
  EXPECT_THAT(labels_of(read_trace(file("sacct/gcm-multiline"))), ElementsAre("201729", "201844"));

  const Trace recorded = read_trace(file("slurm-with-config/micro/jobs"));
  const Trace submitted = read_trace(shared_path("traces/slurm-with-config/micro/jobs.events.xz"));
  ASSERT_EQ(labels_of(recorded), labels_of(submitted));
  for (std::size_t job = 0; job < recorded.size(); ++job) {
    EXPECT_EQ(recorded.request_of(job).cpus, submitted.request_of(job).cpus) << recorded.labels[job];
    EXPECT_EQ(recorded.request_of(job).gpus, submitted.request_of(job).gpus) << recorded.labels[job];
  }
}

}  // namespace
}  // namespace schedcast::test

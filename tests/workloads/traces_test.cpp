#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>

#include "sim/text/error.hpp"
#include "sim/text/host_list.hpp"
#include "sim/text/units.hpp"
#include "tests/support/files.hpp"
#include "workloads/formats.hpp"
#include "workloads/generate.hpp"
#include "workloads/reshape.hpp"

namespace schedcast::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Traces : public testing::Test {
 protected:
  [[nodiscard]] std::string as_csv(const Trace& trace) const {
    write_trace(trace, scratch.path("shown.csv"));
    return read_file(scratch.path("shown.csv"));
  }
  [[nodiscard]] std::string rows_of(const Trace& trace) const {
    const std::string table = as_csv(trace);
    return table.substr(table.find('\n') + 1);
  }
  [[nodiscard]] Trace read(std::string_view text) const { return read_trace(scratch.write("in", text)); }
  [[nodiscard]] Trace through(const char* name, const Trace& trace) const {
    write_trace(trace, scratch.path(name));
    return read_trace(scratch.path(name));
  }

  Scratch scratch;
  std::string swf = source_path("tests/data/missing-fields.swf");
  std::string every_column = source_path("tests/data/every-column.csv");
};

std::vector<std::string> notes_of(const Trace& trace) {
  std::vector<std::string> notes;
  notes.reserve(trace.notes.size());
  for (const Note& note : trace.notes) notes.push_back(std::to_string(note.jobs) + " " + note.text);
  return notes;
}

TEST_F(Traces, SwfKeepsJobsWithUnknownFieldsAndCountsItsGuesses) {
  const Trace trace = read_trace(swf);
  EXPECT_EQ(trace.machine_cpus, 64);
  EXPECT_EQ(rows_of(trace),
            "1,,1,1,1,1709510400,,1709510410,1709514010,3600,3600,16,,,0,completed\n"
            "2,,2,1,1,1709510460,,1709510460,1709510560,100,,8,,,0,completed\n"
            "3,,3,2,1,1709510520,,,1709511420,,7200,64,,,0,withdrawn\n"
            "4,,1,1,1,1709510580,,1709510600,1709511100,500,600,4,,8,0,killed\n"
            "5,,2,1,1,1709510640,,1709510640,1709510640,0,60,1,,,0,failed\n"
            "6,,,,,1709510700,,,,630,600,6,,,0,\n");
  EXPECT_THAT(notes_of(trace), ElementsAre(HasSubstr("1 have no requested size"), HasSubstr("1 were allocated")));
}

TEST_F(Traces, SwfSurvivesEveryFormat) {
  const Trace trace = read_trace(swf);
  for (const char* name : {"out.swf", "out.csv", "out.h5"}) EXPECT_EQ(as_csv(through(name, trace)), as_csv(trace));
  EXPECT_EQ(through("out.h5", trace).machine_cpus, 64);
  EXPECT_EQ(notes_of(through("out.h5", trace)), notes_of(trace));
}

TEST_F(Traces, EveryColumnSurvivesCsvAndHdf5) {
  const Trace trace = read_trace(every_column);
  EXPECT_EQ(trace.text(trace.records[0].name), "fold, \"A\"");
  EXPECT_EQ(trace.text(trace.records[1].name), "=scan");
  EXPECT_EQ(as_csv(trace), read_file(every_column));
  EXPECT_EQ(as_csv(through("out.h5", trace)), read_file(every_column));
}

// Never write this file anew: it stands for the traces that users have kept.
TEST_F(Traces, AVersion1Hdf5FileStillOpens) {
  EXPECT_EQ(as_csv(read_trace(source_path("tests/data/version-1.h5").string())), read_file(every_column));
}

TEST_F(Traces, WritingSwfSaysWhatIsLost) {
  const std::vector<Note> lost = write_trace(read_trace(every_column), scratch.path("out.swf"));
  ASSERT_EQ(lost.size(), 2);
  EXPECT_EQ(lost[0].jobs, 3);
}

TEST_F(Traces, CompressedFilesAreRecognisedByContent) {
  for (const std::string& path : {swf, every_column, source_path("tests/data/version-1.h5").string()}) {
    for (const char* packer : {"gzip", "xz", "zstd"}) {
      const std::string command =
          (testing::Message() << packer << " -c <'" << path << "' >" << scratch.path("packed")).GetString();
      ASSERT_EQ(std::system(command.c_str()), 0);
      EXPECT_EQ(as_csv(read_trace(scratch.path("packed"))), as_csv(read_trace(path))) << command;
      std::filesystem::resize_file(scratch.path("packed"), std::filesystem::file_size(scratch.path("packed")) / 2);
      EXPECT_THROW(std::ignore = read_trace(scratch.path("packed")), InputError) << command;
    }
  }
}

TEST_F(Traces, CsvMayBeSavedInManyWays) {
  for (const char* text : {
           "submit,run_time,cpus\n1709539200,5400,2\n",
           "\xEF\xBB\xBFSubmit;Run Time;CPUs\r\n2024-03-04 08:00;1:30:00;2\r\n;;\r\n",
           "Jobs of March\n\nprocs\tsubmit_time\truntime\n2.0\t2024-03-04T09:00:00+01:00\t1h 30m",
           "\"submit\", \"run_time\", \"cpus\"\n\"2024/03/04 08:00:00 UTC\", 90m, 2\n",
       }) {
    EXPECT_EQ(rows_of(read(text)), "1,,,,,1709539200,,,,5400,,2,,,0,\n") << text;
  }
}

TEST_F(Traces, LocalTimesFollowTheZoneThroughTheRepeatedHour) {
  const std::string path = scratch.write("in", "submit,start,run_time,cpus\n2024-10-27 02:50,2024-10-27 02:10,1,1\n");
  const Trace trace = read_trace(path, {.calendar = Calendar("Europe/Paris")});
  EXPECT_EQ(format_instant(trace.submissions[0].at), "2024-10-27T00:50:00Z");
  EXPECT_EQ(format_instant(trace.records[0].start), "2024-10-27T01:10:00Z");
}

TEST_F(Traces, FilesAreMergedBySubmitTimeThenId) {
  const std::array paths{scratch.write("a", "job_id,submit,run_time\n10,5,1\n11,9,1\n"),
                         scratch.write("b", "job_id,submit,run_time\n9,5,1\n12,1,1\n")};
  const Trace trace = read_trace(paths);
  EXPECT_THAT((std::array{trace.labels[0], trace.labels[1], trace.labels[2], trace.labels[3]}),
              ElementsAre("12", "9", "10", "11"));
}

constexpr std::string_view pod_header =
    "name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,qos,pod_phase,creation_time,deletion_time,scheduled_time\n";

TEST_F(Traces, APodListRoundsPartOfAGpuUp) {
  const Trace trace = read(std::string(pod_header) +
                           "p1,3152,5600,1,460,T4|A10,BE,Running,10,100,15\np2,8000,100,0,0,,LS,Pending,20,50,\n");
  EXPECT_EQ(rows_of(trace),
            "p1,,,,BE,10,,15,100,85,,3.152,1,5600,1,completed,T4|A10\np2,,,,LS,20,,,50,,,8,1,100,0,withdrawn,\n");
  EXPECT_THAT(notes_of(trace), ElementsAre(HasSubstr("1 ask for part of a GPU")));
}

TEST_F(Traces, WhatMightBeMisreadIsRefusedWithItsLine) {
  const std::string job = "1 0 0 10 1 -1 -1 1 60 -1 1 1 1 -1 1 -1 -1 -1";
  const struct {
    std::string text;
    const char* message;
  } cases[] = {
      {job + "\n2 5 0 10 1 -1", "in:2: the line has 6 fields"},
      {job + "\n2 5 x 10", "in:2: field 3 is 'x'"},
      {job + "\r" + job + "\r", "in:1: the lines end in a bare carriage return"},
      {"; MaxProcs: 4\r" + job + "\r", "in:1: the lines end in a bare carriage return"},
      {"submit,run_time,cpus,gpu\n0,1,1,1\n", "in:1: unknown column 'gpu'"},
      {"submit,run_time,cpus\n03/04/2024,1,1\n", "in:2: submit is '03/04/2024'"},
      {"submit,run_time,cpus\n1709539200000,1,1\n", "not milliseconds"},
      {"submit,run_time,cpus\n0,1:30,1\n", "in:2: run_time is '1:30'"},
      {"submit,run_time,cpus\n0,1\n", "in:2: the row has 2 cells"},
      {"submit,run_time,dependencies\n0,1,afterwards:1\n", "in:2: cannot read the dependency"},
      {"job_id,submit,run_time\n1,0,1\nTotal,0,1\n", "in:3: this looks like a row of totals"},
      {std::string(pod_header) + "Total,1,1,1,1,,,,1,1,1\n", "in:2: this looks like a row of totals"},
      {"submit,run_time\n", "the trace has no jobs"},
  };
  for (const auto& c : cases) {
    EXPECT_THAT([&] { std::ignore = read(c.text); }, testing::ThrowsMessage<InputError>(HasSubstr(c.message)));
  }
}

TEST_F(Traces, CleaningRulesCountWhatTheyChange) {
  const Trace dropped = clean(read_trace(swf), parse_cleaning("never-ran,instant,no-limit", "raised"));
  EXPECT_THAT((std::array{dropped.labels[0], dropped.labels[1], dropped.labels[2]}), ElementsAre("1", "4", "6"));
  EXPECT_EQ(dropped.request_of(1).time_limit, 600s);
  EXPECT_EQ(dropped.request_of(2).time_limit, 630s);
  EXPECT_THAT(notes_of(dropped), testing::IsSupersetOf({"1 left out by --drop never-ran",
                                                        "1 left out by --drop instant", "1 left out by --drop no-limit",
                                                        "1 have their run time as their limit, by --limits"}));
  EXPECT_EQ(clean(read_trace(swf), parse_cleaning("", "exact")).request_of(3).time_limit, 500s);
}

TEST(Jitter, DelaysEachJobWithinTheBoundAndKeepsTheOrder) {
  const Trace trace = generate({.jobs = 500});
  const std::vector<Submission> shaken = jitter(trace, 60s, 1);
  EXPECT_TRUE(std::ranges::is_sorted(shaken, {}, &Submission::at));
  Duration sum{};
  for (std::size_t job = 0; job < trace.size(); ++job) {
    const Duration delay = shaken[job].at - trace.submissions[job].at;
    EXPECT_TRUE(delay >= 0s && delay <= 60s);
    sum += delay;
  }
  EXPECT_NEAR(to_seconds(sum) / 500, 30, 4);
}

TEST(Units, AreReadAndWrittenAsPeopleDo) {
  EXPECT_EQ(format_duration(31 * 3600 + 100), "1d 7h");
  EXPECT_EQ(format_duration(3599.6), "1h");
  EXPECT_EQ(format_duration(303), "5m 3s");
  EXPECT_EQ(parse_duration("2-01:00:30", "x"), 49h + 30s);
  EXPECT_EQ(parse_memory_mib("1.5 TiB", "x"), 1536 * 1024);
  EXPECT_EQ(parse_memory_mib("100K", "x"), 1);
  EXPECT_THAT(expand_host_list("big,c[09-10],r[1-2]n3"), ElementsAre("big", "c09", "c10", "r1n3", "r2n3"));
  EXPECT_THROW(std::ignore = expand_host_list("c[3-1]"), ValueError);
}

class Generated : public testing::TestWithParam<std::uint64_t> {
 protected:
  // The share of jobs for which `holds(job)`.
  template <class Holds>
  [[nodiscard]] double share(Holds holds) const {
    double found = 0;
    for (std::size_t job = 0; job < trace.size(); ++job) found += holds(job) ? 1 : 0;
    return found / static_cast<double>(trace.size());
  }

  Trace trace = generate({.jobs = 50'000, .load = 0.7, .seed = GetParam()});
};

TEST_P(Generated, ComesInBurstsThatFollowTheWorkingWeek) {
  const auto hour = [&](std::size_t job) { return trace.submissions[job].at.time_since_epoch() / 1h % 24; };
  EXPECT_GT(share([&](std::size_t job) { return hour(job) >= 11 && hour(job) < 17; }),
            2.5 * share([&](std::size_t job) { return hour(job) >= 23 || hour(job) < 5; }));
  const auto on_weekend = [&](std::size_t job) {
    return std::chrono::weekday{std::chrono::floor<std::chrono::days>(trace.submissions[job].at)}.iso_encoding() > 5;
  };
  EXPECT_LT(share(on_weekend), 0.23);
  EXPECT_GT(share([&](std::size_t job) { return job > 0 && trace.request_of(job) == trace.request_of(job - 1); }), 0.3);
}

TEST_P(Generated, HasAHeavyTailOverstatedLimitsAndGpuJobs) {
  std::vector<Duration> runs;
  runs.reserve(trace.size());
  for (const Record& record : trace.records) runs.push_back(record.run_time);
  std::ranges::sort(runs);
  EXPECT_GT(runs[runs.size() * 99 / 100], 10 * runs[runs.size() / 2]);
  EXPECT_GT(share([&](std::size_t job) { return trace.request_of(job).time_limit > 2 * trace.records[job].run_time; }),
            0.7);
  EXPECT_EQ(share([&](std::size_t job) { return trace.request_of(job).time_limit < trace.records[job].run_time; }), 0);
  EXPECT_NEAR(share([&](std::size_t job) { return trace.request_of(job).gpus > 0; }), 0.25, 0.1);
}

TEST_P(Generated, OffersTheLoadThatWasAskedFor) {
  double cpu_seconds = 0;
  double gpu_seconds = 0;
  for (std::size_t job = 0; job < trace.size(); ++job) {
    cpu_seconds += trace.cpu_seconds(job);
    gpu_seconds += trace.request_of(job).gpus * to_seconds(trace.records[job].run_time);
  }
  const double span = to_seconds(trace.submissions.back().at - trace.submissions.front().at);
  EXPECT_NEAR(std::max(cpu_seconds / 960, gpu_seconds / 120) / span, 0.7, 0.02);
}

INSTANTIATE_TEST_SUITE_P(Seeds, Generated, testing::Values(1, 2, 3));

}  // namespace
}  // namespace schedcast::test

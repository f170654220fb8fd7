#include <gmock/gmock.h>

#include "tests/support/files.hpp"
#include "tests/workloads/slurm/described.hpp"
#include "workloads/slurm/sbatch_job.hpp"
#include "workloads/slurm/slurm_time.hpp"

namespace schedcast::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Trace submitted(std::string_view line, const Scratch& folder = {}) {
  TraceBuilder builder("a line");
  const SbatchJob job = read_sbatch_job(line, folder.path());
  add_sbatch_job(job, {.label = "1", .request = builder.intern(job.request.intern(builder))}, Calendar(), builder);
  return builder.finish();
}

TEST(SlurmTime, ABareNumberIsMinutes) {
  const std::pair<const char*, Duration> cases[] = {{"7", 7min},   {"1:01", 61s},           {"36:00:05", 36h + 5s},
                                                    {"7-0", 168h}, {"1-2:30", 26h + 30min}, {"1-00:00:01", 24h + 1s}};
  for (const auto& [text, duration] : cases) EXPECT_EQ(parse_slurm_duration(text, "a limit"), duration) << text;
  for (const char* text : {"UNLIMITED", "infinite", "-1"})
    EXPECT_EQ(parse_slurm_duration(text, "a limit"), std::nullopt);
  for (const char* text : {"", "1h", "1.5", "1:", "1-", "1:2:3:4", "1-2-3", "-5", "99999-0"}) {
    EXPECT_THROW(std::ignore = parse_slurm_duration(text, "a limit"), ValueError) << text;
  }
}

TEST(SlurmTime, BeginTimesAreLocalAndLookAhead) {
  const Calendar paris("Europe/Paris");
  const Instant now = paris.parse("2024-03-04T14:00:00", "now").earlier;
  const std::pair<const char*, Duration> cases[] = {
      {"now", 0s},   {"now+60", 60s}, {"now+1hour", 1h}, {"now+2days", 48h},
      {"16:00", 2h}, {"noon", 22h},   {"tomorrow", 10h}, {"2024-03-05T14:30", 24h + 30min}};
  for (const auto& [text, delay] : cases) EXPECT_EQ(parse_begin_time(text, now, paris) - now, delay) << text;
  for (const char* text : {"", "030524", "now+1year", "4pm"}) {
    EXPECT_THROW(std::ignore = parse_begin_time(text, now, paris), ValueError) << text;
  }
}

TEST(SbatchLine, GivesTotalsAndTheOptionsThatShapeThem) {
  const std::pair<const char*, const char*> cases[] = {
      {"sbatch -J a -o 'x y.out' --mail-type END job.sh -n 8", "1 CPUs"},
      {"/usr/bin/sbatch -N2 --tasks-per-node 4 -c6 --gres=gpu:a100:4 --mem=8G job.sh",
       "48 CPUs, 2 nodes, 16384 MiB, 8 a100 GPUs; cpus-per-task=6 gpus-per-node=4 mem=8192 ntasks-per-node=4"},
      {"sbatch --nodes=2-4 -n 12 --mem-per-c=1G", "12 CPUs, 2 nodes, 12288 MiB; mem-per-cpu=1024 nodes=2-4 ntasks=12"},
      {"sbatch -n 12 --ntasks-per-node=4 --mem 100", "12 CPUs, 300 MiB; mem=100 ntasks=12 ntasks-per-node=4"},
      {"sbatch -N 3 -n 2", "2 CPUs, 2 nodes; ntasks=2"},
      {"sbatch -n 2 -n 3 -Os", "1 CPUs; ntasks=3 overcommit oversubscribe"},
      {"sbatch -G 2 --cpus-per-gpu=5 --mem-per-gpu=1G",
       "10 CPUs, 2048 MiB, 2 GPUs; cpus-per-gpu=5 gpus=2 mem-per-gpu=1024"},
      {"sbatch -n 3 --gpus-per-task=v100:2", "3 CPUs, 6 v100 GPUs; gpus-per-task=2 ntasks=3"},
      {"sbatch --gres=gpu:1g.10gb,shard:2,fpga", "1 CPUs, 1 1g.10gb GPUs; gpus-per-node=1 gres=shard:2,fpga:1"},
      {"sbatch --gres=gpu:a:1,gpu:b:2", "1 CPUs, 3 GPUs; gpu-types=gpu:a:1,gpu:b:2 gpus-per-node=3"},
      {"sbatch -w 'c[1-2]' -x c9 --exclusive job.sh", "2 CPUs; exclude=c9 exclusive nodelist=c[1-2]"},
      {"sbatch --hint=nomultithread --nice --time-min=1:01 -t 0",
       "1 CPUs; nice=100 threads-per-core=1 time=unlimited time-min=120"},
      {"sbatch --wrap \"mpirun -n 4 \\\"a b\\\"\" \\\n -q high --tmp=1G # -n 2", "1 CPUs; qos=high tmp=1G"},
      {"srun -lu -W 5 -n 2 --pty bash -c true", "2 CPUs; interactive ntasks=2"},
      {"salloc --exclusive=user --mem=0", "1 CPUs; exclusive=user interactive mem=0"},
  };
  for (const auto& [line, request] : cases) EXPECT_EQ(asked(submitted(line), "1"), request) << line;
}

TEST(SbatchLine, RefusesWhatItCannotRead) {
  const std::pair<const char*, const char*> cases[] = {
      {"qsub -l h_rt=60 job.sh", "cannot read the submit line"},
      {"sbatch --ntask-per-node=4", "unknown option '--ntask-per-node=4'"},
      {"sbatch --node=2", "ambiguous"},
      {"sbatch -n", "--ntasks has no value"},
      {"sbatch -n $N", "--ntasks is '$N'"},
      {"sbatch -c 0", "--cpus-per-task is 0"},
      {"sbatch -N 4-2", "--nodes is '4-2'"},
      {"sbatch -t 2h", "--time is '2h'"},
      {"sbatch --gres=gpu:1.5", "--gres has 'gpu:1.5'"},
      {"sbatch --mem=1G --mem-per-cpu=1G", "exclude each other"},
      {"sbatch -J 'open", "a quote is left open"},
      {"sbatch -n 1 : -n 4 job.sh", "heterogeneous"},
      {"sbatch -n 99999999 -c 99999999", "larger than any cluster"},
      {"sbatch -d afterall:1", "cannot read the dependency"},
  };
  for (const auto& c : cases) {
    EXPECT_THAT([&] { submitted(c.first); }, testing::ThrowsMessage<ValueError>(HasSubstr(c.second))) << c.first;
  }
}

TEST(SbatchScript, CountsUpToItsFirstCommandAndLosesAgainstTheLine) {
  const Scratch folder;
  folder.write("job.sh",
               "#!/bin/bash\r\n#SBATCH -n 4 -p long  # why\r\n##SBATCH --mem=1T\r\n\r\n#SBATCH -t 1:01 -C \"a&b\"\r\n"
               "module load x\r\n#SBATCH --exclusive\r\n");
  const Trace trace = submitted("sbatch -p short job.sh", folder);
  EXPECT_EQ(asked(trace, "1"), "4 CPUs; ntasks=4");
  EXPECT_EQ(trace.text(trace.request_of(0).queue), "short");
  EXPECT_EQ(trace.text(trace.request_of(0).features), "a&b");
  EXPECT_EQ(trace.request_of(0).time_limit, 2min);

  folder.write("bad.sh", "#!/bin/sh\n#SBATCH --tim3=5\n");
  EXPECT_THAT([&] { submitted("sbatch bad.sh", folder); },
              testing::ThrowsMessage<InputError>(HasSubstr("bad.sh:2: unknown option")));
}

TEST(SubmitLineColumn, StandsForTheResourceColumns) {
  const Scratch folder;
  folder.write("wide.sh", "#!/bin/sh\n#SBATCH -N 2 -A lab\n");
  const Trace trace =
      read_trace(folder.write("jobs.csv",
                              "job_id,submit,user,run_time,cpus,memory_mib,submit_line\n"
                              "1,0,ann,60,,,sbatch -n 4 -t 5 -J one absent.sh\n"
                              "2,0,ann,60,,,sbatch -n 4 -t 5 -J two -d afterok:1 --begin=now+90 absent.sh\n"
                              "3,0,ann,60,6,512,sbatch -n 4 --mem=1G --wrap=true\n"
                              "4,0,ann,60,,,\"sbatch -a 1,3%1 wide.sh\"\n"
                              "5,0,ann,60,,,sbatch --hold --wrap=true\n"));
  ASSERT_THAT(labels_of(trace), ElementsAre("1", "2", "3", "4_1", "4_3", "5"));
  EXPECT_EQ(trace.submissions[0].request, trace.submissions[1].request);
  EXPECT_EQ(trace.text(trace.records[1].name), "two");
  EXPECT_EQ(trace.text(trace.records[1].dependencies), "afterok:1");
  EXPECT_EQ(trace.submissions[1].not_before, Instant{90s});
  EXPECT_EQ(asked(trace, "3"), "6 CPUs, 512 MiB") << "columns win";
  EXPECT_EQ(asked(trace, "4_3"), "2 CPUs, 2 nodes");
  EXPECT_EQ(trace.text(request_of(trace, "4_3").account), "lab");
  EXPECT_EQ(record_of(trace, "4_3").array_limit, 1);
  EXPECT_EQ(trace.submissions[5].not_before, never);
  EXPECT_EQ(noted(trace, "script that was not found"), 2);
  EXPECT_THAT(error_of(folder.write("sge.csv", "submit,run_time,submit_line\n0,60,qsub job.sh\n")),
              HasSubstr("sge.csv:2: cannot read the submit line 'qsub job.sh'"));
}

TEST(SlurmEvents, AreSubmitLinesWithARunTime) {
  const Scratch folder;
  const Trace trace = read_trace(folder.write(
      "jobs.events",
      "-dt  10.50 -e submit_batch_job | -sim-walltime 84.00 --uid=ann -J jobid_007 -N 2 --gres=gpu:2 --gres=gpu:2 a\n"
      "-dt 49 -e submit_batch_job | -J jobid_8 -sim-walltime -1 --uid=bob -t 00:30:00 -C a|b a\n"));
  EXPECT_EQ(trace.submissions[0].at, Instant{10500ms});
  EXPECT_EQ(trace.text(request_of(trace, "7").user), "ann");
  EXPECT_EQ(asked(trace, "7"), "2 CPUs, 2 nodes, 4 GPUs; gpus-per-node=2");
  EXPECT_EQ(happened(trace, "7"), "completed, ran 84");
  EXPECT_EQ(happened(trace, "8"), "timeout, ran 1800");
  EXPECT_THAT(error_of(folder.write("bad.events", "-dt 0 -e submit_batch_job | -n 1 a\n")),
              HasSubstr(":1: the event has no -sim-walltime"));
}

}  // namespace
}  // namespace schedcast::test

#include <gmock/gmock.h>

#include <cstdlib>

#include "tests/support/files.hpp"

namespace schedcast::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// Stands for each of Slurm's commands, and for `id` and `date`. Files beside it steer it.
constexpr std::string_view mock = R"sh(#!/bin/sh
here=${0%/*}
call="${0##*/} $*"
echo "TZ=$TZ $call" >>"$here/calls"
if [ -e "$here/broken" ] && [ "${0##*/}" = "$(cat "$here/broken")" ]; then echo "connection refused" >&2; exit 1; fi
if [ -e "$here/mute" ] && [ "${0##*/}" = "$(cat "$here/mute")" ]; then exit 0; fi
case $call in
id*) echo alice ;;
"date +%Y-%m-%d") echo 2024-03-10 ;;
date*) echo 2024 03 ;;
"scontrol show config") cat <<END
ClusterName = lab
AccountingStoreFlags = job_script
PrivateData = $(cat "$here/private" 2>/dev/null || echo none)
ProfileInfluxDBPass = hunter2
SlurmUser = slurm(64030)
SLURM_VERSION = 22.05.8
END
  ;;
*AdminLevel) cat "$here/level" 2>/dev/null || echo None ;;
"sacct --helpformat") printf 'JobID    JobIDRaw  Submit\nMaxRSSNode  User\n' ;;
"sacct --batch-script"*)
  printf 'Batch Script for 7\n-----\n#!/bin/bash\n# hunter2\n#SBATCH -N 2\nexport KEY=hunter2\n#SBATCH -N 9\n' ;;
"sacct -a"*) echo 'JobID|JobIDRaw|User|Submit'; [ -e "$here/idle" ] || printf '7|7|bob|t\n7.0|7.0||t\n' ;;
*) printf 'header\nrow\n' ;;
esac
)sh";

class Capture : public testing::Test {
 protected:
  Capture() {
    for (const char* folder : {"bin", "etc/more", "out"}) fs::create_directories(scratch_.path(folder));
    for (const char* tool : {"scontrol", "sacctmgr", "sacct", "squeue", "sshare", "sprio", "id", "date"}) {
      fs::permissions(scratch_.write(fs::path("bin") / tool, mock), fs::perms::owner_all);
    }
    scratch_.write("etc/more/lab.conf", "NodeName=c1\n");
    scratch_.write("etc/slurmdbd.conf", "StoragePass=hunter2\n");
    const std::string conf = scratch_.write("etc/slurm.conf",
                                            "AccountingStoragePass=hunter2\n"
                                            "JobCompLoc=http://me:hunter2@host/jobs\n"
                                            "Include more/%c.conf\n");
    setenv("SLURM_CONF", conf.c_str(), 1);
    setenv("PATH", (scratch_.path("bin") + ":" + path_).c_str(), 1);
  }
  ~Capture() override {
    setenv("PATH", path_.c_str(), 1);
    unsetenv("SLURM_CONF");
  }

  Printed capture() const { return simulate({"capture", "slurm", site_, "--from", "2024-02-20"}); }

  std::string path_ = std::getenv("PATH");
  Scratch scratch_;
  fs::path site_ = scratch_.path("out/site");
};

TEST_F(Capture, SavesHistoryInWindowsAndLeavesOutSecrets) {
  const Printed printed = capture();
  ASSERT_EQ(printed.status, 0) << printed.err;
  const std::string query = "TZ=UTC sacct -a -P -D --noconvert -S ";
  const std::string fields = " -o JobID,JobIDRaw,User,Submit\n";
  EXPECT_THAT(read_file(scratch_.path("bin/calls")),
              HasSubstr(query + "2024-02-20 -E 2024-02-22" + fields + query + "2024-02-22 -E 2024-03-01" + fields +
                        query + "2024-03-01 -E 2024-03-08" + fields + query + "2024-03-08 -E now" + fields +
                        "TZ=UTC sacct --batch-script -a -j 7\n"));
  EXPECT_EQ(read_file(site_ / "scripts.txt"), "Batch Script for 7\n-----\n#!/bin/sh\n#SBATCH -N 2\n");
  EXPECT_EQ(read_file(site_ / "slurm.conf"), "\nJobCompLoc=http://host/jobs\nInclude more/%c.conf\n");
  EXPECT_EQ(read_file(site_ / "more/lab.conf"), "NodeName=c1\n");
  EXPECT_THAT(read_file(site_ / "timezone.txt"), testing::StartsWith("UTC\n"));
  for (const auto& entry : fs::recursive_directory_iterator(site_)) {
    if (!entry.is_regular_file()) continue;
    EXPECT_THAT(read_file(entry), AllOf(Not(HasSubstr("hunter2")), Not(""))) << entry;
  }
  EXPECT_THAT(capture().err, HasSubstr("already exists"));
}

TEST_F(Capture, FailsAndLeavesNothingRatherThanSaveAPart) {
  const struct {
    const char *file, *content, *fault;
  } cases[] = {
      {"bin/private", "jobs", "hides other users' data from alice\n  run this as root or as a Slurm operator"},
      {"bin/broken", "squeue", "'squeue -a' failed: connection refused"},
      {"bin/mute", "sacct", "'sacct --helpformat' failed: it printed nothing"},
      {"bin/idle", "", "sacct knows no jobs since 2024-02-20"},
      {"etc/gres.conf", "include slurmdbd.conf", "may hold secrets"},
      {"etc/gres.conf", "include gres.conf", "nested too deeply"},
  };
  for (const auto& c : cases) {
    const std::string file = scratch_.write(c.file, c.content);
    const Printed printed = capture();
    EXPECT_EQ(printed.status, 2);
    EXPECT_THAT(printed.err, HasSubstr(c.fault));
    EXPECT_TRUE(fs::is_empty(scratch_.path("out"))) << c.fault;
    fs::remove(file);
  }
  EXPECT_THAT(simulate({"capture", "slurm", site_, "--from", "2999-01-01"}).err, HasSubstr("give a day in the past"));
}

TEST_F(Capture, AnOperatorSeesThroughPrivateDataAndPrioritiesAreOptional) {
  scratch_.write("bin/private", "jobs");
  scratch_.write("bin/level", "Operator");
  scratch_.write("bin/broken", "sprio");
  const Printed printed = simulate({"capture", "slurm", site_, "--json"});
  EXPECT_THAT(printed.out, AllOf(HasSubstr(R"("name": "sshare.txt")"), HasSubstr("sprio.txt is left out")));
  EXPECT_THAT(printed.err, HasSubstr("jobs from 2023-12-01 to 2023-12-08"));
  EXPECT_FALSE(fs::exists(site_ / "sprio.txt"));
}

TEST_F(Capture, ThePrintedScriptDoesTheSameAndKeepsTheFolderAsText) {
  const fs::path odd = scratch_.path("out/it's $(echo a) `echo b` *");
  const Printed printed = simulate({"capture", "slurm", odd, "--print"});
  EXPECT_FALSE(fs::exists(scratch_.path("bin/calls")));
  EXPECT_EQ(std::system(("sh " + scratch_.write("capture.sh", printed.out) + " 2>/dev/null").c_str()), 0);
  EXPECT_EQ(read_file(odd / "more/lab.conf"), "NodeName=c1\n");
}

}  // namespace
}  // namespace schedcast::test

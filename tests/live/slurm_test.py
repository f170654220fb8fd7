#!/usr/bin/env python3
"""Run four jobs on a real slurmctld, capture the cluster, and replay the capture: slurm_test.py SIMULATE"""
import csv
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

RIG = Path(__file__).resolve().parents[1] / "rigs/slurm"
PROGRAMS = ("slurmctld", "slurmd", "slurmdbd", "sbatch", "munged", "mariadbd", "ip", "unshare")
SKIPPED = 77
# The real daemons act on timers of 1 to 2 s, and a job waits for up to three of them in a row.
TOLERANCE_S = 6


def what_is_missing():
    if os.geteuid():
        return "root"
    if absent := [name for name in PROGRAMS if not shutil.which(name, path="/usr/sbin:/usr/bin:/sbin:/bin")]:
        return f"{', '.join(absent)} (./dev rigs installs them)"
    if subprocess.run(["unshare", "-n", "-u", "-m", "-i", "-p", "-f", "--mount-proc", "true"]).returncode:
        return "private namespaces"
    return None


def output(*command):
    return subprocess.run([str(word) for word in command], check=True, stdout=subprocess.PIPE, text=True).stdout


def rows(path, delimiter):
    return list(csv.DictReader(path.read_text().splitlines(), delimiter=delimiter))


class LiveSlurm(unittest.TestCase):
    def test_a_replay_of_the_capture_matches_the_real_schedule(self):
        work = Path(self.enterContext(tempfile.TemporaryDirectory()))
        site = work / "site"
        output(RIG / "make_cases.py", work, "live")
        output(RIG / "record.py", work / "live", work / "out", "--lead-in", "0",
               "--then", shlex.join([SIMULATE, "capture", "slurm", str(site)]))
        real = {job["JobName"]: job for job in rows(work / "out/sacct.txt", "|")}
        self.assertEqual(sorted(real, key=lambda name: real[name]["Start"]), ["first", "short", "wide", "long"])
        self.assertIn("SchedBackfill", real["short"]["Flags"])
        self.assertNotIn("--exclusive", real["wide"]["SubmitLine"])
        self.assertIn("#SBATCH --exclusive", (site / "scripts.txt").read_text())
        self.assertFalse((site / "slurmdbd.conf").exists())

        result = json.loads(output(SIMULATE, "--trace", site, "--policy", site, "--jobs", work / "jobs.csv", "--json"))
        self.assertEqual([one["setting"] for one in result["unmodelled"]], ["qos.high.MaxTRESPU.cpu"])
        replayed = {job["job_id"]: job for job in rows(work / "jobs.csv", ",")}
        self.assertEqual(len(replayed), 4)
        for name, hosts, cpus in (("first", "c01", 4), ("short", "c02", 1), ("wide", "c01 c02", 8), ("long", "c01", 1)):
            with self.subTest(name):
                job = replayed[real[name]["JobID"]]
                self.assertEqual(real[name]["NodeList"].replace("c[01-02]", "c01 c02"), hosts)
                self.assertEqual((job["hosts"], float(job["cpus"])), (hosts, cpus))
                self.assertAlmostEqual(float(job["start"]), float(job["recorded_start"]), delta=TOLERANCE_S)
        self.assertEqual(sorted(real, key=lambda name: float(replayed[real[name]["JobID"]]["start"])),
                         ["first", "short", "wide", "long"])

        # The listings of accounts that capture saves must say what Slurm's own dump says.
        both = json.loads(output(SIMULATE, "--trace", site, "--policy", site, "--baseline", work / "out", "--json"))
        self.assertEqual(both["changes"], [])


if __name__ == "__main__":
    SIMULATE = str(Path(sys.argv[1]).resolve())
    if missing := what_is_missing():
        print(f"Skipped: the live Slurm test needs {missing}")
        sys.exit(SKIPPED)
    unittest.main(argv=sys.argv[:1])

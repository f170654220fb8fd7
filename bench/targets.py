"""Measure speed and memory against their targets. docs/performance.md gives the method and the last results."""
import argparse
import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from clean_swf import clean

SOURCE = Path(__file__).resolve().parent.parent
SIMULATE = SOURCE / "build/simulate"
YARDSTICK = SOURCE / "build/yardstick"
Command = list[str | Path]


@dataclass(frozen=True)
class Log:
    name: str
    file: str
    cpus: int
    jobs: int  # of its generated stand-in


HPC2N = Log("HPC2N", "HPC2N-2002-2.2-cln.swf", 240, 200_000)
CURIE = Log("Curie", "CEA-Curie-2011-2.1-cln.swf", 93_312, 300_000)
KTH = Log("KTH", "KTH-SP2-1996-2.1-cln.swf", 100, 28_000)
RICC = Log("RICC", "RICC-2010-2.swf", 8_192, 450_000)


@dataclass(frozen=True)
class Target:
    """A policy on a log may take at most `ratio` times as long as a policy of the yardstick, on that log or another."""
    log: Log
    policy: str
    ratio: float
    yardstick: tuple[Log, str] | None = None  # by default the same log and policy, and then the starts must agree


TARGETS = [
    Target(HPC2N, "easy", 1.5),
    Target(CURIE, "easy", 1.5),
    Target(RICC, "easy", 1.0),
    Target(HPC2N, "conservative", 1.5),
    Target(CURIE, "conservative", 1.5),
    # FastSim took 140 times as long on KTH as that run of the yardstick; the target is 300 times faster.
    Target(KTH, str(SOURCE / "bench/slurm-kth"), 140 / 300, yardstick=(HPC2N, "conservative")),
]
MEMORY_JOBS = 10_000_000
MOST_BYTES_A_JOB = 300


def measure(command: Command) -> tuple[float, int]:
    """The CPU seconds and the peak resident bytes of one process."""
    with tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            errors.seek(0)
            sys.exit(f"{' '.join(map(str, command))} failed:\n{errors.read()}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024


def median_seconds(commands: list[Command], runs: int) -> list[float]:
    """The commands take turns, so that a noisy spell slows them alike."""
    rounds = [[measure(command)[0] for command in commands] for _ in range(runs)]
    return [statistics.median(times) for times in zip(*rounds)]


def generate(path: Path, *options: object) -> Path:
    measure([SIMULATE, "generate", "-o", path, *map(str, options)])
    return path


def replay(trace: Path, policy: str | Path) -> Command:
    return [SIMULATE, "--trace", trace, "--policy", policy, "--json"]


def prepare(log: Log, logs: Path | None, scratch: Path) -> Path:
    cleaned = scratch / f"{log.name}.swf"
    if cleaned.exists():
        return cleaned
    if logs is None:
        source = generate(scratch / "raw.swf", "--jobs", log.jobs, "--nodes", log.cpus // 16, "--cpus-per-node", 16,
                          "--gpus-per-node", 0, "--load", 0.6)
    elif found := sorted(logs.glob(f"{log.file}*")):
        source = found[0]
    else:
        sys.exit(f"{logs} has no {log.file}; get it from the Parallel Workloads Archive")
    with cleaned.open("w") as out:
        clean(source, log.cpus, out)
    return cleaned


def same_starts(ours: Command, yardstick: Command, scratch: Path) -> bool:
    measure([*ours, "--jobs", scratch / "starts.csv"])
    tables = (scratch / "starts.csv").read_text(), subprocess.check_output(yardstick, text=True)
    first, second = ([row["start"] for row in csv.DictReader(table.splitlines())] for table in tables)
    return first == second


def judge_speed(target: Target, logs: Path | None, runs: int, scratch: Path) -> bool:
    log, policy = target.yardstick or (target.log, target.policy)
    ours = replay(prepare(target.log, logs, scratch), target.policy)
    yardstick: Command = [YARDSTICK, prepare(log, logs, scratch), policy]
    seconds, reference = median_seconds([ours, yardstick], runs)
    met = logs is None or seconds <= target.ratio * reference
    verdict = "not judged" if logs is None else "met" if met else "MISSED"
    if target.yardstick is None and not same_starts(ours, yardstick, scratch):
        met, verdict = False, "START TIMES DIFFER"
    name = target.log.name if logs else f"like {target.log.name}"
    print(f"{name:12}{Path(target.policy).name:14}{seconds:10.3f}{reference:11.3f}{seconds / reference:7.2f}"
          f"{target.ratio:8.2f}  {verdict}", flush=True)
    return met


def judge_memory(scratch: Path) -> bool:
    trace = generate(scratch / "large.h5", "--jobs", MEMORY_JOBS, "--nodes", 1000, "--users", 600)
    seconds, peak = measure(replay(trace, "easy"))
    met = peak <= MOST_BYTES_A_JOB * MEMORY_JOBS
    print(f"\n{MEMORY_JOBS:,} generated jobs under easy: {seconds:.1f} s, {peak / MEMORY_JOBS:.0f} bytes a job "
          f"(at most {MOST_BYTES_A_JOB})  {'met' if met else 'MISSED'}", flush=True)
    return met


def time_on_nodes(scratch: Path) -> None:
    """Inputs that have no target, run once each."""
    def array(tasks: int) -> Path:
        rows = (f"1_{task},0,{60 + task * 7919 % 2940},3600,1\n" for task in range(tasks))
        path = scratch / f"array{tasks}.csv"
        path.write_text("job_id,submit,run_time,time_limit,cpus\n" + "".join(rows))
        return path

    both = ["easy", "conservative"]
    large = generate(scratch / "nodes.h5", "--jobs", 100_000, "--nodes", 1000, "--users", 600, "--load", 0.9)
    print()
    for name, trace, nodes, schedulers in [
        ("gpu-overcommit scenario", SOURCE / "scenarios/gpu-overcommit/jobs.h5", 30, both),
        ("100,000 generated jobs", large, 1000, both),
        ("array of 100,000 tasks", array(100_000), 30, ["easy"]),
        ("array of 5,000 tasks", array(5_000), 30, both),
    ]:
        for scheduler in schedulers:
            cluster = {"names": f"n[1-{nodes}]", "cpus": 32, "memory": "256G", "gpus": 4}
            (scratch / "policy.json").write_text(json.dumps({"scheduler": scheduler, "nodes": [cluster]}))
            seconds, _ = measure(replay(trace, scratch / "policy.json"))
            print(f"{name:26}{nodes:5} nodes  {scheduler:14}{seconds:7.2f} s", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--logs", type=Path, help="the folder of the public SWF logs")
    parser.add_argument("--runs", type=int, default=7, help="runs of each command, of which the median counts (7)")
    parser.add_argument("--on-nodes", action="store_true", help="also time some inputs on real nodes")
    options = parser.parse_args()
    if options.logs is None:
        print("No --logs, so generated workloads stand in. The speed targets are set for the real logs.\n")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        print(f"{'Log':12}{'Policy':14}{'CPU s':>10}{'Yardstick':>11}{'Ratio':>7}{'Target':>8}")
        met = [judge_speed(target, options.logs, options.runs, scratch) for target in TARGETS]
        met.append(judge_memory(scratch))
        if options.on_nodes:
            time_on_nodes(scratch)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())

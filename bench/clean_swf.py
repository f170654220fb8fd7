#!/usr/bin/env python3
"""Clean an SWF log so that every simulator gets the same jobs.

Usage: clean_swf.py LOG.swf[.gz|.xz] PROCESSORS > clean.swf
Where the requested size is missing the allocated size is used. Limits are cut to 30 days, and run times to their limit.
Jobs with no run time, no limit or no size, or wider than the machine, are dropped. Submit times start at 0.
"""
import gzip
import lzma
import sys
from pathlib import Path
from typing import TextIO

SUBMIT, RUN, ALLOCATED, REQUESTED, LIMIT = 1, 3, 4, 7, 8


def open_log(path: Path) -> TextIO:
    if path.suffix == ".xz":
        return lzma.open(path, "rt", errors="replace")
    if path.suffix == ".gz":
        return gzip.open(path, "rt", errors="replace")
    return path.open(errors="replace")


def clean(path: Path, machine: int, out: TextIO) -> None:
    jobs = []
    with open_log(path) as log:
        for line in log:
            if line.lstrip().startswith(";") or not line.strip():
                continue
            job = [int(float(field)) for field in line.split()[:18]]
            job[REQUESTED] = job[ALLOCATED] = job[REQUESTED] if job[REQUESTED] > 0 else job[ALLOCATED]
            job[LIMIT] = min(job[LIMIT], 30 * 86400)
            job[RUN] = min(job[RUN], job[LIMIT])
            if job[RUN] > 0 and 0 < job[REQUESTED] <= machine:
                jobs.append(job)
    jobs.sort(key=lambda job: (job[SUBMIT], job[0]))
    first = jobs[0][SUBMIT]
    print(f"; MaxProcs: {machine}", file=out)
    for job in jobs:
        job[SUBMIT] -= first
        job[9:11] = -1, 1  # no memory request; completed
        job[14:18] = -1, -1, -1, -1  # no queue, partition or predecessor
        print(*job, file=out)


if __name__ == "__main__":
    clean(Path(sys.argv[1]), int(sys.argv[2]), sys.stdout)

#!/usr/bin/env python3
"""Write the case folders that record.py plays: make_cases.py FOLDER [CASE ...]"""
import json
import math
import random
import sys
from pathlib import Path

COMMON = {
    "SchedulerType": "sched/backfill",
    "SelectType": "select/cons_tres",
    "SelectTypeParameters": "CR_Core_Memory",
    "DefMemPerCPU": 2000,
    "GresTypes": "gpu",
    "AccountingStorageTRES": "gres/gpu",
    "AccountingStorageEnforce": "associations,limits,qos",
    "PriorityType": "priority/multifactor",
    "PriorityCalcPeriod": 1,
    "PriorityMaxAge": 20,
    "PriorityWeightAge": 1000,
}
COLUMNS = {"jobs.tsv": "at label user account run_s exit steps options",
           "events.tsv": "at user command", "probes.tsv": "user account options"}


class Case:
    def __init__(self, **conf):
        self.conf, self.settings = COMMON | conf, {}
        self.layout, self.gres, self.accounts, self.setup = [], [], [], []
        self.jobs, self.events, self.probes = [], [], []

    def nodes(self, names, cores, mem, gpus=0, threads=1, shards=0, extra=""):
        line = (f"NodeName={names} CPUs={cores * threads} Sockets=2 CoresPerSocket={cores // 2} "
                f"ThreadsPerCore={threads} RealMemory={mem}")
        if gpus:
            line += f" Gres=gpu:a100:{gpus}" + (f",shard:{shards}" if shards else "")
            self.gres.append(f"NodeName={names} Name=gpu Type=a100 File=/srv/slurm/dev/gpu[0-{gpus - 1}]")
        if shards:
            self.gres.append(f"NodeName={names} Name=shard Count={shards}")
        self.layout.append(f"{line} {extra}".strip())

    def partition(self, name, rest):
        self.layout.append(f"PartitionName={name} {rest}")

    def account(self, name, rest="", users="", user_rest=""):
        self.accounts.append(f"add account {name} {rest}".strip())
        for user in users.split():
            self.user(user, name, user_rest)

    def user(self, name, account, rest=""):
        self.accounts.append(f"add user {name} account={account} {rest}".strip())

    def qos(self, name, rest=""):
        self.accounts.append(f"add qos {name} {rest}".strip())

    def job(self, at, user, account, run_s, options, label=None, exit=0, steps=0):
        label = label or f"j{len(self.jobs) + 1:03}"
        if "-J " not in options:
            options = f"-J {label} {options}"
        self.jobs.append((at, label, user, account, run_s, exit, steps, options))

    def event(self, at, command, user="root"):
        self.events.append((at, user, command))

    def write(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        files = {"slurm.conf": [f"{k}={v}" for k, v in self.conf.items() if v != ""] + self.layout,
                 "gres.conf": self.gres, "accounts.txt": self.accounts, "setup.txt": self.setup,
                 "case.json": [json.dumps(self.settings)]}
        for name, rows in (("jobs.tsv", sorted(self.jobs, key=lambda r: r[0])),
                           ("events.tsv", sorted(self.events, key=lambda r: r[0])),
                           ("probes.tsv", self.probes)):
            if rows:
                files[name] = ["\t".join(map(str, r)) for r in [COLUMNS[name].split(), *rows]]
        for name, body in files.items():
            if body:
                (folder / name).write_text("\n".join(body) + "\n")


def duration(rng, median):
    """A run time in seconds and an over-estimated limit in minutes."""
    run_s = int(min(330, max(5, rng.lognormvariate(math.log(median), 0.8))))
    return run_s, min(20, math.ceil(run_s * rng.choice([1.1, 1.3, 2, 2, 3, 5]) / 60))


def backfill(seed=1, count=240, span=600, median=48, max_s=1800, **conf):
    rng = random.Random(seed)
    c = Case(**{"SchedulerParameters": "bf_continue", "PriorityDecayHalfLife": "14-0",
                "PriorityWeightAge": 2000, "PriorityWeightFairshare": 4000,
                "PriorityWeightJobSize": 3000, "PriorityWeightQOS": 2000,
                "PriorityWeightPartition": 500, "PriorityWeightTRES": "gres/gpu=1000"} | conf)
    c.settings = {"max_s": max_s}
    c.nodes("c[01-04]", 16, 64000, extra="Weight=1 Features=std")
    c.nodes("m[01-02]", 32, 256000, extra="Weight=10 Features=bigmem")
    c.nodes("g[01-02]", 16, 128000, gpus=4, extra="Weight=20")
    c.partition("batch", "Nodes=c[01-04],m[01-02] Default=YES MaxTime=30 PriorityJobFactor=1")
    c.partition("gpu", "Nodes=g[01-02] MaxTime=30 PriorityJobFactor=2")
    c.qos("high", "Priority=100")
    owners = []
    for name, shares, users in (("phys", 50, "u01 u02 u03"), ("chem", 30, "u04 u05 u06"),
                                ("bio", 20, "u07 u08")):
        c.account(name, f"Fairshare={shares} QOS=normal,high DefaultQOS=normal", users)
        owners += [(u, name) for u in users.split()]
    pick = rng.choice
    shapes = [
        (26, lambda: f"-n 1 --mem={pick([1, 2, 4, 8])}G"),
        (20, lambda: f"-c {pick([2, 4, 4, 8])} --mem-per-cpu={pick([1000, 2000, 4000])}"),
        (9, lambda: f"-n {pick([6, 12, 20, 24])}"),
        (7, lambda: f"-N {pick([2, 2, 3, 4])} --ntasks-per-node={pick([4, 8, 16])}"),
        (1.5, lambda: "-N 6 --ntasks-per-node=16"),
        (4, lambda: f"-N 1 --exclusive{pick(['', ' -C std'])}"),
        (6, lambda: f"-c {pick([2, 4, 8])} --mem={pick([48, 100, 180])}G"),
        (3, lambda: f"-c {pick([8, 16])} -C bigmem"),
        (13, lambda: f"-p gpu --gres=gpu:1 -c {pick([2, 4, 6])} --mem={pick([8, 16, 48])}G"),
        (6, lambda: f"-p gpu --gres=gpu:{pick([2, 2, 4])} -c 8 --mem=32G"),
        (2, lambda: f"-p gpu -N 2 --ntasks-per-node=2 -c 4 --gres=gpu:{pick([2, 4])}"),
    ]
    for n in range(count):
        at = rng.randrange(40) if n < count // 5 else rng.randrange(span)
        options = rng.choices([s for _, s in shapes], [w for w, _ in shapes])[0]()
        run_s, limit = duration(rng, median)
        qos = " -q high" if rng.random() < 0.08 else ""
        c.job(at, *rng.choices(owners, [5, 2, 1, 4, 2, 1, 3, 1])[0], run_s,
              f"{options} -t {limit}{qos}", exit=int(rng.random() < 0.05))
    return c


def fair_share(seed=2, shares=(50, 30, 20), billing="", **conf):
    rng = random.Random(seed)
    c = Case(**{"PriorityDecayHalfLife": 5, "PriorityWeightFairshare": 100000} | conf)
    c.settings = {"max_s": 1400, "tail_s": 240}
    c.nodes("c[01-04]", 8, 32000)
    c.partition("batch", f"Nodes=ALL Default=YES MaxTime=30 {billing}".strip())
    for name, share in zip(("phys", "chem", "bio"), shares):
        c.account(name, f"Fairshare={share}")
    c.account("astro", "Parent=phys Fairshare=3", "u01 u02")
    c.user("u03", "astro", "Fairshare=4")
    c.account("hep", "Parent=phys Fairshare=1", "u04")
    c.user("u05", "hep", "Fairshare=parent")
    c.account("theory", "Parent=chem Fairshare=1", "u06 u07")
    c.account("wet", "Parent=chem Fairshare=1", "u08 u01")
    c.account("idle1", "Parent=chem Fairshare=1", "u13 u14")  # never run: tied accounts and users
    c.account("idle2", "Parent=chem Fairshare=1", "u15")
    c.account("geno", "Parent=bio Fairshare=parent", "u09")
    c.user("u10", "geno", "Fairshare=2")
    c.account("eco", "Parent=bio Fairshare=2", "u11")
    c.user("u16", "eco", "Fairshare=0")
    c.user("u12", "bio")
    owners = [("u01", "astro", 6), ("u02", "astro", 1), ("u03", "astro", 3), ("u04", "hep", 3),
              ("u05", "hep", 2), ("u06", "theory", 4), ("u07", "theory", 1), ("u08", "wet", 2),
              ("u01", "wet", 1), ("u09", "geno", 3), ("u10", "geno", 2), ("u11", "eco", 2),
              ("u12", "bio", 1), ("u16", "eco", 0.6)]
    for n in range(150):
        user, account, _ = rng.choices(owners, [o[2] for o in owners])[0]
        run_s, limit = duration(rng, 42)
        c.job(rng.randrange(20 if n < 30 else 640), user, account, run_s,
              f"-c {rng.choice([1, 2, 2, 4, 4, 8])} "
              f"--mem-per-cpu={rng.choice([1000, 2000, 4000])} -t {limit}")
    return c


def limits(seed=3, run_mins=40, max_jobs=2, gpus=3, maint=660, **conf):
    """One account per limit, on a roomy cluster, so that each wait has one cause."""
    rng = random.Random(seed)
    c = Case(**{"SchedulerParameters": "bf_continue"} | conf)
    c.settings = {"snapshot_s": 15, "max_s": maint + 500, "sacct_shapes": True}
    c.nodes("c[01-05]", 48, 192000)
    c.nodes("g[01-02]", 16, 128000, gpus=4)
    c.nodes("r01", 16, 64000)
    c.partition("batch", "Nodes=c[01-05] Default=YES MaxTime=30 DefaultTime=3")
    c.partition("gpu", "Nodes=g[01-02] MaxTime=30")
    c.partition("small", "Nodes=r01 MaxTime=10 QOS=smallpart")
    c.qos("capped", "MaxTRESPerUser=cpu=8")
    c.qos("onejob", "MaxJobsPerUser=1")
    c.qos("roomy", "MaxJobsPerUser=4")
    c.qos("short", "MaxWall=2")
    c.qos("strict", "MaxWall=2 Flags=DenyOnLimit")
    c.qos("pool", "GrpTRES=cpu=12")
    c.qos("smallpart", "MaxJobsPerUser=2")
    c.account("runmins", f"GrpTRESRunMins=cpu={run_mins}", "u01")
    c.account("maxjobs", "", "u02", f"MaxJobs={max_jobs} MaxSubmitJobs=7")
    c.account("gpudept", f"GrpTRES=gres/gpu={gpus}")
    c.account("gpua", "Parent=gpudept", "u03")
    c.account("gpub", "Parent=gpudept", "u04")
    c.account("open", "QOS=normal,capped,onejob,short,strict,pool DefaultQOS=normal",
              "u05 u06 u07 u08 u09 u10 u11 u12")
    c.account("override", "QOS=roomy DefaultQOS=roomy", "u13", "MaxJobs=1")
    c.account("grpjobs", "GrpJobs=2", "u14 u15")
    c.account("grpmem", "GrpTRES=mem=20000", "u16")
    c.account("budget", "GrpTRESMins=cpu=12", "u17")
    c.account("grpcpu", "GrpTRES=cpu=10", "u18")
    c.setup = [f"scontrol create ReservationName=maint StartTime={{+{maint}}} Duration=2 "
               "Users=root Flags=maint,ignore_jobs Nodes=ALL",
               "scontrol create ReservationName=course StartTime={+300} Duration=3 "
               "Users=u12 Nodes=r01"]

    def some(name, user, account, options, low, high):
        at = rng.randrange(30)
        for n, text in enumerate(options):
            c.job(at + n, user, account, rng.randint(low, high), text, f"{name}{n + 1}")

    some("runmins", "u01", "runmins", ["-c 4 -t 4"] * 6 + ["-c 1 -t 2"], 150, 220)
    some("maxjobs", "u02", "maxjobs", ["-t 3"] * 9, 40, 100)
    some("gpua", "u03", "gpua", [f"-p gpu --gres=gpu:{n} -t 3" for n in (2, 2, 1, 3)], 40, 90)
    some("gpub", "u04", "gpub", [f"-p gpu --gres=gpu:{n} -t 3" for n in (1, 1, 2, 1)], 40, 90)
    some("capped", "u05", "open", [f"-q capped -c {n} -t 3" for n in (4, 6, 2, 4, 8, 12)], 40, 90)
    some("onejob", "u06", "open", ["-q onejob -t 2"] * 4, 30, 60)
    some("wall", "u06", "open", ["-q short -t 5", "-q strict -t 5", "-q short", "-t 45"], 20, 40)
    some("poola", "u07", "open", ["-q pool -c 4 -t 2"] * 3, 40, 90)
    some("poolb", "u08", "open", ["-q pool -c 6 -t 2"] * 3, 40, 90)
    some("override", "u13", "override", ["-t 2"] * 6, 40, 80)
    some("grpjobsa", "u14", "grpjobs", ["-t 2"] * 3, 30, 70)
    some("grpjobsb", "u15", "grpjobs", ["-t 2"] * 2, 30, 70)
    some("grpmem", "u16", "grpmem", ["--mem=8000 -t 2"] * 4, 40, 80)
    some("budget", "u17", "budget", ["-c 4 -t 4"] * 2, 200, 220)
    some("grpcpu", "u18", "grpcpu", [f"-c {n} -t 3" for n in (6, 8, 2, 2, 2)], 50, 100)
    some("partqos", "u11", "open", ["-p small -t 2"] * 4, 40, 80)

    def one(at, label, options, low=20, high=50, user="u09", **more):
        c.job(at, user, "open", rng.randint(low, high), options, label, **more)

    one(40, "good", "-N 2 -n 4 -t 3", 60, 90, steps=2)
    one(41, "bad", "-t 3", 60, 90, exit=3, steps=1)
    for n, dep in enumerate(["afterok:{good}", "afterok:{bad}", "afternotok:{bad}",
                             "afternotok:{good}", "afterany:{good}:{bad}", "after:{good}+2",
                             "afterok:{bad}?afterok:{good}", "afterok:{dep1}", "afterok:{dep2}",
                             "afterok:{bad} --kill-on-invalid-dep=yes"]):
        one(42 + n, f"dep{n + 1}", f"-t 2 -d {dep}")
    for n in range(3):
        one(55 + n, f"single{n}", "-J single -d singleton -t 2")
    one(60, "held", "-H -t 2")
    c.event(rng.randint(150, 200), "scontrol release {held}", "u09")
    one(61, "heldforever", "-H -t 2")
    one(62, "begin", "--begin={+200} -t 2")
    one(63, "adminheld", "--begin={+120} -t 2")
    c.event(70, "scontrol hold {adminheld}")
    c.event(rng.randint(230, 280), "scontrol release {adminheld}")
    one(64, "cancelpending", "-d afterok:{good} -t 2")
    c.event(85, "scancel {cancelpending}", "u09")
    one(65, "cancelrunning", "-t 5", 280, 290, steps=1)
    c.event(rng.randint(120, 160), "scancel {cancelrunning}", "u09")
    for n in range(3):
        one(66 + 11 * n, f"timeout{n}", "-t 1", 400, 400, steps=n % 2)
    one(67, "requeued", "-t 3", 80, 100)
    c.event(110, "scontrol requeue {requeued}")
    one(68, "extended", "-t 1", 140, 160)
    c.event(100, "scontrol update JobId={extended} TimeLimit=4")
    one(69, "oddname", "-J 'fit a|b, run 2' --mem=1500M -t 1")
    one(80, "array", "--array=1-12%3 -c 2 -t 2", user="u10")
    one(82, "corr", "--array=1-4 -d aftercorr:{array} -t 2", user="u10")
    one(84, "arraycancel", "--array=0-18:2%1 -t 2", 40, 50, user="u10")
    c.event(200, "scancel {arraycancel}", "u10")
    one(200, "inresv", "-p small --reservation=course -t 2", user="u12")
    one(230, "acrossresv", "-p small -t 3", user="u11")
    one(232, "beforeresv", "-p small -t 1", user="u11")
    c.event(400, "scontrol update NodeName=c05 State=DRAIN Reason=repair")
    one(405, "drained", "-w c05 -t 1", user="u11")
    c.event(470, "scontrol update NodeName=c05 State=RESUME")
    one(maint - 150, "acrossmaint", "-t 5", user="u11")
    one(maint - 149, "beforemaint", "-t 2", user="u11")
    one(maint - 148, "timemin", "-t 10 --time-min=1", user="u11")
    one(maint + 30, "duringmaint", "-t 1", user="u11")
    c.event(maint + 300, "scancel --state=PENDING --user=u05")
    c.event(maint + 300, "scancel --state=PENDING --user=u06")
    return c


def verdicts(threads=2, part="", count=2, **conf):
    """The same requests against an idle cluster; only the config differs between cases."""
    c = Case(**{"SchedulerParameters": "batch_sched_delay=0"} | conf)
    c.settings = {"snapshot_s": 0}
    cpu_nodes, gpu_nodes = f"c[01-{count:02}]", f"g[01-{count:02}]"
    c.nodes(cpu_nodes, 16, 64000, threads=threads, extra="Features=std")
    c.nodes(gpu_nodes, 12, 96000, gpus=4, threads=threads)
    c.partition("batch", f"Nodes={cpu_nodes} Default=YES MaxTime=60 {part}".strip())
    c.partition("gpu", f"Nodes={gpu_nodes} MaxTime=60")
    c.partition("debug", f"Nodes={cpu_nodes} MaxTime=10 MaxNodes=1")
    c.partition("private", f"Nodes={cpu_nodes} AllowAccounts=chem")
    c.partition("down", f"Nodes={cpu_nodes} State=DOWN")
    c.partition("drained", f"Nodes={cpu_nodes} State=DRAIN")
    c.qos("short", "MaxWall=10 MaxTRESPerJob=cpu=4")
    c.qos("strict", "MaxWall=10 MaxTRESPerJob=cpu=4 Flags=DenyOnLimit")
    c.qos("needgpu", "MinTRESPerJob=gres/gpu=1")
    c.qos("vip")
    c.account("phys", "QOS=normal,short,strict,needgpu DefaultQOS=normal", "u01")
    c.account("chem", "", "u02", "MaxWall=20")
    gpu = ["--gres=gpu:4 -N 1 --ntasks-per-node=4 -c 6", "--gres=gpu:4 -N 1 --ntasks-per-node=4 -c 3",
           "--gres=gpu:4 -N 2 --ntasks-per-node=4 -c 6", "--gres=gpu:4 -N 2 --ntasks-per-node=4 -c 3",
           "--gres=gpu:4 -N 1 --ntasks-per-node=4 -c 4", "--gres=gpu:4 --ntasks-per-node=4 -c 6",
           "--gres=gpu:4 -n 4 -c 6", "--gres=gpu:4 -N 1 --ntasks-per-node=4 -c 6 --hint=nomultithread",
           "--gres=gpu:1 -c 13", "--gres=gpu:5", "--gres=gpu:a100:2", "--gres=gpu:v100:1",
           "--gpus=6", "--gpus=9", "--gpus=2 --cpus-per-gpu=5", "--gpus=2 --mem-per-gpu=10G",
           "-n 3 --gpus-per-task=2", "--gres=gpu:1 --exclusive", "--gres=fpga:1"]
    cpu = ["-n 1", "-n 3", "-c 3", "-n 3 -c 3", "-n 3 --ntasks-per-core=1", "-c 3 --threads-per-core=1",
           "-n 3 --hint=nomultithread", "-N 2 -n 3", "-N 2", "-N 1-2", "-N 3", "-c 17", "-c 33", "-n 33",
           "-n 65", "-N 1 --ntasks-per-node=33", "--exclusive", "--mem=0", "--mem=64000", "--mem=64001",
           "--mem=64G", "--mem=200G", "--mem=20G", "--mem-per-cpu=10G", "--mem-per-cpu=40G",
           "-n 8 --mem-per-cpu=10G", "-N 1 -n 8 --mem-per-cpu=10G", "--gres=gpu:1", "-C std",
           "-C nosuch", "-p gpu -C std", "-w g01", "-p nosuch", "-p debug -N 2", "-p private",
           "-p down", "-p drained", "-q nosuch", "-q vip", "-q short -c 8", "-q strict -c 8",
           "-q needgpu", "-d afterok:99999", "--reservation=nosuch", "--array=0-1001"]
    timed = ["", "-t 0:30", "-t 1:01", "-t 60", "-t 61", "-t 0", "-p debug,batch -t 30",
             "-p debug,batch -t 90", "-t 90 --time-min=30", "-q short -t 30", "-q strict -t 30", "-q short"]
    c.probes = [("u01", "phys", o) for o in
                [f"-p gpu {o} -t 5" for o in gpu] + [f"{o} -t 5" for o in cpu] + timed]
    c.probes += [("u01", "-", "-t 5"), ("u01", "chem", "-t 5"), ("u01", "nosuch", "-t 5"),
                 ("u03", "-", "-t 5"), ("u03", "phys", "-t 5"), ("u02", "chem", "-t 30")]
    return c


def preempt(by="qos", mode="REQUEUE", seed=4):
    rng = random.Random(seed)
    c = Case(SchedulerParameters="bf_continue", PriorityWeightQOS=10000)
    c.settings = {"snapshot_s": 15, "max_s": 1100}
    c.nodes("c[01-04]", 8, 64000)
    if by == "qos":
        c.conf |= {"PreemptType": "preempt/qos", "PreemptMode": mode}
        c.partition("batch", "Nodes=ALL Default=YES MaxTime=30")
        c.qos("low", "PreemptMode=requeue")
        c.qos("scavenge", "PreemptMode=cancel GraceTime=20")
        c.qos("high", "Priority=100 Preempt=low,scavenge")
        c.account("lab", "QOS=normal,low,scavenge,high DefaultQOS=normal", "u01 u02")
        victims, urgent = ["-q low", "-q low", "-q scavenge", "-q normal"], "-q high"
    else:
        c.conf |= {"PreemptType": "preempt/partition_prio", "PreemptMode": mode}
        c.partition("low", "Nodes=ALL Default=YES MaxTime=30 PriorityTier=1")
        c.partition("owner", "Nodes=c[01-03] MaxTime=30 PriorityTier=2 PreemptMode=OFF")
        c.account("lab", "", "u01 u02")
        victims, urgent = ["-p low"], "-p owner"
    for n in range(26):
        c.job(2 * n if n < 14 else rng.randrange(30, 300), "u01", "lab", rng.randint(70, 200),
              f"{rng.choice(victims)} -c {rng.choice([2, 2, 4, 4, 8])} -t 5",
              steps="tick" if "SUSPEND" in mode else 0)
    for n in range(9):
        c.job(50 + 45 * n + rng.randrange(20), "u02", "lab", rng.randint(20, 60),
              f"{urgent} {rng.choice(['-c 2', '-c 4', '-c 8', '-N 2 --ntasks-per-node=8'])} -t 2")
    return c


def sharing(seed=5):
    rng = random.Random(seed)
    c = Case(GresTypes="gpu,shard", AccountingStorageTRES="gres/gpu,gres/shard")
    c.settings = {"snapshot_s": 15, "max_s": 900}
    c.account("lab", "", "u01 u02")
    for n, (name, mode) in enumerate((("force", "OverSubscribe=FORCE:2"), ("yes", "OverSubscribe=YES:2"),
                                      ("whole", "OverSubscribe=EXCLUSIVE"), ("peruser", "ExclusiveUser=YES"))):
        c.nodes(f"c0{n + 1}", 8, 32000)
        c.partition(name, f"Nodes=c0{n + 1} MaxTime=30 {mode}")
        for k in range(5 if name == "whole" else 12):
            ask = " --oversubscribe" if name == "yes" and k % 4 < 3 else ""
            c.job(3 * k + n, rng.choice(["u01", "u02"]), "lab", rng.randint(40, 100),
                  f"-p {name} -c {rng.choice([2, 4, 4, 8])} --mem={rng.choice([2, 2, 4, 12])}G -t 2{ask}")
    c.nodes("g01", 32, 128000, gpus=2, shards=8)
    c.partition("gpu", "Nodes=g01 MaxTime=30")
    asks = "shard:3 shard:3 shard:2 shard:1 gpu:1 shard:4 shard:5 shard:1 shard:2 gpu:2 shard:1 shard:9"
    for k, ask in enumerate(asks.split() + [f"shard:{rng.randint(1, 3)}" for _ in range(8)]):
        c.job(6 * k, "u01", "lab", rng.randint(40, 100), f"-p gpu --gres={ask} -t 2")
    return c


def queue_depth():
    """How many array tasks one limited pass starts at default_queue_depth=3."""
    c = Case(SchedulerType="sched/builtin", SchedulerParameters="default_queue_depth=3,sched_interval=600")
    c.settings = {"snapshot_s": 0, "max_s": 200}
    c.nodes("c01", 32, 128000)
    c.partition("batch", "Nodes=ALL Default=YES MaxTime=30")
    c.account("lab", "", "u01")
    c.job(5, "u01", "lab", 20, "--array=1-10 -t 1")
    return c


def slot_edge():
    """Whether a job that would end just as a planned one begins may backfill."""
    c = Case(SchedulerParameters="bf_continue,bf_interval=1,bf_resolution=1", PriorityType="priority/basic")
    c.settings = {"snapshot_s": 15, "max_s": 400}
    c.account("lab", "", "u01")
    for n, slack in enumerate((0, 0, 0, 1, 1, 1, 2, 3)):
        c.nodes(f"c0{n + 1}", 4, 32000)
        c.partition(f"p{n}", f"Nodes=c0{n + 1} MaxTime=30")
        end = 120 + 5 * n
        c.job(n, "u01", "lab", end - 20, f"-p p{n} -c 2 -t 5", f"running{n}")
        c.job(10 + n, "u01", "lab", 5, f"-p p{n} -c 4 -t 5", f"wide{n}")
        c.event(20 + n, f"scontrol update JobId={{running{n}}} EndTime={{+{end}}}")
        c.job(end - 60 - slack, "u01", "lab", 5, f"-p p{n} -c 1 -t 1", f"slack{slack}x{n}")
    return c


def last_period():
    """Whether a job's last part-period is charged when limits are not enforced."""
    c = Case(AccountingStorageEnforce="associations", PriorityWeightFairshare=1000, PriorityDecayHalfLife="14-0")
    c.settings = {"snapshot_s": 30, "max_s": 200, "tail_s": 70}
    c.nodes("c01", 8, 32000)
    c.partition("batch", "Nodes=ALL Default=YES MaxTime=30")
    c.account("lab", "", "u01 u02")
    c.job(40, "u01", "lab", 20, "-c 4 -t 2")
    c.job(5, "u02", "lab", 55, "-c 4 -t 2")
    return c


def tiers(seed=21):
    """Overlapping partitions in two tiers, jobs that name several, threads, and arrays."""
    rng = random.Random(seed)
    c = Case(SchedulerParameters="bf_continue", PriorityWeightJobSize=2000, PriorityWeightPartition=1000,
             PriorityWeightFairshare=2000, PriorityWeightAssoc=500)
    c.settings = {"max_s": 1100}
    c.nodes("c[01-04]", 8, 64000, threads=2, extra="Features=old")
    c.nodes("c[05-06]", 16, 128000, threads=2, extra="Features=new")
    c.partition("all", "Nodes=c[01-06] Default=YES MaxTime=30 PriorityJobFactor=1")
    c.partition("owner", "Nodes=c[04-06] MaxTime=30 PriorityTier=2 PriorityJobFactor=1")
    c.partition("short", "Nodes=c[01-02] MaxTime=3 PriorityJobFactor=4")
    c.account("lab", "", "u01 u02 u03")
    c.account("guest", "Priority=10", "u04")
    shapes = ["-n 1", "-n 3", "-c 5", "-n 3 -c 3", "-c 8 --mem=40G", "-n 20", "-N 2 -n 6", "-N 2 --exclusive",
              "-c 4 -C new", "-c 6 -C 'old|new'", "-n 4 --hint=nomultithread", "-c 2 --array=1-4", "-N 1-3 -n 12",
              "-c 4 --nice=300", "-c 4 -x c[01-04]"]
    for n in range(150):
        run_s, limit = duration(rng, 45)
        user, shape = rng.choice(["u01", "u02", "u03", "u04"]), rng.choice(shapes)
        where = rng.choice(["all", "all", "owner", "all,owner"] + (["short,all"] if limit <= 3 else []))
        c.job(rng.randrange(30 if n < 30 else 420), user, "guest" if user == "u04" else "lab", run_s,
              f"-p {where} {shape} -t {limit}")
    return c


def whole_nodes(seed=22):
    """select/linear."""
    rng = random.Random(seed)
    c = Case(SchedulerParameters="bf_continue", SelectType="select/linear", SelectTypeParameters="",
             GresTypes="", AccountingStorageTRES="", DefMemPerCPU="", PriorityWeightJobSize=1000)
    c.settings = {"max_s": 1100}
    c.nodes("c[01-12]", 4, 16000)
    c.partition("batch", "Nodes=ALL Default=YES MaxTime=30")
    c.account("lab", "", "u01 u02")
    for n in range(80):
        run_s, limit = duration(rng, 40)
        c.job(rng.randrange(30 if n < 15 else 420), rng.choice(["u01", "u02"]), "lab", run_s,
              f"{rng.choice(['-n 1', '-n 1', '-n 6', '-N 2', '-N 3', '-n 14', '-N 5', '-N 8'])} -t {limit}")
    return c


def sockets():
    """What CR_Socket allocates, and where pack_serial_at_end puts a job."""
    c = Case(SelectTypeParameters="CR_Socket_Memory", SchedulerParameters="pack_serial_at_end")
    c.settings = {"snapshot_s": 15, "max_s": 200}
    c.nodes("c[01-04]", 8, 64000, threads=2)
    c.partition("batch", "Nodes=ALL Default=YES MaxTime=30")
    c.account("lab", "", "u01")
    for n, shape in enumerate(("-n 1", "-c 3", "-n 1", "-n 10", "-n 1", "-c 9")):
        c.job(5 * n, "u01", "lab", 60, f"{shape} -t 2")
    return c


def live():
    """Four jobs whose order is beyond doubt, for the live test: "short" is backfilled past "wide", "long" is not."""
    c = Case(SchedulerParameters="bf_interval=2,batch_sched_delay=1", AccountingStoreFlags="job_script")
    c.settings = {"snapshot_s": 0, "max_s": 90}
    c.nodes("c01", 4, 32000, extra="Weight=1")
    c.nodes("c02", 4, 32000, extra="Weight=2")
    c.partition("batch", "Nodes=ALL Default=YES MaxTime=30")
    c.qos("high", "Priority=5 MaxTRESPerUser=cpu=64")
    c.account("science", "Fairshare=3")
    c.account("lab", "Parent=science QOS=normal,high DefaultQOS=normal", "u01 u02")
    c.job(0, "u01", "lab", 20, "-c 4 -t 5", "first")
    c.job(3, "u02", "lab", 7, "-N 2 --exclusive -t 5", "wide", steps="script")
    c.job(5, "u01", "lab", 1, "-t 20", "long")
    c.job(7, "u02", "lab", 3, "-t 1", "short")
    return c


CASES = {
    "backfill": backfill,
    "backfill-deep": lambda: backfill(6, count=300, span=100, median=20, max_s=1020),
    "no-backfill": lambda: backfill(SchedulerType="sched/builtin", SchedulerParameters=""),
    "fifo": lambda: backfill(SchedulerType="sched/builtin", SchedulerParameters="",
                             PriorityType="priority/basic"),
    "fair-tree": fair_share,
    "fair-classic": lambda: fair_share(PriorityFlags="NO_FAIR_TREE"),
    "fair-depth-oblivious": lambda: fair_share(PriorityFlags="DEPTH_OBLIVIOUS"),
    "limits": limits,
    "verdicts-ht-on": verdicts,
    "verdicts-ht-off": lambda: verdicts(threads=1),
    "verdicts-ht-off-wide": lambda: verdicts(threads=1, count=5),
    "verdicts-cr-cpu": lambda: verdicts(SelectTypeParameters="CR_CPU_Memory"),
    "verdicts-strict": lambda: verdicts(1, "DefaultTime=15 MaxMemPerCPU=4000", EnforcePartLimits="ALL"),
    "verdicts-lax": lambda: verdicts(1, AccountingStorageEnforce="", SelectTypeParameters="CR_Core"),
    "preempt-qos": preempt,
    "preempt-partition": lambda: preempt("partition"),
    "preempt-suspend": lambda: preempt("partition", "SUSPEND,GANG"),
    "sharing": sharing,
    "queue-depth": queue_depth,
    "slot-edge": slot_edge,
    "last-period": last_period,
    "tiers": tiers,
    "linear": whole_nodes,
    "sockets": sockets,
    "fresh-small-first": lambda: backfill(11, SchedulerParameters="bf_continue,bf_interval=20,bf_max_job_user=6",
                                          PriorityFavorSmall="YES"),
    "fresh-billing": lambda: fair_share(12, (20, 45, 35), 'TRESBillingWeights="CPU=1.0,Mem=0.5G"',
                                        PriorityDecayHalfLife=3),
    "fresh-spread": lambda: backfill(
        13, SelectTypeParameters="CR_CPU_Memory,CR_LLN",
        SchedulerParameters="defer,default_queue_depth=20,sched_interval=30,bf_resolution=120"),
    "live": live,
}

if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(CASES):
        sys.exit(f"{__doc__}\ncases: {' '.join(CASES)}")
    for case_name in sys.argv[2:] or CASES:
        CASES[case_name]().write(Path(sys.argv[1]) / case_name)

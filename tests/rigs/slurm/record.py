#!/usr/bin/env python3
"""Play one case on a private, real Slurm cluster and save what Slurm's tools print.

Needs root. See README.md for the layout of a case and of a recording.
"""
import argparse
import csv
import gzip
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
import tempfile
import threading
import time
from pathlib import Path

# Inside the private mount namespace the scratch folder appears here, so
# recordings hold no path of the recording host.
ROOT = Path("/srv/slurm")
ENV = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "TZ": "UTC", "LC_ALL": "C.UTF-8"}
USERS = {f"u{n:02}": 20000 + n for n in range(1, 100)}
GID = 20000
DEFAULTS = {"snapshot_s": 30, "max_s": 1800, "tail_s": 0, "sacct_shapes": False}

BASE_CONF = f"""\
ClusterName=lab
SlurmctldHost=head
SlurmUser=root
AuthType=auth/munge
StateSaveLocation={ROOT}/state
SlurmdSpoolDir={ROOT}/spool/%n
SlurmctldPidFile=/run/slurmctld.pid
SlurmdPidFile=/run/slurmd-%n.pid
SlurmctldLogFile={ROOT}/log/slurmctld.log
SlurmdLogFile={ROOT}/log/slurmd-%n.log
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
MailProg=/bin/true
ReturnToService=2
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=head
"""
DBD_CONF = f"""\
AuthType=auth/munge
DbdHost=head
SlurmUser=root
PidFile=/run/slurmdbd.pid
LogFile={ROOT}/log/slurmdbd.log
StorageType=accounting_storage/mysql
StorageHost=localhost
StorageUser=root
"""
JOB_SCRIPT = """\
#!/bin/sh
# usage: job.sh SECONDS EXIT_CODE STEPS
case $3 in
0) sleep "$1" ;;
tick) for _ in $(seq "$1"); do sleep 1; done ;;  # makes no progress while suspended
*) for _ in $(seq "$3"); do srun sleep $(($1 / $3)); done ;;
esac
exit "$2"
"""
FIELDS = ("JobID,JobIDRaw,User,Account,Partition,QOS,Submit,Eligible,Start,End,Elapsed,"
          "Timelimit,ReqTRES,AllocTRES,ReqMem,NNodes,NCPUS,NodeList,State,ExitCode,"
          "Constraints,Reservation,Priority,JobName,ReqCPUS,ReqNodes,Suspended,Reason,"
          "Flags,SubmitLine")
SACCT = "sacct -a -S now-1days -E now"
SNAPSHOT = {
    "squeue.txt": "squeue -a -o %i|%A|%P|%q|%u|%a|%T|%r|%Q|%V|%S|%e|%l|%D|%C|%m|%b|%N|%Y|%E",
    "scontrol-show-job.txt": "scontrol show job -o",
    "scontrol-show-nodes.txt": "scontrol show nodes -o",
    "sprio.txt": "sprio -l",
    "sshare.txt": "sshare -a -l -P",
}
AT_START = {
    "scontrol-show-config.txt": "scontrol show config",
    "scontrol-show-nodes.txt": "scontrol show nodes",
    "scontrol-show-partition.txt": "scontrol show partition",
    "scontrol-show-reservation.txt": "scontrol show reservation",
    "sacctmgr-show-assoc.txt": "sacctmgr -P show assoc",
    "sacctmgr-show-qos.txt": "sacctmgr -P show qos",
}
AT_END = {
    "sacct.txt": f"{SACCT} -X -P -o {FIELDS}",
    "sacct-duplicates.txt": f"{SACCT} -X -P -D -o {FIELDS}",
    "sacctmgr-show-event.txt": "sacctmgr -P show event start=now-1days",
    "run/sdiag.txt": "sdiag",
}
SHAPES = {
    "parsable2.txt": f"{SACCT} -X -P -o {FIELDS}",
    "with-steps.txt": f"{SACCT} -P -o {FIELDS}",
    "parsable-trailing-bar.txt": f"{SACCT} -X --parsable -o {FIELDS}",
    "no-header.txt": f"{SACCT} -X -P -n -o {FIELDS}",
    "default-fixed-width.txt": SACCT,
    "fixed-width-fields.txt": f"{SACCT} -X -o {FIELDS}",
    "long.txt": f"{SACCT} -l",
    "comma.txt": f"{SACCT} -X -P --delimiter=, -o {FIELDS}",
    "epoch.txt": f"env SLURM_TIME_FORMAT=%s {SACCT} -X -P -o {FIELDS}",
    "relative-time.txt": f"env SLURM_TIME_FORMAT=relative {SACCT} -X -P -o {FIELDS}",
    "other-time-zone.txt": f"env TZ=EST5 {SACCT} -X -P -o {FIELDS}",
    "units-g.txt": f"{SACCT} -X -P --units=G -o {FIELDS}",
    "noconvert.txt": f"{SACCT} -X -P --noconvert -o {FIELDS}",
    "duplicates.txt": f"{SACCT} -X -P -D -o {FIELDS}",
    "all-fields.txt": f"{SACCT} -P -o ALL",
    "sacct.json": f"{SACCT} --json",
}


def identity(user):
    if user == "root":
        return {"cwd": "/"}
    return {"user": USERS[user], "group": GID, "extra_groups": [], "cwd": "/home"}


def run(cmd, user="root", check=True):
    argv = shlex.split(cmd) if isinstance(cmd, str) else cmd
    done = subprocess.run(argv, env=ENV, text=True, capture_output=True, timeout=300,
                          stdin=subprocess.DEVNULL, **identity(user))
    if check and done.returncode:
        raise RuntimeError(f"{cmd}: {done.stdout}{done.stderr}")
    return done


def wait_for(what, test, seconds=120):
    end = time.time() + seconds
    while not test():
        if time.time() > end:
            raise RuntimeError(f"gave up waiting for {what}")
        time.sleep(0.5)


def stamp(t):
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(t))


def lines(path):
    text = path.read_text() if path.exists() else ""
    return [s for s in text.splitlines() if s.strip() and not s.startswith("#")]


def table(path):
    return list(csv.DictReader(lines(path), delimiter="\t", quoting=csv.QUOTE_NONE))


def write_table(path, rows):
    if rows:
        body = [rows[0].keys()] + [r.values() for r in rows]
        path.write_text("".join("\t".join(map(str, r)) + "\n" for r in body))


def answer(done):
    return " // ".join((done.stderr + done.stdout).strip().splitlines())


def save(commands, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name, cmd in commands.items():
        done = run(cmd, check=False)
        (folder / name).write_text(done.stdout)
        if done.returncode:
            print(f"warning: {cmd}: {done.stderr.strip()}", file=sys.stderr)


class Cluster:
    def __init__(self, case, scratch):
        self.case, self.scratch, self.daemons = case, scratch, {}

    def isolate(self):
        """Give the new namespaces a host name, users and folders of their own."""
        run("hostname head")
        run("ip link set lo up")
        # The resolver ignores IPv4 while 127.0.0.1 is the only address.
        run("ip addr add 127.0.0.2/8 dev lo")
        for name in ("etc", "state", "spool", "log", "dev", "munge", "db", "tmp"):
            (self.scratch / name).mkdir()
        self.scratch.chmod(0o755)
        files = {
            "hosts": "127.0.0.1 localhost\n127.0.0.2 head\n",
            "passwd": "root:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n"
            + "".join(f"{u}:x:{n}:{GID}::/home:/bin/sh\n" for u, n in USERS.items()),
            "group": f"root:x:0:\nnogroup:x:65534:\nusers:x:{GID}:\n",
        }
        for name, text in files.items():
            (self.scratch / name).write_text(text)
            run(["mount", "--bind", str(self.scratch / name), f"/etc/{name}"])
        run("mount -t tmpfs -o mode=755 none /srv")
        run("mount -t tmpfs -o mode=755 none /run")
        for path in (ROOT, Path("/run/munge"), Path("/run/mysqld")):
            path.mkdir()
        run(["mount", "--bind", str(self.scratch), str(ROOT)])
        run(f"mount --bind {ROOT}/etc /etc/slurm")

    def configure(self):
        """Write the config files. Each NodeName line gains a host and ports."""
        etc, conf, self.nodes = ROOT / "etc", BASE_CONF, []
        for line in (self.case / "slurm.conf").read_text().splitlines():
            if found := re.match(r"NodeName=([a-z]+)(?:\[(\d+)-(\d+)\]|(\d+))\s", line):
                prefix, first, last, only = found.groups()
                first, last, port = first or only, last or only, 17001 + len(self.nodes)
                self.nodes += [f"{prefix}{n:0{len(first)}}"
                               for n in range(int(first), int(last) + 1)]
                ports = port if only else f"[{port}-{17000 + len(self.nodes)}]"
                line += f" NodeHostname=head Port={ports}"
            conf += line + "\n"
        (etc / "slurm.conf").write_text(conf)
        (etc / "gres.conf").write_text("".join(s + "\n" for s in lines(self.case / "gres.conf")))
        (etc / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        (etc / "slurmdbd.conf").write_text(DBD_CONF)
        (etc / "slurmdbd.conf").chmod(0o600)
        (ROOT / "job.sh").write_text(JOB_SCRIPT)
        for n in range(8):
            (ROOT / f"dev/gpu{n}").symlink_to("/dev/null")

    def spawn(self, name, cmd):
        with open(ROOT / f"log/{name}.out", "w") as log:
            self.daemons[name] = subprocess.Popen(
                shlex.split(cmd), env=ENV, cwd="/", stdin=subprocess.DEVNULL,
                stdout=log, stderr=log, start_new_session=True)

    def start(self):
        def works(cmd):
            return lambda: run(cmd, check=False).returncode == 0

        self.isolate()
        self.configure()
        run(f"mungekey -c -k {ROOT}/munge/key")
        self.spawn("munged", f"munged -F -f --key-file={ROOT}/munge/key "
                             f"--seed-file={ROOT}/munge/seed")
        db = (f"--no-defaults --datadir={ROOT}/db --tmpdir={ROOT}/tmp --innodb-use-native-aio=0 "
              "--innodb-log-file-size=16M --innodb-flush-log-at-trx-commit=0 --debug-no-sync")
        run(f"mariadb-install-db {db} --skip-test-db")
        self.spawn("mariadbd", f"mariadbd {db} --user=root --skip-networking "
                               "--socket=/run/mysqld/mysqld.sock")
        wait_for("MariaDB", works("mariadb-admin --no-defaults ping"))
        self.spawn("slurmdbd", "slurmdbd -D")
        wait_for("slurmdbd", works("sacctmgr -n show cluster"))
        run("sacctmgr -i add cluster lab")
        # A partition's QOS must exist before slurmctld starts; a GPU limit can
        # only be set afterwards. So QOS names go first, the rest later.
        accounts = lines(self.case / "accounts.txt")
        for line in accounts:
            if line.startswith("add qos "):
                run(f"sacctmgr -i add qos {line.split()[2]}")
        self.spawn("slurmctld", "slurmctld -D -c -i")
        self.born = time.time()
        wait_for("slurmctld", lambda: "UP" in run("scontrol ping", check=False).stdout)
        for node in self.nodes:
            (ROOT / "spool" / node).mkdir()
            self.spawn(f"slurmd-{node}", f"slurmd -D -N {node}")
        for line in accounts:
            if not re.fullmatch(r"add qos \S+", line):
                run("sacctmgr -i " + re.sub(r"^add qos (\S+)", r"modify qos \1 set", line))
        wait_for("idle nodes", lambda: set(run("sinfo -h -N -o %t").stdout.split()) == {"idle"})

    def controller_cpu_s(self):
        stat = Path(f"/proc/{self.daemons['slurmctld'].pid}/stat").read_text().split()
        return (int(stat[13]) + int(stat[14])) / os.sysconf("SC_CLK_TCK")

    def stop(self):
        """Stop each daemon by pid. Leftover jobs end with the pid namespace."""
        for daemon in reversed(self.daemons.values()):
            daemon.terminate()
            try:
                daemon.wait(10)
            except subprocess.TimeoutExpired:
                daemon.kill()


def sbatch(account, options, script_args):
    account = [] if account == "-" else ["-A", account]
    return ["sbatch", "-o", "/dev/null", *account, *shlex.split(options),
            str(ROOT / "job.sh"), *script_args]


def bare_sbatch(row, options):
    """Submit as most users do, with the options in the script."""
    directives = re.split(r" (?=-)", options) + ["-o /dev/null"] + ([] if row["account"] == "-" else
                                                                    [f"-A {row['account']}"])
    script = ROOT / f"{row['label']}.sh"
    script.write_text("#!/bin/sh\n" + "".join(f"#SBATCH {d}\n" for d in directives)
                      + f"sleep {row['run_s']}\nexit {row['exit']}\n")
    return ["sbatch", str(script)]


def job_id(done):
    found = re.search(r"Submitted batch job (\d+)", done.stdout)
    return found[1] if found else ""


def queue_empty():
    return not run("squeue -a -h -o %i").stdout


def probe(case, out):
    """Submit each row of probes.tsv alone to the idle cluster and note the verdict."""
    rows = []
    for row in table(case / "probes.tsv"):
        done = run(sbatch(row["account"], row["options"], ["60", "0", "0"]), row["user"], False)
        job, seen = job_id(done), {}
        if job:
            for _ in range(20):
                time.sleep(0.25)
                text = run(f"scontrol show job -o {job}").stdout.splitlines()[0]
                seen = dict(re.findall(r"(\S+?)=(\S*)", text))
                if seen["JobState"] != "PENDING":
                    break
            run(f"scancel {job}")
            wait_for("an empty queue", queue_empty)
        keys = ("JobState", "Reason", "Partition", "TimeLimit", "NumCPUs", "NodeList", "TRES")
        rows.append({**row, "exit": done.returncode, "answer": answer(done),
                     **{k: seen.get(k, "") for k in keys}})
    write_table(out / "verdicts.tsv", rows)


def play(case, out, settings, t0):
    """Submit jobs.tsv and run events.tsv on time, taking snapshots meanwhile."""
    ids, log, over = {}, [], threading.Event()

    def expand(text):
        text = re.sub(r"\{\+(\d+)\}", lambda m: stamp(t0 + int(m[1])), text)
        return re.sub(r"\{(\w+)\}", lambda m: ids[m[1]], text)

    def snapshots():
        due = t0 + 5.5
        while not over.wait(max(0, due - time.time())):
            save(SNAPSHOT, ROOT / "snapshots" / stamp(time.time()).replace(":", ""))
            due += settings["snapshot_s"]

    for line in lines(case / "setup.txt"):
        run(expand(line))
    save(AT_START, out)
    run(f"sacctmgr dump lab file={ROOT}/dump")
    shutil.copy(ROOT / "dump", out / "sacctmgr-dump.cfg")
    thread = threading.Thread(target=snapshots, daemon=True)
    if settings["snapshot_s"]:
        thread.start()
    rows = table(case / "jobs.tsv") + table(case / "events.tsv")
    for row in sorted(rows, key=lambda r: float(r["at"])):
        time.sleep(max(0, t0 + float(row["at"]) + 0.1 - time.time()))
        if "command" in row:
            argv = shlex.split(expand(row["command"]))
        elif row["steps"] == "script":
            argv = bare_sbatch(row, expand(row["options"]))
        else:
            argv = sbatch(row["account"], expand(row["options"]),
                          [row["run_s"], row["exit"], row["steps"]])
        sent = time.time() - t0
        done = run(argv, row["user"], check=False)
        ids[row.get("label")] = job_id(done)
        log.append({"at": row["at"], "sent": f"{sent:.2f}", "label": row.get("label", ""),
                    "user": row["user"], "job_id": job_id(done), "exit": done.returncode,
                    "command": shlex.join(argv), "answer": answer(done)})
    write_table(out / "run/commands.tsv", log)
    while time.time() < t0 + settings["max_s"] and not queue_empty():
        time.sleep(2)
    time.sleep(settings["tail_s"])
    over.set()
    if thread.is_alive():
        thread.join()
    return log


def record(args):
    case, out = args.case, args.out
    settings = DEFAULTS | json.loads("".join(lines(case / "case.json")) or "{}")
    if args.no_snapshots:
        settings["snapshot_s"] = 0
    (out / "run").mkdir(parents=True)
    cluster = Cluster(case, args.inside)
    try:
        cluster.start()
        t0 = int(max(cluster.born + args.lead_in, time.time() + 3))
        cpu = cluster.controller_cpu_s()
        log = play(case, out, settings, t0)
        probe(case, out)
        cpu = cluster.controller_cpu_s() - cpu
        time.sleep(8)  # the last records are still on their way to the database
        save(AT_END, out)
        if args.then:
            done = run(args.then)
            print(done.stderr + done.stdout, end="")
        # A query by time leaves out jobs that never became eligible; one by id has them.
        if ids := ",".join(r["job_id"] for r in log if r["job_id"]):
            save({"sacct-by-id.txt": f"sacct -a -X -P -j {ids} -o {FIELDS}"}, out)
        if settings["sacct_shapes"]:
            save(SHAPES, out / "sacct-shapes")
            write_table(out / "sacct-shapes/commands.tsv",
                        [{"file": k, "command": v} for k, v in SHAPES.items()])
        for name in ("slurm.conf", "gres.conf"):
            shutil.copy(ROOT / "etc" / name, out)
        (out / "run/slurmctld.log.gz").write_bytes(
            gzip.compress((ROOT / "log/slurmctld.log").read_bytes()))
        if (ROOT / "snapshots").exists():
            with tarfile.open(out / "snapshots.tar.xz", "w:xz", preset=3) as tar:
                tar.add(ROOT / "snapshots", "snapshots")
        (out / "run/run.json").write_text(json.dumps({
            "version": run("sinfo -V").stdout.strip(), "time_zone": "UTC",
            "t0": stamp(t0), "t0_epoch": t0, "controller_started_s": round(cluster.born - t0, 1),
            "length_s": round(time.time() - t0), "slurmctld_cpu_s": round(cpu, 2),
            "submissions_accepted": sum(bool(r["job_id"]) for r in log),
            "worst_lateness_s": round(max((float(r["sent"]) - float(r["at"]) for r in log),
                                          default=0), 2),
            "settings": settings}, indent=1) + "\n")
    finally:
        cluster.stop()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", type=lambda p: Path(p).resolve())
    parser.add_argument("out", type=lambda p: Path(p).resolve(), help="a folder to create")
    parser.add_argument("--lead-in", type=int, default=30,
                        help="seconds from the start of slurmctld to offset 0 (default 30)")
    parser.add_argument("--no-snapshots", action="store_true")
    parser.add_argument("--then", metavar="COMMAND", help="run this as root in the cluster after the last job")
    parser.add_argument("--inside", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    os.umask(0o022)
    if args.inside:
        if os.getppid() != 1:
            parser.error("--inside is for the rig's own use")
        return record(args)
    if os.geteuid():
        parser.error("needs root")
    if not (args.case / "slurm.conf").is_file():
        parser.error(f"no slurm.conf in {args.case}")
    if args.out.exists():
        parser.error(f"{args.out} already exists")
    parent = Path(tempfile.gettempdir()) / "slurm-rig"
    parent.mkdir(exist_ok=True)
    scratch = tempfile.mkdtemp(prefix=args.case.name + ".", dir=parent)
    # bash is process 1 of the namespace: it reaps the slurmstepd orphans.
    code = subprocess.call(["unshare", "-n", "-u", "-m", "-i", "-p", "--mount-proc", "--kill-child",
                            "bash", "-c", '"$@"; exit $?', "init", sys.executable,
                            os.path.abspath(__file__), *sys.argv[1:], "--inside", scratch])
    if code:
        sys.exit(f"failed; the daemons' logs are in {scratch}/log")
    shutil.rmtree(scratch)


if __name__ == "__main__":
    main()

"""Run the examples in a Markdown page, in order, in a scratch folder that holds a copy of the scenarios.

Usage: run_examples.py SIMULATE PAGE.md

A `console` block has commands after "$ ", each followed by its output, in which a line "..." stands for any lines.
A command with no output shown need only succeed. A `python` block must succeed too. A block whose info string is
"json NAME" or "csv NAME" is saved under that name.
"""
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent


def run_console(block: str, folder: Path, env: dict[str, str]) -> None:
    for example in re.split(r"^\$ ", block, flags=re.M)[1:]:
        command, *shown = example.rstrip("\n").split("\n")
        if command.startswith("cd "):
            folder /= command[3:]
            continue
        done = subprocess.run(["bash", "-o", "pipefail", "-c", command], cwd=folder, env=env, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        pattern = "".join(r"(.*\n)*" if line == "..." else re.escape(line) + r" *\n" for line in shown or ["..."])
        if done.returncode != 0 or not re.fullmatch(pattern, done.stdout):
            sys.exit(f"$ {command}\nended with status {done.returncode}, and printed\n{done.stdout}")


def main(simulate: Path, page: Path) -> None:
    env = {**os.environ, "PATH": f"{simulate.parent}{os.pathsep}{os.environ['PATH']}"}
    blocks = re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```", page.read_text(), flags=re.M | re.S)
    if not any(kind == "console" for kind, _, _ in blocks):
        sys.exit(f"{page} has no console block")
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(SOURCE / "scenarios", Path(scratch, "scenarios"))
        in_scenario = page.is_relative_to(SOURCE / "scenarios")
        folder = Path(scratch, page.parent.relative_to(SOURCE) if in_scenario else "")
        for kind, name, block in blocks:
            if name:
                (folder / name).write_text(block)
            elif kind == "console":
                run_console(block, folder, env)
            elif kind == "python":
                subprocess.run([sys.executable, "-c", block], cwd=folder, check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())

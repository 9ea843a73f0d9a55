#!/usr/bin/env python3
"""Runs the examples of the manual as they are written, and compares what they print.

    .ci/manual.py [--tenon COMMAND] [--user USER] [PAGE ...]

Each page gets a copy of examples/tables, one shell, and a network of its own with no route out.
So it needs root. Of a page's fenced blocks:

- A `console` block is commands, after `$ `, each with its output. `...` stands for any text. A
  command must succeed, and its output is compared only if some is shown.
- A `pycon` block is a doctest.
- A block whose first line is a comment with only a file's name is saved as that file.
"""

import argparse
import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

HOME = Path(__file__).resolve().parent.parent
LOOSE = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
NEEDS_CLUSTER = "(cluster.md#a-cluster-on-one-machine)"


@dataclass(frozen=True)
class Step:
    command: str
    shown: str = ""


def steps_of(page: str) -> list[Step]:
    steps = []
    for kind, body in re.findall(r"(?ms)^```(\w*)\n(.*?)^```$", page):
        if kind == "console":
            for command, shown in re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", body):
                steps.append(Step(command, shown))
        elif kind == "pycon":
            steps.append(saving("example.txt", body))
            steps.append(Step("python -m doctest -o ELLIPSIS -o NORMALIZE_WHITESPACE example.txt"))
        elif name := re.match(r"(?:#|//) ([\w-]+\.\w+)\n", body):
            steps.append(saving(name[1], body))
    return steps


def saving(name: str, text: str) -> Step:
    return Step(f"printf %s {shlex.quote(text)} >{name}")


def with_cluster(page: str) -> list[Step]:
    """A page that links to the small cluster is run on it."""
    start = (HOME / "docs/cluster.md").read_text().split("\n## ")[1]
    return (steps_of(start) if NEEDS_CLUSTER in page else []) + steps_of(page)


def run(page: Path, steps: list[Step], tenon: Path, user: str) -> list[str]:
    """What each step printed, up to and with the first that failed."""
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        shutil.copytree(HOME / "examples/tables", root / "examples/tables")
        (root / "printed").mkdir()
        (root / "tenon").symlink_to(tenon)
        for path in [root, *root.rglob("*")]:
            if not path.is_symlink():
                shutil.chown(path, user)
        script = "".join(
            f"{{ {step.command}\n}} >{root}/printed/{number} 2>&1 ||"
            f' {{ echo "[status $?]" >>{root}/printed/{number}; exit; }}\n'
            for number, step in enumerate(steps)
        )
        subprocess.run(
            [
                *("timeout", "-s", "KILL", "300"),
                *("unshare", "--net", "--pid", "--mount-proc", "--fork", "--kill-child"),
                *("bash", "-c", 'ip link set lo up && runuser -u "$1" -- bash -c "$2"; exit', "-"),
                *(
                    user,
                    f"set -o pipefail; PATH={root}:{shlex.quote(os.environ['PATH'])}\n{script}",
                ),
            ],
            cwd=root if page.name == "README.md" else root / "examples/tables",
            env={"TENON_HOME": str(HOME), **os.environ},
            stdin=subprocess.DEVNULL,
            check=True,
        )
        files = sorted((root / "printed").iterdir(), key=lambda file: int(file.name))
        return [file.read_text() for file in files]


def is_right(step: Step, printed: str) -> bool:
    # The JVM's own warnings, which a newer JDK gives, would pass for `...`.
    if re.search(r"\[status \d+]\n$|^WARNING: ", printed, re.MULTILINE):
        return False
    return not step.shown or doctest.OutputChecker().check_output(step.shown, printed, LOOSE)


def check(page: Path, tenon: Path, user: str) -> bool:
    steps = with_cluster(page.read_text())
    if not steps:
        return True
    printed = run(page, steps, tenon, user)
    faults = [
        f"\n$ {step.command}\n--- shown\n{step.shown}--- printed\n{text}"
        for step, text in zip(steps, printed, strict=False)
        if not is_right(step, text)
    ]
    print(f"{page.name}: {len(printed)} of {len(steps)} steps run{''.join(faults)}", flush=True)
    return not faults and len(printed) == len(steps)


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("--tenon", type=Path, default=HOME / "tenon")
    parser.add_argument("--user", default="root")
    parser.add_argument("pages", type=Path, nargs="*")
    given = parser.parse_args()
    pages = given.pages or [HOME / "README.md", *sorted(HOME.glob("docs/*.md"))]
    tenon = given.tenon.absolute()
    # A first run builds, which takes the network and prints a line that no page shows.
    subprocess.run(["runuser", "-u", given.user, "--", tenon, "--version"], check=True)
    with ThreadPoolExecutor(2) as pool:
        passed = list(pool.map(lambda page: check(page, tenon, given.user), pages))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())

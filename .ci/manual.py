#!/usr/bin/env python3
"""Runs the examples of the manual as they are written, and compares what they print.

    .ci/manual.py [--tenon COMMAND] [--user USER] [--release COMMIT] [PAGE ...]

Each page gets a copy of examples/tables, one shell, and a network of its own with no route out.
So it needs root. Of a page's fenced blocks:

- A `console` block is commands, after `$ `, each with its output. `...` stands for any text. A
  command must succeed, and its output is compared only if some is shown.
- A `pycon` block is a doctest.
- A block whose first line is a comment with only a file's name is saved as that file.

With --release, the pages and tables are those of that commit, and the pages are named as in it.
They are first changed by the `diff` blocks of CHANGELOG.md that start with `--- COMMIT/FILE`.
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


def with_cluster(page: str, manual: Path) -> list[Step]:
    """A page that links to the small cluster is run on it."""
    start = (manual / "docs/cluster.md").read_text().split("\n## ")[1]
    return (steps_of(start) if NEEDS_CLUSTER in page else []) + steps_of(page)


def run(page: Path, steps: list[Step], manual: Path, tenon: Path, user: str) -> list[str]:
    """What each step printed, up to and with the first that failed."""
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        shutil.copytree(manual / "examples/tables", root / "examples/tables")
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


def check(page: Path, manual: Path, tenon: Path, user: str) -> bool:
    steps = with_cluster(page.read_text(), manual)
    if not steps:
        return True
    printed = run(page, steps, manual, tenon, user)
    faults = [
        f"\n$ {step.command}\n--- shown\n{step.shown}--- printed\n{text}"
        for step, text in zip(steps, printed, strict=False)
        if not is_right(step, text)
    ]
    print(f"{page.name}: {len(printed)} of {len(steps)} steps run{''.join(faults)}", flush=True)
    return not faults and len(printed) == len(steps)


def unpack(release: str, folder: Path) -> None:
    """The release's manual, with the changes that CHANGELOG.md asks of its readers."""
    archive = ["git", "-C", str(HOME), "archive", release, "README.md", "docs", "examples/tables"]
    subprocess.run(["tar", "-xC", folder], input=subprocess.check_output(archive), check=True)
    blocks = rf"(?ms)^```diff\n--- {re.escape(release)}/(\S+)\n(.*?)^```$"
    for name, lines in re.findall(blocks, (HOME / "CHANGELOG.md").read_text()):
        old, new = (
            "".join(line[1:] for line in lines.splitlines(keepends=True) if line[0] in marks)
            for marks in (" -", " +")
        )
        page = (folder / name).read_text()
        if page.count(f"\n{old}") != 1:
            sys.exit(f"CHANGELOG.md changes lines that {name} does not have exactly once:\n{old}")
        changed = page.replace(f"\n{old}", f"\n{new}")
        if name.endswith(".md") and steps_of(changed) == steps_of(page):
            sys.exit(f"CHANGELOG.md changes lines of {name} that are in no example:\n{old}")
        (folder / name).write_text(changed)


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("--tenon", type=Path, default=HOME / "tenon")
    parser.add_argument("--user", default="root")
    parser.add_argument("--release")
    parser.add_argument("pages", type=Path, nargs="*")
    given = parser.parse_args()
    tenon = given.tenon.absolute()
    # A first run builds, which takes the network and prints a line that no page shows.
    subprocess.run(["runuser", "-u", given.user, "--", tenon, "--version"], check=True)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
        manual, pages = HOME, given.pages
        if given.release:
            manual = Path(folder)
            unpack(given.release, manual)
            pages = [manual / page for page in pages]
        pages = pages or [manual / "README.md", *sorted(manual.glob("docs/*.md"))]
        passed = list(pool.map(lambda page: check(page, manual, tenon, given.user), pages))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())

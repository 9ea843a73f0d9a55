"""Finds and runs the `tenon` command."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from ._http import Json
from .errors import TenonError

# Where the wheel has the jars.
_BUNDLED = Path(__file__).with_name("_home")


def command() -> list[str]:
    home = os.environ.get("TENON_HOME")
    folder = Path(home or _BUNDLED)
    for launcher in (folder / "bin/tenon", folder / "tenon"):
        if launcher.is_file():
            # Not every installer keeps a file's permissions.
            return ["bash", str(launcher)]
    if home:
        raise TenonError(f"TENON_HOME is {home}, which holds no tenon command.", "BAD_INPUT")
    if found := shutil.which("tenon"):
        return [found]
    raise TenonError(
        "No tenon command is here; install the wheel that holds it, or set TENON_HOME.", "BAD_INPUT"
    )


def run(*arguments: str, watch: Callable[[Json], None] = lambda job: None) -> Json:
    """Returns what the command prints as JSON. An interrupt ends its process."""
    said = []
    with (
        tempfile.TemporaryFile() as out,
        subprocess.Popen(
            [*command(), *arguments, "--json"],
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        ) as process,
    ):
        try:
            for line in process.stderr or ():
                if line.startswith('{"stages"'):
                    watch(json.loads(line))
                else:
                    said.append(line)
            status = process.wait()
        finally:
            # Whatever a job has published is whole at any moment.
            process.kill()
            process.wait()
        out.seek(0)
        printed = out.read()
    # A build ends with 3 where a day stays open, which its report shows.
    if status in (0, 3):
        return dict(json.loads(printed))
    if printed.startswith(b"{") and (failure := json.loads(printed).get("failure")):
        raise TenonError(failure["message"], failure["code"])
    raise TenonError("".join(said[-20:]).strip() or f"Tenon ended with status {status}.")


def main() -> None:
    """The `tenon` command that the wheel installs."""
    os.execvp("bash", ["bash", str(_BUNDLED / "bin/tenon"), *sys.argv[1:]])

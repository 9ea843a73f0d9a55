"""Shows how far a job is, in a terminal or in Jupyter, and nowhere else."""

import sys
from typing import Any

from ._http import Json

_WIDTH = 24


class Progress:
    def __init__(self, wanted: bool) -> None:
        ipython: Any = sys.modules.get("IPython")
        self._in_notebook = wanted and hasattr(ipython and ipython.get_ipython(), "kernel")
        self._in_terminal = wanted and not self._in_notebook and sys.stderr.isatty()
        self._display: Any = None

    def __enter__(self) -> "Progress":
        self._draw("starting")
        return self

    def __exit__(self, *_: object) -> None:
        self._draw("")

    def show(self, job: Json) -> None:
        if job.get("waitingFor"):
            self._draw("waiting for " + "".join(filter(str.isprintable, job["waitingFor"][:66])))
        elif job["stages"]:
            stage = job["stages"][-1]
            bar = ("#" * int(stage["progress"] * _WIDTH)).ljust(_WIDTH, "-")
            self._draw(f"{stage['name']} [{bar}] {stage['progress']:4.0%}  {stage['rows']:,} rows")

    def _draw(self, line: str) -> None:
        if self._in_terminal:
            print(f"\r{line}\033[K", end="", file=sys.stderr, flush=True)
        elif self._in_notebook and self._display is None:
            from IPython.display import display

            self._display = display({"text/plain": line}, raw=True, display_id=True)
        elif self._in_notebook:
            self._display.update({"text/plain": line}, raw=True)

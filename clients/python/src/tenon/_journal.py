"""What the adapters have read, in files, since a DataLoader reads in other processes.

An iteration has a folder, in which each of its loaders appends to a file of its own. Through them
the loaders agree on an epoch, and the trainer's process learns what it can commit.
"""

import itertools
import json
import os
import shutil
import tempfile
import time
import weakref
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ._http import Json, pauses
from .errors import TenonError


@dataclass(frozen=True)
class EpochReport:
    """An iteration of an adapter so far. `rows` includes `padded`, and leaves out `dropped`."""

    epoch: int
    rows: int
    padded: int
    dropped: int


@dataclass(frozen=True)
class Iteration:
    folder: Path
    loaders: int

    def note(self, loader: int, **facts: Any) -> None:
        with open(self.folder / str(loader), "a") as file:
            file.write(json.dumps(facts) + "\n")

    def notes(self) -> list[Json]:
        """Each loader's latest facts, with every `block` under `blocks`."""
        return [self._notes_of(loader) for loader in range(self.loaders)]

    def _notes_of(self, loader: int) -> Json:
        facts: Json = {"blocks": []}
        path = self.folder / str(loader)
        # What follows the last line end is still being written.
        for line in path.read_text().split("\n")[:-1] if path.exists() else ():
            facts.update(json.loads(line))
            if "block" in facts:
                facts["blocks"].append(facts.pop("block"))
        return facts

    def agree(self, loader: int, epoch: int | None, patience: float) -> int | None:
        """The least epoch that any loader proposes. None is from one that could not open."""
        self.note(loader, proposed=epoch)
        deadline = time.monotonic() + patience
        waits = pauses(0.05)
        while not all("proposed" in each for each in self.notes()):
            if time.monotonic() >= deadline:
                raise TenonError(f"Not all of the DataLoader's workers began in {patience:g} s.")
            time.sleep(next(waits))
        proposed = (each["proposed"] for each in self.notes())
        return min((each for each in proposed if each is not None), default=None)

    def report(self) -> EpochReport:
        notes = self.notes()
        rows, padded, dropped = (
            sum(each.get(name, 0) for each in notes) for name in ("rows", "padded", "dropped")
        )
        return EpochReport(max(each.get("epoch", 0) for each in notes), rows, padded, dropped)

    def trained(self, steps: int | None, step_size: int) -> list[tuple[Json, list[int]]]:
        """Each open seat, with the blocks whose rows all lie within the first `steps`."""
        notes = self.notes()
        size = max(each.get("batch", 1) for each in notes)
        if steps is None:
            rows = [each.get("handed", 0) for each in notes]
        else:
            size *= step_size
            limits = [-(-each["rows"] // size) if "finished" in each else steps for each in notes]
            rows = [taken * size for taken in in_turns(steps, limits)]
        return [
            (each["seat"], [position for position, end in each["blocks"] if end <= limit])
            for each, limit in zip(notes, rows, strict=True)
            if "seat" in each and "left" not in each
        ]


def in_turns(steps: int, limits: list[int]) -> list[int]:
    """How many of `steps` came from each loader, if they take turns until they run out."""
    taken = [0] * len(limits)
    while steps and (live := [at for at, limit in enumerate(limits) if taken[at] < limit]):
        rounds = max(1, min(steps // len(live), *(limits[at] - taken[at] for at in live)))
        for at in live[:steps]:
            taken[at] += rounds
            steps -= rounds
    return taken


class Journal:
    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="tenon-"))
        weakref.finalize(self, _remove, self.folder, os.getpid())

    def enter(self, key: str, loader: int, loaders: int) -> Iteration:
        """Every loader enters every iteration once, so each can count them on its own."""
        folders = (self.folder / f"{key}-{loaders}-{count}" for count in itertools.count())
        folder = next(each for each in folders if not (each / str(loader)).exists())
        folder.mkdir(exist_ok=True)
        (folder / str(loader)).touch()
        return Iteration(folder, loaders)

    def latest(self) -> Iteration | None:
        try:
            name, loaders = json.loads((self.folder / "latest").read_text())
        except FileNotFoundError:
            return None
        return Iteration(self.folder / name, loaders)

    def make_latest(self, iteration: Iteration, loader: int) -> None:
        draft = iteration.folder / f"latest-{loader}"
        draft.write_text(json.dumps([iteration.folder.name, iteration.loaders]))
        draft.replace(self.folder / "latest")


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)

"""Where one job reads and writes, and which input column each output column was."""

import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from . import _tables
from ._http import Json
from ._specs import PathLike, place
from ._tables import Origin, Origins
from .result import Result, Scratch


class Places:
    """One job's output folder, and the files that its tables are written to."""

    def __init__(
        self,
        scratch: Callable[[str | None], Scratch],
        out: PathLike | None,
        near: str | None = None,
    ) -> None:
        self._scratch = scratch
        self.owner = scratch(near) if out is None else None
        self.out = place(out) if out is not None else str(self.owner and self.owner.path / "out")
        self._folders: list[Scratch] = []
        self._roles: dict[str, str] = {}
        # By each input's path.
        self.origins: dict[str, Origins] = {}

    def path(self, given: Any, role: str) -> str:
        origins: Origins = {}
        if isinstance(given, str | os.PathLike):
            path = place(given)
        elif isinstance(given, Result):
            rows = given._rows(None)
            path, origins = rows.path, rows.origins
        else:
            self._folders.append(self._scratch(self.out))
            path = str(self._folders[-1].path / "table.parquet")
            origins = _tables.write(given, Path(path))
            self._roles[path] = role
        self.origins[path] = origins
        return path

    def explain(self, message: str) -> str:
        """With each table's role in place of its temporary file."""
        for path, role in self._roles.items():
            message = message.replace(path, f"<the {role} table>")
        return message

    def of_side(self, spec: Json, side: str) -> Origins:
        """Of one side of a join, without the columns that were given another type."""
        changed = declared(spec, side)
        return {
            name: each for name, each in self.origins[spec[side]].items() if name not in changed
        }

    def of_merged(self, spec: Json) -> Origins:
        files = [Path(self.out, each, "columns.json") for each in ("merged", "_merged_blocks")]
        names: Json = next((json.loads(file.read_bytes()) for file in files if file.is_file()), {})
        leader, follower = self.of_side(spec, "leader"), self.of_side(spec, "follower")
        clashing = {f"follower_{name}": follower.get(name) for name in names.get("leader", [])}
        found = {name: leader.get(name) for name in names.get("leader", [])}
        for name in names.get("follower", []):
            found[name] = clashing.get(name) or follower.get(name)
        return {name: each for name, each in found.items() if each}

    def of_build(self, report: Json) -> Origins:
        known: dict[str, Origin] = {}
        for path, origins in self.origins.items():
            for name, each in origins.items():
                known[f"{path}: {name}"] = known[each.lineage] = each
        columns = report.get("columns", [])
        return {each["name"]: known[each["origin"]] for each in columns if each["origin"] in known}


def declared(spec: Json, side: str) -> Mapping[str, str]:
    """The types that a join's options give to one side's columns."""
    both: Mapping[str, str] = spec.get("types", {})
    return both if side == "leader" else spec.get("followerTypes", both)

"""What a finished job has written."""

import functools
import os
import shutil
import tempfile
import uuid
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from . import _formats, _reports, _restoring, _tables
from ._batches import FilePass
from ._columns import Batching, Columns, ColumnType
from ._http import Json
from ._pyarrow import arrow, has_arrow
from .errors import TenonError

Side = Literal["leader", "follower", "merged"]
ROW_NUMBER = "_tenon_row"


class Scratch:
    """A temporary folder that goes when nothing uses it any more."""

    def __init__(self, parent: str | None = None) -> None:
        """In a parent it is for workers, so it is as open as any new folder there."""
        self.path = Path(parent or tempfile.gettempdir(), f".tenon-{uuid.uuid4().hex}").resolve()
        self.path.mkdir(0o777 if parent else 0o700, parents=True)
        weakref.finalize(self, _remove, self.path, os.getpid())


def _remove(folder: Path, owner: int) -> None:
    # A DataLoader's forked worker has a copy of the finalizer.
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)


@dataclass(frozen=True)
class Rows:
    """One side's folder. `texts` are the columns that stay text where the files have no types."""

    path: str
    origins: _tables.Origins = field(default_factory=dict)
    texts: Sequence[str] = ()
    scores: bool = False
    # Of a table that was scored by row number: its key columns, and its pandas index.
    keys: Any = None
    index: Any = None


class Finished:
    """A job's `report`, and its output folder `out`. It displays as its report."""

    def __init__(self, report: Json, out: str, scratch: Scratch | None) -> None:
        self.report = report
        self.out = out
        self._scratch = scratch
        self._written = self._stamp()

    def _stamp(self) -> list[tuple[int, int]]:
        """Every job that replaces an output writes one of these anew."""
        files = [Path(self.out, "report.json"), Path(self.out, "_tenon-state/receipt.json")]
        files += [day / "_report.json" for day in self._days(Path(self.out))]
        return [(each.stat().st_ino, each.stat().st_mtime_ns) for each in files if each.exists()]

    def _days(self, folder: Path) -> list[Path]:
        days = [day for day in self.report.get("days", []) if day["outcome"] != "OPEN"]
        return [folder / f"dt={day['date']}" for day in days]

    def _check_own(self) -> None:
        if self._written and self._stamp() != self._written:
            raise TenonError(f"{self.out} has been replaced or deleted since this job.", "CONFLICT")

    def __repr__(self) -> str:
        return _reports.text(self.report)

    def _repr_html_(self) -> str:
        return _reports.html(self.report)


class Result(Finished):
    """The rows of a join, a build or a scoring. Another job takes it as an input.

    A join that was not merged has two sides, and its methods then need `side`.
    """

    def __init__(
        self, report: Json, out: str, scratch: Scratch | None, sides: Mapping[str, Rows]
    ) -> None:
        super().__init__(report, out, scratch)
        self._sides = sides

    def _rows(self, side: Side | None) -> Rows:
        self._check_own()
        if side is None and len(self._sides) == 1:
            return next(iter(self._sides.values()))
        if side is None or side not in self._sides:
            raise ValueError(
                f"This result has the sides {' and '.join(self._sides)};"
                " name one with side=, or join with merge=True."
            )
        return self._sides[side]

    def _files(self, side: Side | None) -> list[Path]:
        folder = Path(self._rows(side).path)
        if not Path(self.out).is_dir():
            raise TenonError(f"{self.out} is not on this machine; read it by a feed.", "NOT_FOUND")
        patterns = ["*.parquet", "data_block/*/*.data", "part-*.csv"]
        folders = self._days(folder) or [folder]
        return sorted(file for each in folders for name in patterns for file in each.glob(name))

    def _types(self) -> _tables.Origins:
        """The origins, and for other columns the types that its Parquet files have."""
        first = next(Path(self._rows(None).path).rglob("*.parquet"), None)
        schema = arrow().parquet.read_schema(first) if first and has_arrow() else ()
        stored = {each.name: _tables.Origin(each.type, each.type) for each in schema}
        return {**stored, **self._rows(None).origins}

    def _table(self, side: Side | None) -> tuple[Any, _tables.Origins, Any]:
        """The rows, the origins that hold for them, and their pandas index if they have one."""
        pa = arrow()
        rows = self._rows(side)
        blocks = [file.read_bytes() for file in self._files(side)]
        self._check_own()
        if not blocks:
            return pa.table({}), {}, None
        table, form = _formats.whole_table(blocks)
        origins = dict(rows.origins)
        if rows.scores:
            origins["score"] = _tables.Origin(pa.float64(), pa.float64())
        if rows.keys is None:
            if form in ("csv", "jsonl"):
                table = _restoring.typed(table, origins, rows.texts, guess=form == "csv")
            return *_restoring.restore(table, origins), None
        numbers = table[ROW_NUMBER].cast(pa.int64())
        columns = {name: rows.keys[name].take(numbers) for name in rows.keys.column_names}
        index = None if rows.index is None else rows.index.take(numbers.to_numpy())
        return pa.table({**columns, "score": table["score"].cast(pa.float64())}), origins, index

    def to_arrow(self, side: Side | None = None) -> Any:
        """All rows in their order, as a `pyarrow.Table`."""
        return self._table(side)[0]

    def to_pandas(self, side: Side | None = None) -> Any:
        """As a `pandas.DataFrame`. Integers and booleans that have gained nulls are nullable.

        The scores of a DataFrame have its index.
        """
        table, origins, index = self._table(side)
        frame = _restoring.to_pandas(table, origins)
        if index is None:
            return frame
        return frame.set_axis(index).drop(columns=[n for n in index.names if n in frame.columns])

    def to_polars(self, side: Side | None = None) -> Any:
        """As a `polars.DataFrame`."""
        return _restoring.to_polars(*self._table(side)[:2])

    def as_tf_dataset(
        self,
        label: str | None = None,
        columns: Columns | None = None,
        batch_size: int | None = None,
        *,
        label_type: ColumnType = float,
        side: Side | None = None,
    ) -> Any:
        """As `Feed.as_tf_dataset`, with no master. Each iteration gives all rows in order."""
        from ._tensorflow import dataset

        batching = Batching.of(label, label_type, columns, batch_size)
        return dataset(functools.partial(FilePass, self._files(side), self._check_own), batching)

    def as_torch_dataset(
        self,
        label: str | None = None,
        columns: Columns | None = None,
        batch_size: int | None = None,
        *,
        label_type: ColumnType = float,
        side: Side | None = None,
    ) -> Any:
        """As `Feed.as_torch_dataset`, with no master. A DataLoader's workers share the blocks."""
        from ._torch import PassDataset

        batching = Batching.of(label, label_type, columns, batch_size)
        return PassDataset(
            functools.partial(FilePass, self._files(side), self._check_own), batching
        )


class JobResult(Result, dict[str, Any]):
    """A result on a cluster. It is also the dict of its job, with `id`, `state` and `result`."""

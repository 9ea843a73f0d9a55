"""A block as a trainer gets it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from . import _formats
from ._http import Json
from ._row_order import row_order


@dataclass(frozen=True)
class File:
    """One side's checked bytes. `local` says that they were read at `path` on this machine."""

    side: str
    path: str
    local: bool
    data: bytes = field(repr=False)


class Block:
    """One block in one epoch. Its bytes are in memory, and have been checked."""

    def __init__(self, leased: Json, files: Sequence[File]) -> None:
        self.id: str = leased["id"]
        self.epoch: int = leased["epoch"]
        self.rows: int = leased["rows"]
        self.position: int = leased["position"]
        self.files = files
        self._shuffle: int | None = leased.get("shuffle")
        self._furthest = 0

    @property
    def half_read(self) -> bool:
        """Whether `records()` has given some of the rows, but not all."""
        return 0 < self._furthest < self.rows

    def row_order(self) -> Any:
        """The numbers in the file of the rows that `records()` gives; None for the file's order."""
        return None if self._shuffle is None else row_order(self._shuffle, self.rows)

    def records(self, side: str | None = None) -> Iterator[Any]:
        """Bytes for each Example of a TFRecord block, or a dict for each row of any other.

        Of a block with two sides this gives the leader's, unless `side` is "follower".
        """
        for file in self.files:
            if side in (None, file.side):
                return self._counted(file)
        sides = " and ".join(file.side for file in self.files)
        raise ValueError(f"The block {self.id} has no side {side!r}, only {sides}.")

    def _counted(self, file: File) -> Iterator[_formats.Record]:
        records = _formats.records(file.data, file.path, self.row_order())
        for count, record in enumerate(records, 1):
            if count > self._furthest:
                self._furthest = count
            yield record

    def __repr__(self) -> str:
        return f"Block(id={self.id!r}, epoch={self.epoch}, rows={self.rows})"

"""One pass over blocks, from a feed or from files, as records or as typed batches."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Protocol

from . import _formats
from ._columns import Batching
from .block import Block, File


class Pass(Protocol):
    def pieces(self, ahead: bool = False) -> Iterator[tuple[Block, int | None] | None]:
        """Blocks, each with how many of its first rows to use, or None for all."""

    def finish(self) -> None: ...

    def close(self) -> None: ...


# Takes the number of this loader, the number of loaders, and what they share in one iteration.
Opener = Callable[[int, int, str], Pass]


class FilePass:
    def __init__(
        self, files: Sequence[Path], check: Callable[[], None], loader: int, loaders: int, key: str
    ) -> None:
        """`check` raises once the files are another job's. It keeps their owner alive."""
        self._files = files[loader::loaders]
        self._check = check

    def pieces(self, ahead: bool = False) -> Iterator[tuple[Block, None]]:
        for path in self._files:
            facts = {"id": path.stem, "epoch": 0, "rows": 0, "position": 0}
            self._check()
            data = path.read_bytes()
            self._check()
            yield Block(facts, [File("", str(path), True, data)]), None

    def finish(self) -> None:
        """Nobody waits for an acknowledgement."""

    def close(self) -> None:
        """Nothing is held."""


def records(source: Pass) -> Iterator[_formats.Record]:
    try:
        for block, rows in filter(None, source.pieces()):
            yield from islice(block.records(), rows)
        source.finish()
    finally:
        source.close()


def batches(
    source: Pass, batching: Batching, parse: Callable[[Block], list[Any]], ahead: bool = False
) -> Iterator[list[Any]]:
    """For each piece, its full batches: one array for each column, by batch and then by row.

    Rows that fill no batch go to the next piece, and at the end into one short batch. While the
    source waits, and once more before it is finished, there comes an element with no batch.
    """
    import numpy

    def cut(columns: list[Any], count: int, size: int) -> list[Any]:
        return [each[: count * size].reshape(count, size, *each.shape[1:]) for each in columns]

    try:
        nothing = rest = batching.arrays([])
        for piece in source.pieces(ahead):
            if piece is not None:
                block, rows = piece
                columns, order = parse(block), block.row_order()
                if order is not None:
                    _formats.check_rows(len(columns[0]), order)
                    columns = [each[order] for each in columns]
                rest = [
                    numpy.concatenate([old, new[:rows]]) if len(old) else new[:rows]
                    for old, new in zip(rest, columns, strict=True)
                ]
            count = len(rest[0]) // batching.size
            yield cut(rest, count, batching.size)
            rest = [each[count * batching.size :] for each in rest]
        if len(rest[0]):
            yield cut(rest, 1, len(rest[0]))
        yield cut(nothing, 0, batching.size)
        source.finish()
    finally:
        source.close()

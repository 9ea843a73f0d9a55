"""Turns records of any format into typed columns."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from . import _formats
from ._example import features
from ._formats import Record, TypedRow
from .block import Block
from .errors import TenonError

# A type, or a type and a width for a column that holds lists.
ColumnType = type | tuple[type, int]
Columns = Sequence[str] | Mapping[str, ColumnType]


@dataclass(frozen=True)
class Column:
    name: str
    type: type
    width: int | None

    @staticmethod
    def of(name: str, declared: ColumnType) -> "Column":
        kind, width = declared if isinstance(declared, tuple) else (declared, None)
        if kind not in (float, int, str, bytes) or (width is not None and width < 1):
            raise ValueError(
                f"The column {name} needs float, int, str or bytes, or one of them and a width."
            )
        return Column(name, kind, width)

    @property
    def shape(self) -> list[int]:
        """Of one row's value."""
        return [self.width] if self.width else []

    def read(self, row: Mapping[str, Any]) -> Any:
        stored = self._find(row)
        try:
            if isinstance(row, TypedRow) and not isinstance(stored, list):
                return self._typed([] if stored is None else [stored])
            return self._typed(stored)
        except (ValueError, TypeError, OverflowError) as error:
            raise ValueError(
                f"the column {self.name} holds {stored!r:.80},"
                f" which is not {self.width or 'one'} {self.type.__name__}"
            ) from error

    def _find(self, row: Mapping[str, Any]) -> Any:
        """The column of this name or, for `a.b`, that field of a struct."""
        if self.name in row:
            return row[self.name]
        found: Any = row
        for part in self.name.split("."):
            if found is None:
                return None
            if not isinstance(found, Mapping) or part not in found:
                raise ValueError(f"there is no column {self.name}")
            found = found[part]
        return found

    def _typed(self, stored: Any) -> Any:
        if isinstance(stored, str):
            # A list stands in CSV as JSON, unless it has one value.
            is_list = self.width is not None and stored.startswith("[")
            stored = json.loads(stored) if is_list else [stored] if stored else []
        if not stored and self.type is not int:
            stored = [math.nan if self.type is float else ""] * (self.width or 1)
        if len(stored) != (self.width or 1):
            raise ValueError(stored)
        values = [self._cast(value) for value in stored]
        return values if self.width else values[0]

    def _cast(self, value: Any) -> Any:
        if self.type is float:
            return float(value)
        if self.type is int:
            if isinstance(value, float | Decimal) and value != int(value):
                raise ValueError(value)
            return int(value)
        data = value if isinstance(value, bytes) else str(value).encode()
        return data if self.type is bytes else data.decode()


class Batching:
    """Which columns a trainer wants, and how many rows at a time. The label is the last column."""

    def __init__(self, label: str, label_type: ColumnType, columns: Columns, size: int) -> None:
        if isinstance(columns, str) or not columns:
            raise ValueError("columns is a list of names, or a dict from names to types.")
        if size < 1:
            raise ValueError("A batch has at least one row.")
        types = columns if isinstance(columns, Mapping) else dict.fromkeys(columns, float)
        self.columns = [Column.of(*each) for each in (*types.items(), (label, label_type))]
        self.size = size
        self._names = {column.name for column in self.columns}

    @staticmethod
    def of(
        label: str | None, label_type: ColumnType, columns: Columns | None, size: int | None
    ) -> "Batching | None":
        if label is not None and columns is not None and size is not None:
            return Batching(label, label_type, columns, size)
        if (label, columns, size) != (None, None, None):
            raise ValueError("Give label, columns and batch_size together, or none for records.")
        return None

    def row_by_row(self, block: Block) -> list[Any]:
        """In the file's order."""
        file = block.files[0]
        records = enumerate(_formats.records(file.data, file.path, None, sorted(self._names)), 1)
        return self.arrays([self.row(record, block.id, number) for number, record in records])

    def arrays(self, rows: Sequence[Sequence[Any]]) -> list[Any]:
        """One array of numpy's for each column."""
        import numpy

        kinds = {float: numpy.float32, int: numpy.int64, str: object, bytes: object}
        return [
            numpy.array([row[at] for row in rows], kinds[column.type]).reshape(-1, *column.shape)
            for at, column in enumerate(self.columns)
        ]

    def row(self, record: Record, block: str, number: int) -> list[Any]:
        try:
            row = features(record, self._names) if isinstance(record, bytes) else record
            return [column.read(row) for column in self.columns]
        except ValueError as error:
            raise TenonError(f"In row {number} of block {block}, {error}.", "BAD_INPUT") from error

    def pair(self, values: Sequence[Any]) -> tuple[dict[str, Any], Any]:
        """One value for each column, as `(features, label)`."""
        names = (column.name for column in self.columns[:-1])
        return dict(zip(names, values[:-1], strict=True)), values[-1]

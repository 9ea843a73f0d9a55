"""Keeps far times, such as infinity and the year 9999, from becoming other times on their way."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ._pyarrow import arrow
from .errors import TenonError

# Nanoseconds in 64 bits reach from 1677 to 2262.
_LAST_MICRO = (2**63 - 1) // 1000


def _leaves(values: Any) -> Iterator[Any]:
    """The arrays of plain values in a column, at any depth."""
    pa = arrow()
    if isinstance(values, pa.ChunkedArray):
        inner = values.chunks
    elif pa.types.is_struct(values.type):
        inner = values.flatten()
    elif pa.types.is_nested(values.type):
        inner = [values.values]
    else:
        yield values
        return
    for each in inner:
        yield from _leaves(each)


def _reach(times: Any) -> int:
    """How far from 1970 the furthest of these timestamps or dates is, in their own unit."""
    counts = times.view(f"int{times.type.bit_width}")
    ends = arrow().compute.min_max(counts).as_py()
    return max(abs(int(end or 0)) for end in ends.values())


def read_parquet(data: bytes, columns: Sequence[str] | None) -> Any:
    """pyarrow reads INT96 as nanoseconds, and lets a time beyond their range wrap around."""
    pa = arrow()
    file = pa.parquet.ParquetFile(pa.BufferReader(data))
    table = file.read(columns)
    if all(column.physical_type != "INT96" for column in file.schema):
        return table
    coarse = pa.parquet.ParquetFile(pa.BufferReader(data), coerce_int96_timestamp_unit="us")
    micros = coarse.read(columns)
    for at, field in enumerate(micros.schema):
        pairs = [
            (fine, rough)
            for fine, rough in zip(_leaves(table[at]), _leaves(micros[at]), strict=True)
            if fine.type != rough.type
        ]
        if all(_reach(rough) <= _LAST_MICRO for _, rough in pairs):
            continue
        for fine, rough in pairs:
            # This product wraps around just as the nanoseconds did.
            if not pa.compute.multiply(rough.view("int64"), 1000).equals(fine.view("int64")):
                raise _no_common_unit(field.name)
        table = table.set_column(at, field, micros[at])
    return table


def _no_common_unit(name: str) -> TenonError:
    return TenonError(
        f"The column '{name}' has times with nanoseconds and times outside the years 1677 to 2262,"
        " and no Arrow type holds both; leave it out, or make it text with types.",
        "BAD_INPUT",
    )


def concatenated(tables: Sequence[Any]) -> Any:
    """Where one block has needed microseconds for a column, all the others take them too."""
    pa = arrow()

    def nanos(column: Any) -> int:
        return str(column.type).count("timestamp[ns")

    tables = list(tables)
    for name in dict.fromkeys(name for table in tables for name in table.column_names):
        held = {at: table[name] for at, table in enumerate(tables) if name in table.column_names}
        coarse = min(held.values(), key=nanos)
        for at, column in held.items():
            if nanos(column) > nanos(coarse):
                try:
                    cast = column.cast(coarse.type)
                except pa.ArrowInvalid as error:
                    raise _no_common_unit(name) from error
                tables[at] = tables[at].set_column(tables[at].column_names.index(name), name, cast)
    return pa.concat_tables(tables, promote_options="permissive")


def converted(name: str, column: Any, convert: Callable[[Any], Any]) -> Any:
    """Hands a column to a library that has no infinite time, and may have no far one."""
    pa = arrow()
    times = [
        leaf
        for leaf in _leaves(column)
        if pa.types.is_timestamp(leaf.type) or pa.types.is_date(leaf.type)
    ]
    refusal = TenonError(
        f"The column '{name}' has an infinite time, or one that is too far for Python; leave it"
        " out, make it text with types, or take the table with to_arrow().",
        "BAD_INPUT",
    )
    for leaf in times:
        # An infinity is the last value of its type. In nanoseconds that is pandas' own last time.
        spare = 0 if getattr(leaf.type, "unit", "") == "ns" else 1
        if _reach(leaf) >= 2 ** (leaf.type.bit_width - 1) - spare:
            raise refusal
    try:
        return convert(column)
    except (OverflowError, ValueError) as error:
        if not times:
            raise
        raise refusal from error

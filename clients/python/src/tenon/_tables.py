"""Takes pandas, Polars and Arrow tables to Parquet, and brings their types back."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ._formats import arrow


@dataclass(frozen=True)
class Origin:
    """A column as it was given. Parquet keeps most of a type, but not all of it."""

    stored: Any
    arrow: Any
    # The values of a category, in their order.
    categories: Any
    library: str
    dtype: Any


Origins = Mapping[str, Origin]


def _library(table: object) -> str:
    """By its classes' modules, so that no library is imported for the question."""
    modules = (kind.__module__.partition(".")[0] for kind in type(table).__mro__)
    return next((name for name in modules if name in ("pandas", "polars")), "")


def to_arrow(table: Any) -> tuple[Any, dict[str, Any]]:
    """The table, and its own library's type of each column."""
    pa = arrow()
    if _library(table) == "pandas" and hasattr(table, "columns"):
        # An index with a name is data, as after set_index.
        named = [name for name in table.index.names if name and name not in table.columns]
        frame = (table.reset_index(named) if named else table).rename(columns=str)
        converted = pa.Table.from_pandas(frame, preserve_index=False)
        return converted.replace_schema_metadata(), dict(frame.dtypes)
    if _library(table) == "polars" and hasattr(table, "lazy"):
        frame = table.lazy().collect()
        return frame.to_arrow(), dict(frame.schema)
    if isinstance(table, pa.Table | pa.RecordBatch) or hasattr(table, "__arrow_c_stream__"):
        return pa.table(table), {}
    raise TypeError(
        f"An input is a path, a result, or a pandas, Polars or Arrow table, not {type(table)}."
    )


def write(given: Any, file: Path) -> Origins:
    pa = arrow()
    table, dtypes = to_arrow(given)
    table = table.unify_dictionaries()
    plain = [
        column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column
        for column in table.columns
    ]
    pa.parquet.write_table(pa.table(plain, names=table.column_names), file)
    return origins(given, table, dtypes, pa.parquet.read_schema(file))


def origins(given: Any, table: Any, dtypes: Mapping[str, Any], stored: Any) -> Origins:
    """`stored` is the schema that the table comes back with."""
    pa = arrow()
    return {
        name: Origin(
            stored.field(at).type,
            column.type,
            column.chunk(0).dictionary
            if pa.types.is_dictionary(column.type) and column.num_chunks
            else None,
            _library(given),
            dtypes.get(name),
        )
        for at, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True))
    }


def of_join(leader: Origins, follower: Origins, side: str) -> Origins:
    if side != "merged":
        return leader if side == "leader" else follower
    return {**{f"follower_{name}": each for name, each in follower.items()}, **follower, **leader}


def restore(table: Any, origins: Origins) -> tuple[Any, Origins]:
    """Also gives the origins that held. A column that an option has changed stays as it is."""
    pa = arrow()
    held = {}
    for at, field in enumerate(table.schema):
        origin = origins.get(field.name)
        if origin is None or field.type != origin.stored:
            continue
        column = table.column(at)
        if origin.categories is None:
            column = column.cast(origin.arrow)
        else:
            places = pa.compute.index_in(column, origin.categories).combine_chunks()
            if places.null_count > column.null_count:
                continue
            column = pa.DictionaryArray.from_arrays(
                places.cast(origin.arrow.index_type),
                origin.categories,
                ordered=origin.arrow.ordered,
            )
        table = table.set_column(at, field.name, column)
        held[field.name] = origin
    return table, held


def to_pandas(table: Any, origins: Origins) -> Any:
    import pandas

    pa = arrow()

    def series(name: str, column: Any) -> Any:
        origin = origins.get(name)
        dtype = origin.dtype if origin and origin.library == "pandas" else None
        if dtype is not None and hasattr(dtype, "__from_arrow__"):
            return pandas.Series(dtype.__from_arrow__(column))
        if dtype is not None and dtype.name == "object":
            return pandas.Series(column.to_pylist(), dtype=object)
        if column.null_count and (pa.types.is_integer(column.type) or column.type == pa.bool_()):
            # As floats, large integers would be rounded.
            nullable = pandas.array(column.slice(0, 0).to_numpy()).dtype
            return pandas.Series(nullable.__from_arrow__(column))
        return column.to_pandas()

    return pandas.DataFrame({name: series(name, table[name]) for name in table.column_names})


def to_polars(table: Any, origins: Origins) -> Any:
    import polars

    own = {
        name: each.dtype
        for name, each in origins.items()
        if each.library == "polars" and name in table.column_names
    }
    return polars.from_arrow(table).cast(own)


def typed(texts: Any, kept: Iterable[str]) -> Any:
    """A table of CSV's cells, with numbers where all of a column are, and none would change."""
    pa = arrow()
    for at, name in enumerate(texts.column_names):
        column = texts.column(at)
        if name in kept or column.null_count == len(column):
            continue
        for kind, form in [
            (pa.int64(), r"^(0|-?[1-9]\d{0,17})$"),
            (pa.float64(), r"^-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d{1,2})?$"),
        ]:
            if pa.compute.all(pa.compute.match_substring_regex(column, form)).as_py():
                texts = texts.set_column(at, name, column.cast(kind))
                break
    return texts

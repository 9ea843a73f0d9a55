"""Takes pandas, Polars and Arrow tables to Parquet, and notes the types that they had."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ._pyarrow import arrow


@dataclass(frozen=True)
class Origin:
    """A column as it was given. Parquet keeps most of a type, but not all of it."""

    stored: Any
    arrow: Any
    # The values of a category, in their order.
    categories: Any = None
    library: str = ""
    dtype: Any = None
    # What a build's report calls it.
    lineage: str = ""


Origins = Mapping[str, Origin]


def library(table: object) -> str:
    """By its classes' modules, so that no library is imported for the question."""
    modules = (kind.__module__.partition(".")[0] for kind in type(table).__mro__)
    return next((name for name in modules if name in ("pandas", "polars")), "")


def to_arrow(table: Any) -> tuple[Any, dict[str, Any]]:
    """The table, and its own library's type of each column."""
    pa = arrow()
    own = library(table)
    if own == "pandas" and hasattr(table, "columns"):
        converted = {name: _converted(name, series) for name, series in _columns(table).items()}
        arrays = {name: array for name, (array, _) in converted.items()}
        return pa.table(arrays), {name: dtype for name, (_, dtype) in converted.items()}
    if own == "polars" and hasattr(table, "lazy"):
        frame = table.lazy().collect()
        arrays = {name: _array(name, frame[name], lambda c: c.to_arrow()) for name in frame.columns}
        return pa.table(arrays), dict(frame.schema)
    if not own and (isinstance(table, pa.RecordBatch) or hasattr(table, "__arrow_c_stream__")):
        return pa.table(table), {}
    raise TypeError(
        f"An input is a path, a result, or a pandas, Polars or Arrow table, not {type(table)}."
    )


def _columns(frame: Any) -> dict[str, Any]:
    """An index with a name is data, as after set_index."""
    levels = [
        (name, frame.index.get_level_values(at).to_series(index=frame.index))
        for at, name in enumerate(frame.index.names)
        if name is not None
    ]
    columns: dict[str, Any] = {}
    for name, series in [*levels, *frame.items()]:
        if not columns.setdefault(str(name), series).equals(series):
            raise ValueError(f"Two columns, or a column and the index, are named '{name}'.")
    return columns


def _converted(name: str, series: Any) -> tuple[Any, Any]:
    """As Arrow, and the dtype to give back, which is None where Arrow's own choice is right."""
    pa = arrow()
    dtype = series.dtype
    if dtype.name == "category" and dtype.categories.dtype.name.startswith(("interval", "period")):
        # Such as the bins of pandas.cut, which Parquet can hold only by their names.
        series = series.cat.rename_categories(str)
    array = _array(name, series, pa.Array.from_pandas)
    if dtype.name != "object":
        return array, dtype
    values = series.dropna().tolist()
    if pa.types.is_temporal(array.type) and array.drop_null().to_pylist() != values:
        raise TypeError(
            f"The objects in '{name}' would change as {array.type}; use pandas.to_datetime on it."
        )
    return array, None if values and type(values[0]).__name__ == "ndarray" else dtype


def _array(name: str, values: Any, convert: Any) -> Any:
    try:
        return convert(values)
    except (arrow().ArrowException, OverflowError) as error:
        raise TypeError(
            f"The column '{name}' has no type that Parquet holds ({error}); make it text."
        ) from error


def write(given: Any, file: Path) -> Origins:
    pa = arrow()
    table, dtypes = to_arrow(given)
    table = table.unify_dictionaries()
    plain = [
        column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column
        for column in table.columns
    ]
    pa.parquet.write_table(pa.table(plain, names=table.column_names), file)
    return origins(given, table, dtypes, pa.parquet.read_schema(file), str(file))


def origins(given: Any, table: Any, dtypes: Mapping[str, Any], stored: Any, path: str) -> Origins:
    """`stored` is the schema that the table comes back with."""
    pa = arrow()
    return {
        name: Origin(
            stored.field(at).type,
            column.type,
            column.chunk(0).dictionary
            if pa.types.is_dictionary(column.type) and column.num_chunks
            else None,
            library(given),
            dtypes.get(name),
            f"{path}: {name}",
        )
        for at, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True))
    }

"""Gives the columns of a job's output the types that they had in its input."""

import functools
from collections.abc import Collection
from typing import Any

from ._pyarrow import arrow
from ._tables import Origins
from ._times import converted

# Only what no cast would change.
_NUMBERS = {
    "int64": r"^(0|-?[1-9]\d{0,17})$",
    "float64": r"^-?((0|[1-9]\d{0,14})(\.\d+)?|\d(\.\d+[eE][-+]?|[eE][-+])\d{1,2})$",
}


def typed(texts: Any, origins: Origins, kept: Collection[str], guess: bool) -> Any:
    """A table of text files. With `guess`, a column with no origin is numbers if its cells are."""
    pa = arrow()
    for at, name in enumerate(texts.column_names):
        column = texts.column(at)
        if name in origins:
            try:
                column = column.cast(origins[name].stored)
            except pa.ArrowException:
                # Such as a list, which CSV has as JSON.
                continue
        elif guess and name not in kept and column.null_count < len(column):
            for kind, form in _NUMBERS.items():
                if pa.compute.all(pa.compute.match_substring_regex(column, form)).as_py():
                    column = column.cast(kind)
                    break
        texts = texts.set_column(at, name, column)
    return texts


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

    dtypes = {name: each.dtype for name, each in origins.items() if each.library == "pandas"}
    return pandas.DataFrame(
        {
            name: converted(name, table[name], functools.partial(_series, dtype=dtypes.get(name)))
            for name in table.column_names
        }
    )


def _series(column: Any, dtype: Any) -> Any:
    import pandas

    pa = arrow()
    if isinstance(dtype, pandas.CategoricalDtype) and pa.types.is_dictionary(column.type):
        codes = column.combine_chunks().indices.fill_null(-1).to_numpy()
        return pandas.Series(pandas.Categorical.from_codes(codes, dtype=dtype))
    if isinstance(dtype, pandas.IntervalDtype) and column.null_count:
        # Intervals of integers have no blank, so they become floats, as in pandas' own merge.
        places = column.is_valid().to_numpy().nonzero()[0]
        whole = pandas.Series(dtype.__from_arrow__(column.drop_null()), places)
        return whole.reindex(range(len(column)))
    if hasattr(dtype, "__from_arrow__"):
        return pandas.Series(dtype.__from_arrow__(column))
    if dtype is not None and dtype.name == "object":
        return pandas.Series(column.to_pylist(), dtype=object)
    if column.null_count and (pa.types.is_integer(column.type) or column.type == pa.bool_()):
        # As floats, large integers would be rounded.
        nullable = pandas.array(column.slice(0, 0).to_numpy()).dtype
        return pandas.Series(nullable.__from_arrow__(column))
    return column.to_pandas(integer_object_nulls=True)


def to_polars(table: Any, origins: Origins) -> Any:
    import polars

    own = {
        name: each.dtype
        for name, each in origins.items()
        if each.library == "polars" and name in table.column_names
    }
    columns = {name: converted(name, table[name], polars.Series) for name in table.column_names}
    return polars.DataFrame(columns).cast(own)

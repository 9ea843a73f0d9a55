"""A block's typed columns through Arrow, where its values need no more than a cast."""

from typing import Any

from . import _formats
from ._columns import Batching, Column
from ._pyarrow import arrow, has_arrow
from .block import Block


def parse(batching: Batching, block: Block) -> list[Any]:
    """Anything unusual goes row by row, which converts more and names a bad row."""
    file = block.files[0]
    if has_arrow() and _formats.tfrecord_compression(file.data) is None:
        pa = arrow()
        try:
            names = list(dict.fromkeys(column.name for column in batching.columns))
            table, form = _formats.table(file.data, names)
            while any(pa.types.is_struct(field.type) for field in table.schema):
                table = table.flatten()
            return [_array(table[each.name], each, form) for each in batching.columns]
        except (pa.ArrowException, KeyError, ValueError):
            pass
    return batching.row_by_row(block)


def _array(values: Any, column: Column, form: _formats.Kind) -> Any:
    pa = arrow()
    if pa.types.is_dictionary(values.type):
        values = values.cast(values.type.value_type)
    if column.width:
        lengths = pa.compute.list_value_length(values)
        if values.null_count or not pa.compute.all(pa.compute.equal(lengths, column.width)).as_py():
            raise ValueError("The lists differ in length.")
        values = pa.compute.list_flatten(values)
    kind = values.type
    if column.type in (str, bytes) and kind in (pa.string(), pa.large_string(), pa.binary()):
        values = values.cast(pa.large_string() if column.type is str else pa.large_binary())
        values = values.fill_null("" if column.type is str else b"")
    elif column.type in (str, bytes) or not (
        form == "csv"
        or pa.types.is_integer(kind)
        or pa.types.is_floating(kind)
        or kind == pa.bool_()
    ):
        raise ValueError("It has another type.")
    elif column.type is float:
        values = values.cast(pa.float32(), safe=False)
    elif form == "jsonl" and pa.types.is_floating(kind):
        raise ValueError("A large integer may have been rounded.")
    elif values.null_count:
        raise ValueError("An integer is null.")
    else:
        values = values.cast(pa.int64())
    return values.to_numpy().reshape(-1, *column.shape)

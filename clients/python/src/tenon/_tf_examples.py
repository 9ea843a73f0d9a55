"""A TFRecord block's typed columns through `tf.io.parse_example`."""

from typing import Any

import numpy
import tensorflow as tf

from . import _formats
from ._columns import Batching, Column
from ._example import features
from .block import Block

_STORED = {float: tf.float32, int: tf.int64, bytes: tf.string}
_WANTED = {**_STORED, str: tf.string}


def parse(batching: Batching, block: Block) -> list[Any]:
    """Anything unusual goes row by row, which converts more and names a bad row."""
    serialized = _formats.examples(block.files[0].data)
    try:
        names = {column.name for column in batching.columns}
        first = features(serialized[0], names)
        # TensorFlow must be told how each is stored, which for a float is often as an integer.
        kinds = {
            column.name: _STORED[type(first[column.name][0])]
            if first[column.name]
            else _WANTED[column.type]
            for column in batching.columns
        }
        ragged = {name: tf.io.RaggedFeature(kind) for name, kind in kinds.items()}
        parsed = tf.io.parse_example(numpy.array(serialized, object), ragged)
        return [_array(parsed[column.name], column) for column in batching.columns]
    except (tf.errors.InvalidArgumentError, LookupError, ValueError):
        return batching.row_by_row(block)


def _array(ragged: Any, column: Column) -> Any:
    lengths = numpy.diff(ragged.row_splits.numpy())
    values = ragged.values.numpy()
    filled = lengths == (column.width or 1)
    if column.type is float and ragged.dtype != tf.string:
        values = values.astype(numpy.float32, copy=False)
    elif ragged.dtype != _WANTED[column.type]:
        raise ValueError("It has another type.")
    values = values.reshape(-1, *column.shape)
    if filled.all():
        return values
    if column.type is int or lengths[~filled].any():
        raise ValueError("A row has another number of values.")
    blank = numpy.nan if column.type is float else b""
    whole = numpy.full([len(lengths), *column.shape], blank, values.dtype)
    whole[filled] = values
    return whole

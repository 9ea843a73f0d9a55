"""A feed as a `tf.data.Dataset`."""

import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy
import tensorflow as tf

from ._columns import Batching
from ._epoch import Epoch, Plan
from ._formats import as_bytes, tfrecord_compression
from .block import Block

_ARRAYS = {float: numpy.float32, int: numpy.int64, str: object, bytes: object}
_TENSORS = {float: tf.float32, int: tf.int64, str: tf.string, bytes: tf.string}
_BUFFER_BYTES = 256 << 10


def dataset(plan: Plan) -> Any:
    return _records(plan) if plan.batching is None else _batches(plan, plan.batching)


def _batches(plan: Plan, batching: Batching) -> Any:
    def generate() -> Iterator[Any]:
        for batch in Epoch(plan).batches(batching):
            columns = zip(batching.columns, batch, strict=True)
            yield batching.pair([numpy.array(rows, _ARRAYS[each.type]) for each, rows in columns])

    specs = [
        tf.TensorSpec([None, each.width] if each.width else [None], _TENSORS[each.type])
        for each in batching.columns
    ]
    batches = tf.data.Dataset.from_generator(generate, output_signature=batching.pair(specs))
    # Keras stops after as many batches as it saw before; reading one ahead still finds the end.
    return batches.prefetch(1)


def _records(plan: Plan) -> Any:
    """Python only names files. TensorFlow reads them, and asks for one when the last is through."""

    def generate() -> Iterator[tuple[str, str]]:
        epoch = Epoch(plan)
        try:
            with tempfile.TemporaryDirectory(prefix="tenon-") as scratch:
                for block, rows in epoch.pieces():
                    yield _file(block, rows, Path(scratch, "block"))
            epoch.finish()
        finally:
            epoch.close()

    text = tf.TensorSpec([], tf.string)

    def read(path: Any, compression: Any) -> Any:
        # tf.data.TFRecordDataset would add a second flat_map, which every record pays for.
        file = tf.raw_ops.TFRecordDataset(
            filenames=path, compression_type=compression, buffer_size=_BUFFER_BYTES
        )
        return tf.data.experimental.from_variant(file, text)

    files = tf.data.Dataset.from_generator(generate, output_signature=(text, text))
    return files.flat_map(tf.autograph.experimental.do_not_convert(read))


def _file(block: Block, rows: int, copy: Path) -> tuple[str, str]:
    """A TFRecord file of just these rows, and its compression."""
    file = block.files[0]
    compression = tfrecord_compression(file.data)
    if compression is None or rows < block.rows:
        with tf.io.TFRecordWriter(str(copy)) as writer:
            for record in islice(block.records(), rows):
                writer.write(as_bytes(record))
        return str(copy), ""
    if file.local:
        return file.path, compression
    copy.write_bytes(file.data)
    return str(copy), compression

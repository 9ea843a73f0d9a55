"""A feed or a result as a `tf.data.Dataset`."""

import atexit
import os
import tempfile
import time
import weakref
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import tensorflow as tf

from . import _arrow, _tf_examples
from ._batches import Opener, batches
from ._columns import Batching
from ._epoch import close_all
from ._formats import as_bytes, frames, tfrecord_compression
from .block import Block

_TENSORS = {float: tf.float32, int: tf.int64, str: tf.string, bytes: tf.string}
_BUFFER_BYTES = 256 << 10
_NOTHING = (os.devnull, "")
_SETTLING_SECONDS = 5.0
_RETURNING_SECONDS = 0.2

_generators: "weakref.WeakSet[Any]" = weakref.WeakSet()


def dataset(opener: Opener, batching: Batching | None) -> Any:
    # Anew, so that it runs before the finalizers that stop the threads which fetch.
    atexit.unregister(_settle)
    atexit.register(_settle)
    return _records(opener) if batching is None else _batches(opener, batching)


def _from_generator(generate: Callable[[], Iterator[Any]], signature: Any) -> Any:
    """Reads one element ahead, on a thread of TensorFlow's."""

    def tracked() -> Iterator[Any]:
        _generators.add(generator := generate())
        return generator

    return tf.data.Dataset.from_generator(tracked, output_signature=signature).prefetch(1)


def _settle() -> None:
    """TensorFlow would wait for ever for a thread that is in Python when that shuts down."""
    if close_all() or any(each.gi_running for each in list(_generators)):
        deadline = time.monotonic() + _SETTLING_SECONDS
        while any(each.gi_running for each in list(_generators)) and time.monotonic() < deadline:
            time.sleep(0.01)
        time.sleep(_RETURNING_SECONDS)


def _batches(opener: Opener, batching: Batching) -> Any:
    """Python hands over a block's batches at once, and TensorFlow takes them apart."""

    def parse(block: Block) -> list[Any]:
        if tfrecord_compression(block.files[0].data) is None:
            return _arrow.parse(batching, block)
        return _tf_examples.parse(batching, block)

    def generate() -> Iterator[Any]:
        for columns in batches(opener(0, 1, ""), batching, parse, ahead=True):
            yield batching.pair(columns)

    specs = [
        tf.TensorSpec([None, None, *each.shape], _TENSORS[each.type]) for each in batching.columns
    ]
    # Keras stops after as many batches as it saw before; reading one ahead still finds the end.
    return _from_generator(generate, batching.pair(specs)).unbatch().prefetch(1)


def _records(opener: Opener) -> Any:
    """Python only names files. TensorFlow reads them, and asks for the next as it opens one."""

    def generate() -> Iterator[tuple[str, str]]:
        epoch = opener(0, 1, "")
        try:
            with tempfile.TemporaryDirectory(prefix="tenon-") as scratch:
                # One copy is being read while the next is written.
                copies = cycle([Path(scratch, "even"), Path(scratch, "odd")])
                for piece in epoch.pieces(ahead=True):
                    yield _NOTHING if piece is None else _file(*piece, next(copies))
                # TensorFlow opens this one when the last block is through.
                yield _NOTHING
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

    files = _from_generator(generate, (text, text))
    return files.flat_map(tf.autograph.experimental.do_not_convert(read))


def _file(block: Block, rows: int | None, copy: Path) -> tuple[str, str]:
    """A TFRecord file of just these rows, and its compression."""
    file = block.files[0]
    compression = tfrecord_compression(file.data)
    if compression is None:
        with tf.io.TFRecordWriter(str(copy)) as writer:
            for record in islice(block.records(), rows):
                writer.write(as_bytes(record))
        return str(copy), ""
    order = block.row_order()
    if order is not None or (rows is not None and rows < block.rows):
        copy.write_bytes(b"".join(islice(frames(file.data, order), rows)))
        return str(copy), ""
    if file.local:
        return file.path, compression
    copy.write_bytes(file.data)
    return str(copy), compression

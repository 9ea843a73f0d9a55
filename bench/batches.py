"""Run by bench/batches: python batches.py tensorflow|torch FOLDER ROWS ROUNDS."""

import statistics
import sys
import time
from pathlib import Path

import numpy
import pyarrow
import pyarrow.parquet

import tenon

framework, folder, rows, rounds = sys.argv[1], Path(sys.argv[2]), *map(int, sys.argv[3:])
FEATURES = [f"x{number}" for number in range(10)]
random = numpy.random.default_rng(1)
columns = {name: random.random(rows, "float32") for name in [*FEATURES, "y"]}
table = pyarrow.table({"id": numpy.arange(rows), **columns})


def joined(format):
    out = folder / f"{framework}-{format}"
    return tenon.join(table, table.select(["id"]), out, key="id", merge=True, out_format=format)


def from_arrow(result, size, tensor):
    for file in sorted(Path(result.out, "merged").glob("*.parquet")):
        for batch in pyarrow.parquet.ParquetFile(file).iter_batches(size, columns=list(columns)):
            tensors = {name: tensor(batch[name].to_numpy(False, True)) for name in columns}
            yield tensors, tensors.pop("y")


def compare(title, direct, ours):
    """The two take turns, so that both meet the same machine. The first round only warms up."""

    def rows_per_second(batches):
        began = time.perf_counter()
        count = sum(len(label) for _, label in batches())
        if count != rows:
            sys.exit(f"{count} rows were read, not {rows}")
        return rows / (time.perf_counter() - began)

    rates = [(rows_per_second(direct), rows_per_second(ours)) for _ in range(rounds + 1)][1:]
    plain, typed = map(statistics.median, zip(*rates, strict=True))
    share = statistics.median(typed / plain for plain, typed in rates)
    print(f"{title:36}{typed:12,.0f} rows/s against {plain:12,.0f}: {share:.0%}")


def with_tensorflow(size, parquet, tfrecord):
    import tensorflow as tf

    files = sorted(str(file) for file in Path(tfrecord.out).rglob("*.data"))
    stored = {name: tf.io.FixedLenFeature([], tf.float32) for name in columns}

    def parse(serialized):
        features = tf.io.parse_example(serialized, stored)
        label = features.pop("y")
        return features, label

    direct = tf.data.TFRecordDataset(files).batch(size).map(parse).prefetch(1)
    ours = tfrecord.as_tf_dataset("y", FEATURES, size)
    compare(f"TensorFlow, TFRecord, {size:,} rows", lambda: direct, lambda: ours)
    typed = parquet.as_tf_dataset("y", FEATURES, size)
    title = f"TensorFlow, Parquet, {size:,} rows"
    compare(title, lambda: from_arrow(parquet, size, tf.constant), lambda: typed)


def with_torch(size, parquet):
    import torch

    ours = parquet.as_torch_dataset("y", FEATURES, size)
    title = f"PyTorch, Parquet, {size:,} rows"
    compare(title, lambda: from_arrow(parquet, size, torch.from_numpy), lambda: ours)


results = [joined("parquet"), *([joined("tfrecord")] if framework == "tensorflow" else [])]
for size in (128, 4096):
    (with_tensorflow if framework == "tensorflow" else with_torch)(size, *results)

"""Run by bench/feeds: python feeds.py URL DATASET ROUNDS."""

import statistics
import sys
import time
from pathlib import Path

import tensorflow as tf

import tenon

url, folder, rounds = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3])
files = sorted(str(file) for file in folder.rglob("*.data"))
feed = tenon.Client(url).feed("bench", folder, epochs=rounds + 1)
datasets = {"TFRecordDataset": tf.data.TFRecordDataset(files), "feed": feed.as_tf_dataset()}
rows = feed.status()["rows"]


def rows_per_second(dataset):
    """Nothing is parsed or trained, so that the feed's own cost weighs as much as it can."""
    began = time.perf_counter()
    count = sum(len(batch) for batch in dataset.batch(1024))
    seconds = time.perf_counter() - began
    if count != rows:
        sys.exit(f"{count} rows were read, not {rows}")
    return rows / seconds


# The two take turns, so that both meet the same machine. The first round only warms up.
rates = [[rows_per_second(each) for each in datasets.values()] for _ in range(rounds + 1)][1:]
print(f"{rows:,} rows in {len(files)} blocks, median of {rounds} rounds")
for name, each in zip(datasets, zip(*rates, strict=True), strict=True):
    print(f"  {name:16}{statistics.median(each):10,.0f} rows/s")
shares = [fed / plain for plain, fed in rates]
print(
    f"  feed / plain    {statistics.median(shares):10.0%} ({min(shares):.0%} to {max(shares):.0%})"
)

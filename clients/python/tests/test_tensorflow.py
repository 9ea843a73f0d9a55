import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cluster import ENVIRONMENT, LIMIT, until
from logs import BLOCKS, IDS, ROWS, TYPED, TYPED_COLUMNS, acknowledged, leased, typed_rows

tf = pytest.importorskip("tensorflow")


def ids(examples):
    spec = {"id": tf.io.FixedLenFeature([], tf.string)}
    return sorted(id.decode() for id in tf.io.parse_example(list(examples), spec)["id"].numpy())


@pytest.mark.parametrize("via", ["auto", "http"])
@pytest.mark.parametrize("compression", ["NONE", "GZIP", "ZLIB"])
def test_each_iteration_gives_one_epoch_of_examples(joined, new_feed, compression, via):
    feed = new_feed(joined("tfrecord", compression) / "leader", epochs=2, seed=1)
    dataset = feed.as_tf_dataset(via=via)
    for epoch in (1, 2):
        assert ids(dataset) == IDS
        assert acknowledged(feed) == epoch * BLOCKS
    assert list(dataset) == []


def test_examples_have_the_shuffled_order_of_the_records(joined, new_feed):
    blocks = joined("tfrecord", "GZIP") / "leader"
    records = [row for block in new_feed(blocks, seed=4).blocks() for row in block.records()]
    assert list(new_feed(blocks, seed=4).as_tf_dataset().as_numpy_iterator()) == records


def test_raw_csv_rows_are_lines(new_feed):
    lines = sorted(new_feed().as_tf_dataset().as_numpy_iterator())
    assert lines == sorted(f"k{n},{n / 2},{n % 2}".encode() for n in range(ROWS))


@pytest.mark.parametrize("format", ["csv", "tfrecord"])
def test_batches_are_typed(joined, new_feed, format):
    feed = new_feed(joined(format) / "leader")
    batches = list(feed.as_tf_dataset("y", {"id": str, "x": float}, 50, label_type=int))
    assert [len(label) for _, label in batches] == [50, 50, 15]
    for features, label in batches:
        numbers = [int(id[1:]) for id in features["id"].numpy()]
        assert (features["x"].dtype, label.dtype) == (tf.float32, tf.int64)
        assert features["x"].numpy().tolist() == [n / 2 for n in numbers]
        assert label.numpy().tolist() == [n % 2 for n in numbers]


@pytest.mark.parametrize(("uneven", "rows", "distinct"), [("pad", 60, ROWS), ("drop", 55, 110)])
def test_ranks_in_lockstep_get_the_same_number_of_records(joined, new_feed, uneven, rows, distinct):
    feed = new_feed(joined("tfrecord") / "leader", mode="lockstep")
    first, second = (ids(feed.as_tf_dataset(rank=n, ranks=2, uneven=uneven)) for n in range(2))
    assert (len(first), len(second), len({*first, *second})) == (rows, rows, distinct)
    assert acknowledged(feed) == BLOCKS


def test_commit_ignores_what_was_only_read_ahead(joined, new_feed):
    feed = new_feed(joined("tfrecord") / "leader")
    batches = iter(feed.as_tf_dataset().batch(8).prefetch(4))
    for _ in range(3):
        next(batches)
    until(lambda: feed.last_epoch().rows >= 50)
    feed.commit(3, step_size=8)
    del batches
    until(lambda: leased(feed) == 0)
    assert acknowledged(feed) == 2


def test_the_file_that_is_opened_ahead_does_not_count_as_given(joined, new_feed):
    feed = new_feed(joined("tfrecord") / "leader")
    options = tf.data.Options()
    options.experimental_optimization.inject_prefetch = False
    records = iter(feed.as_tf_dataset().with_options(options))
    for _ in range(15):
        next(records)
    until(lambda: feed.last_epoch().rows == 30)
    feed.commit()
    assert acknowledged(feed) == 1
    for _ in range(ROWS - 16):
        next(records)
    feed.commit()
    assert acknowledged(feed) < BLOCKS
    assert (len(list(records)), acknowledged(feed)) == (1, BLOCKS)


@pytest.mark.parametrize(("batching", "steps"), [((), ROWS), (("y", ["x"], 5), ROWS // 5)])
def test_a_loop_can_be_left_while_the_feed_waits(cluster, joined, new_feed, batching, steps):
    folder = shutil.copytree(joined("tfrecord") / "leader", cluster.root / f"open-{steps}")
    feed = new_feed(folder, follow=True)
    elements = iter(feed.as_tf_dataset(*batching))
    for _ in range(steps):
        next(elements)
    until(lambda: any(reader["waitingMillis"] for reader in feed.status()["readers"]))
    del elements
    until(lambda: leased(feed) == 0)
    feed.delete()


def test_a_program_can_end_while_the_feed_waits(cluster, joined, new_feed):
    folder = shutil.copytree(joined("tfrecord") / "leader", cluster.root / "open-at-exit")
    feed = new_feed(folder, follow=True)
    script = f"""
import sys, tenon
feed = tenon.Client(sys.argv[1]).feed(*sys.argv[2:], follow=True)
records = iter(feed.as_tf_dataset())
print(len([next(records) for _ in range({ROWS})]))
"""
    command = [sys.executable, "-c", script, cluster.url, feed.name, folder]
    assert int(subprocess.check_output(command, env=ENVIRONMENT, timeout=LIMIT)) == ROWS
    until(lambda: leased(feed) == 0)
    feed.delete()


def test_keras_finishes_each_epoch_when_the_last_batch_is_full(new_feed):
    feed = new_feed(epochs=3)
    x = tf.keras.Input((1,), name="x")
    model = tf.keras.Model({"x": x}, tf.keras.layers.Dense(1)(x))
    model.compile(loss="mse")
    dataset = feed.as_tf_dataset("y", {"x": (float, 1)}, 5)
    reports = []
    noting = tf.keras.callbacks.LambdaCallback(
        on_epoch_end=lambda *_: reports.append(feed.last_epoch())
    )
    model.fit(dataset, epochs=3, verbose=0, shuffle=False, callbacks=[noting])
    assert [(each.epoch, each.rows) for each in reports] == [(n, ROWS) for n in range(3)]
    until(lambda: feed.status()["state"] == "USED_UP")


def test_the_example_trains(cluster):
    script = Path(__file__).resolve().parents[3] / "examples" / "keras_credit.py"
    rows = range(2000)
    guest, host = cluster.root / "guest.csv", cluster.root / "host.csv"
    guest.write_text("id,y,x0\n" + "".join(f"{n},{n % 2},{n % 7 / 7}\n" for n in rows))
    host.write_text("id,x0\n" + "".join(f"{n},{n % 2 * 2 - 1}\n" for n in rows))
    command = [
        sys.executable,
        script,
        guest,
        host,
        cluster.root / "credit",
        "--server",
        cluster.url,
    ]
    output = subprocess.check_output(command, env=ENVIRONMENT, text=True, timeout=LIMIT)
    assert float(output.split()[-1]) > 0.9


@pytest.mark.parametrize("format", ["parquet", "jsonl", "csv", "tfrecord"])
def test_a_local_result_gives_its_rows_in_order(local_results, format):
    dataset = local_results(format).as_tf_dataset("y", TYPED_COLUMNS, 5)
    batches = [
        ({k: v.tolist() for k, v in features.items()}, label.tolist())
        for features, label in dataset.as_numpy_iterator()
    ]
    assert [len(labels) for _, labels in batches] == [5, 5, 5, 5, 3]
    assert [{**row, "id": row["id"].decode()} for row in typed_rows(batches)] == TYPED
    assert len(list(local_results(format).as_tf_dataset())) == len(TYPED)
    with pytest.raises(tf.errors.OpError, match=r"row 1 of block .* not one int"):
        list(local_results(format).as_tf_dataset("y", {"x": int}, 5))

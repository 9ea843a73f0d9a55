import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import tenon
from cluster import LIMIT, free_port, until
from logs import BLOCKS, IDS, ROWS, acknowledged, ids, leased
from tenon._example import features


def together(read, arguments):
    with ThreadPoolExecutor(len(arguments)) as threads:
        return list(threads.map(read, arguments, timeout=LIMIT))


def test_one_reader_gets_ten_epochs_each_in_its_own_order(new_feed):
    feed = new_feed(epochs=10, seed=7)
    blocks = list(feed.blocks())
    epochs = [[block for block in blocks if block.epoch == epoch] for epoch in range(10)]
    assert [ids(epoch) for epoch in epochs] == [IDS] * 10
    assert len({tuple(block.id for block in epoch) for epoch in epochs}) == 10
    with pytest.raises(tenon.TenonError, match="used up"):
        feed.blocks()


def split_mix(seed, index):
    """The generator as its authors give it, so that the rule in the manual is the one in use."""
    bits = (seed + (index + 1) * 0x9E3779B97F4A7C15) % 2**64
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9 % 2**64
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB % 2**64
    return bits ^ (bits >> 31)


@pytest.mark.parametrize("form", ["csv", "jsonl", "tfrecord", "parquet"])
def test_a_seed_shuffles_the_rows_of_both_sides_by_the_stated_rule(cluster, new_feed, form):
    if form == "parquet":
        pytest.importorskip("pyarrow")
    out = cluster.root / f"one-block-{form}"
    logs = (cluster.root / f"{side}.csv" for side in "ab")
    cluster.client.join(*logs, out, key="id", partitions=1, out_format=form)
    (kept,) = new_feed(out, seed=9, keep_row_order=True).blocks()
    orders = []
    for block in new_feed(out, epochs=2, seed=9).blocks():
        shuffle = split_mix(split_mix(9, 0), block.position) >> 33
        draws = [split_mix(shuffle, row) >> 33 for row in range(ROWS)]
        orders.append(sorted(range(ROWS), key=draws.__getitem__))
        for side in ("leader", "follower"):
            rows = list(kept.records(side))
            assert list(block.records(side)) == [rows[row] for row in orders[-1]]
    assert orders[0] != orders[1] != list(range(ROWS))


def test_three_feeds_run_at_once_each_on_its_own(new_feed):
    feeds = [new_feed(epochs=epochs, seed=epochs) for epochs in (1, 2, 3)]
    read = together(lambda feed: ids(feed.blocks()), feeds)
    assert read == [sorted(IDS * epochs) for epochs in (1, 2, 3)]


def test_three_readers_share_every_block_once(new_feed):
    feed = new_feed(epochs=2)
    readers = [feed.blocks() for _ in range(3)]
    firsts = [next(reader) for reader in readers]
    rest = [block for blocks in together(list, readers) for block in blocks]
    assert ids(firsts + rest) == sorted(IDS * 2)
    assert acknowledged(feed) == 2 * BLOCKS


def test_a_fast_reader_takes_all_that_a_slow_one_does_not_hold(new_feed):
    feed = new_feed()
    with feed.blocks() as slow, feed.blocks() as fast:
        held = next(slow)
        taken = {next(fast).id for _ in range(BLOCKS - 2)}
    assert len(taken - {held.id}) == BLOCKS - 2


def test_more_readers_than_blocks_end(new_feed):
    feed = new_feed()
    read = together(list, [feed.blocks() for _ in range(BLOCKS + 3)])
    assert ids(block for blocks in read for block in blocks) == IDS


def test_parallel_readers_get_everything_and_resume_by_name(new_feed):
    feed = new_feed(mode="parallel")
    with feed.blocks(reader="a") as reader:
        done = [next(reader) for _ in range(4)][:3]
    assert ids(feed.blocks(reader="b")) == IDS
    assert ids([*done, *feed.blocks(reader="a")]) == IDS


def test_the_same_settings_join_a_feed_and_others_are_refused(cluster, joined, new_feed):
    feed = new_feed(seed=1)
    again = cluster.client.feed(feed.name, joined() / "leader", seed=1)
    assert again.status()["id"] == feed.status()["id"]
    with pytest.raises(tenon.TenonError, match="other settings"):
        cluster.client.feed(feed.name, joined() / "leader", seed=2)


@pytest.mark.parametrize("via", ["auto", "http"])
@pytest.mark.parametrize("compression", ["NONE", "GZIP", "ZLIB"])
def test_both_formats_are_read_with_both_sides(joined, new_feed, compression, via):
    rows = list(new_feed(joined("csv", compression)).blocks(via=via))
    assert ids(rows) == IDS
    for block in rows:
        assert block.files[0].local == (via == "auto")
        for leader, follower in zip(block.records(), block.records("follower"), strict=True):
            assert float(leader["x"]) == -int(follower["z"]) / 2
    examples = new_feed(joined("tfrecord", compression)).blocks(via=via)
    found = [features(each, ["id"])["id"][0] for block in examples for each in block.records()]
    assert sorted(id.decode() for id in found) == IDS


def test_a_break_or_an_exception_gives_the_current_block_back(new_feed):
    feed = new_feed()
    for block in feed.blocks():
        if block.position == 2:
            break
    assert (acknowledged(feed), leased(feed)) == (2, 0)

    def train():
        for block in feed.blocks():
            raise KeyError(block.position)

    with pytest.raises(KeyError, match="2"):
        train()
    assert (acknowledged(feed), leased(feed)) == (2, 0)


def test_commit_counts_what_was_given_except_a_half_read_block(new_feed):
    feed = new_feed()
    with feed.blocks(acknowledge="commit") as reader:
        rows = [next(reader) for _ in range(3)][-1].records()
        next(rows)
        assert acknowledged(feed) == 0
        reader.commit()
        assert acknowledged(feed) == 2
        list(rows)
        feed.commit()
        assert acknowledged(feed) == 3
        next(reader)
    with pytest.raises(tenon.TenonError, match="given its blocks back"):
        reader.commit()
    assert (acknowledged(feed), leased(feed)) == (3, 0)


def test_readers_that_commit_last_wait_neither_for_themselves_nor_for_each_other(new_feed):
    feed = new_feed(epochs=2)
    readers = [feed.blocks(acknowledge="commit") for _ in range(2)]
    blocks = [next(reader) for reader in readers] + [x for reader in readers for x in reader]
    del readers
    assert (ids(blocks), acknowledged(feed)) == (sorted(IDS * 2), 0)
    feed.commit()
    assert feed.status()["state"] == "USED_UP"


def test_heartbeats_keep_a_busy_readers_blocks(new_feed):
    feed = new_feed(lease=2)
    with feed.blocks(prefetch=0) as busy, ThreadPoolExecutor(1) as thread:
        first = next(busy)
        other = thread.submit(list, feed.blocks())
        try:
            until(lambda: any(each["waitingMillis"] > 3000 for each in feed.status()["readers"]))
        finally:
            assert list(busy) == []
        assert ids([first, *other.result(LIMIT)]) == IDS


@pytest.mark.parametrize("mode", ["shared", "lockstep"])
@pytest.mark.parametrize("each", [2, BLOCKS // 2])
def test_two_readers_resume_as_three_in_mid_epoch_or_at_its_end(new_feed, mode, each):
    def seats(count):
        return [{"rank": n, "ranks": count} if mode == "lockstep" else {} for n in range(count)]

    feed = new_feed(mode=mode, epochs=2, seed=3)
    old = [feed.blocks(acknowledge="commit", prefetch=0, **seat) for seat in seats(2)]
    before = [next(reader) for reader in old for _ in range(each)]
    feed.commit()
    checkpoint = json.dumps(feed.position())
    next(old[0])
    feed.commit()

    feed.restore(json.loads(checkpoint))
    with pytest.raises(tenon.TenonError, match="restored"):
        next(old[1])
    after = together(list, [feed.blocks(**seat) for seat in seats(3)])
    positions = [block.position for blocks in [before, *after] for block in blocks]
    assert sorted(positions) == list(range(2 * BLOCKS))


def test_two_parties_in_lockstep_see_the_same_rows_in_the_same_order(cluster, new_feed):
    ends = [f"127.0.0.1:{free_port()}" for _ in range(2)]
    options = ["--key", "id", "--partitions", 2, "--block-rows", 10]
    parties = [
        cluster.start(
            role,
            *["join", "--role", role, "--input", log, "--out", f"party-{role}", *options],
            *["--listen", own, "--peer", other],
        )
        for role, log, (own, other) in [
            ("leader", "a.csv", ends),
            ("follower", "b.csv", ends[::-1]),
        ]
    ]
    assert [party.wait(LIMIT) for party in parties] == [0, 0]

    def sequences(role):
        feed = new_feed(cluster.root / f"party-{role}" / role, mode="lockstep", epochs=2, seed=5)
        return [
            [row["id"] for block in feed.blocks(rank=rank, ranks=3) for row in block.records()]
            for rank in range(3)
        ]

    leader = sequences("leader")
    assert leader == sequences("follower")
    assert sorted(id for rank in leader for id in rank) == sorted(IDS * 2)


def test_an_empty_dataset_and_a_deleted_feed_end_cleanly(cluster, new_feed):
    (cluster.root / "none.csv").write_text("id\nunmatched\n")
    out = cluster.root / "empty"
    cluster.client.join(cluster.root / "a.csv", cluster.root / "none.csv", out, key="id")
    assert list(new_feed(out).blocks()) == []

    feed = new_feed()
    reader = feed.blocks()
    next(reader)
    feed.delete()
    with pytest.warns(tenon.TenonWarning, match="deleted"):
        assert list(reader) == []
    with pytest.warns(tenon.TenonWarning, match="deleted"):
        assert list(feed.blocks()) == []


def test_a_feed_follows_a_folder_and_another_starts_where_it_ended(cluster, joined, new_feed):
    folder = cluster.root / "growing"
    late = shutil.ignore_patterns("*.0000001?.*")
    shutil.copytree(joined() / "leader", folder, ignore=late)
    feed = new_feed(folder, follow=True)
    with feed.blocks() as reader:
        blocks = [next(reader) for _ in range(10)]
        for suffix in ("data", "meta"):
            for file in (joined() / "leader").rglob(f"*.0000001?.*{suffix}"):
                target = folder / file.relative_to(joined() / "leader")
                target.hardlink_to(file)
        blocks.append(next(reader))
        until(lambda: feed.status()["blocks"] == BLOCKS)
        feed.stop_following()
    assert ids([*blocks[:10], *new_feed(folder, after=feed.name).blocks()]) == IDS


@pytest.mark.parametrize("via", ["auto", "http"])
def test_a_changed_file_is_refused_until_it_is_indexed_again(cluster, joined, new_feed, via):
    folder = shutil.copytree(joined() / "leader", cluster.root / f"changed-{via}")
    feed = new_feed(folder)
    until(lambda: feed.status()["state"] == "OPEN")
    file = min(folder.rglob("*.data"))
    file.write_bytes(file.read_bytes().replace(b"k", b"q"))
    with pytest.raises(tenon.DigestError, match="reindex=True"):
        list(feed.blocks(via=via))
    assert (acknowledged(feed), leased(feed)) == (0, 0)
    assert len(ids(new_feed(folder, reindex=True).blocks(via=via))) == ROWS

import pytest

import tenon
from cluster import until
from logs import BLOCKS, IDS, ROWS, TYPED, TYPED_COLUMNS, acknowledged, leased, typed_rows

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.filterwarnings(
    "ignore:This DataLoader will create", "ignore:.*use of fork"
)


def loader(feed, workers, batch_size=4, loading=None, **options):
    dataset = feed.as_torch_dataset("y", {"id": str, "x": float}, batch_size, **options)
    return torch.utils.data.DataLoader(dataset, None, num_workers=workers, **loading or {})


def ids(batches):
    return sorted(id for features, _ in batches for id in features["id"])


@pytest.mark.parametrize("format", ["csv", "tfrecord"])
def test_batches_are_typed(joined, new_feed, format):
    batches = list(loader(new_feed(joined(format) / "leader"), 0, label_type=int))
    assert ids(batches) == IDS
    for features, label in batches:
        numbers = [int(id[1:]) for id in features["id"]]
        assert (features["x"].dtype, label.dtype) == (torch.float32, torch.int64)
        assert features["x"].tolist() == [n / 2 for n in numbers]
        assert label.tolist() == [n % 2 for n in numbers]


def test_batches_have_the_shuffled_order_of_the_records(new_feed):
    rows = [row for block in new_feed(seed=4).blocks() for row in block.records()]
    batches = list(loader(new_feed(seed=4), 0))
    assert [id for features, _ in batches for id in features["id"]] == [row["id"] for row in rows]
    assert torch.cat([label for _, label in batches]).tolist() == [int(row["y"]) for row in rows]


@pytest.mark.parametrize("mode", ["shared", "parallel"])
@pytest.mark.parametrize(
    "loading",
    [
        {},
        {"persistent_workers": True},
        {"persistent_workers": True, "multiprocessing_context": "spawn"},
    ],
    ids=["fork", "persistent", "spawn"],
)
def test_each_iteration_of_several_workers_is_one_epoch(new_feed, mode, loading):
    feed = new_feed(mode=mode, epochs=3, seed=1)
    batches = loader(feed, 2 if "multiprocessing_context" in loading else 3, loading=loading)
    for epoch in range(3):
        # The workers' seeds then repeat, and cannot tell iterations apart.
        torch.manual_seed(0)
        assert ids(batches) == IDS
        assert feed.last_epoch() == tenon.EpochReport(epoch, ROWS, 0, 0)
    assert list(batches) == []
    with pytest.raises(tenon.TenonError, match="used up"):
        feed.as_torch_dataset()


def test_a_trainer_goes_on_to_the_next_epoch_while_another_holds_a_block(new_feed):
    feed = new_feed(epochs=2)
    with feed.blocks(prefetch=0) as other:
        held = next(other)
        dataset = feed.as_torch_dataset()
        assert [len(list(dataset)) for _ in range(2)] == [ROWS - held.rows, ROWS]
    assert list(dataset) == list(held.records())


@pytest.mark.parametrize("uneven", ["pad", "drop"])
@pytest.mark.parametrize(("ranks", "workers"), [(5, 0), (2, 2), (BLOCKS + 1, 0)])
def test_ranks_in_lockstep_get_the_same_number_of_batches(
    cluster, new_feed, ranks, workers, uneven
):
    name = new_feed(mode="lockstep", epochs=2, seed=2).name
    feeds = [cluster.client.feed(name) for _ in range(ranks)]
    loaders = [loader(x, workers, rank=n, ranks=ranks, uneven=uneven) for n, x in enumerate(feeds)]
    for epoch in range(2):
        # As under a collective, every rank begins an epoch before any ends it.
        begun = [iter(each) for each in loaders]
        batches = [list(each) for each in begun]
        assert len({len(each) for each in batches}) == 1
        seen = ids(batch for each in batches for batch in each)
        reports = [feed.last_epoch() for feed in feeds]
        assert {report.epoch for report in reports} == {epoch}
        padded, dropped = sum(x.padded for x in reports), sum(x.dropped for x in reports)
        assert (len(seen), len(set(seen))) == (ROWS + padded - dropped, ROWS - dropped)
        assert (padded > 0, dropped > 0) == (uneven == "pad", uneven == "drop")
        readers = feeds[0].status()["readers"]
        assert sum(each["padded"] + each["dropped"] for each in readers) == padded + dropped
    assert feeds[0].status()["state"] == "USED_UP"


@pytest.mark.parametrize("workers", [0, 2])
def test_commit_counts_only_blocks_that_were_trained_on(new_feed, workers):
    feed = new_feed(mode="lockstep")
    trained = []
    for step, batch in enumerate(loader(feed, workers, 5, rank=0, ranks=1), 1):
        trained.append(batch)
        if step == 5:
            assert acknowledged(feed) == 0
            feed.commit(step)
            break
    assert acknowledged(feed) == 2
    until(lambda: leased(feed) == 0)
    feed.restore(feed.position())
    rest = ids(loader(feed, 0, rank=0, ranks=1))
    assert len(rest) == ROWS - 20
    assert set(ids(trained) + rest) == set(IDS)


def test_an_abandoned_iteration_is_given_again(new_feed):
    feed = new_feed(epochs=2)
    dataset = feed.as_torch_dataset()
    abandoned = iter(dataset)
    for _ in range(25):
        next(abandoned)
    feed.commit()
    assert len(list(dataset)) == ROWS - 20
    assert len(list(dataset)) == ROWS


def test_a_deleted_feed_ends_the_iteration(new_feed):
    feed = new_feed()
    dataset = feed.as_torch_dataset()
    feed.delete()
    with pytest.warns(tenon.TenonWarning, match="deleted"):
        assert list(dataset) == []


def test_a_feed_with_two_sides_is_refused_also_from_a_worker(joined, new_feed):
    with pytest.raises(tenon.TenonError, match="OUT/merged"):
        list(loader(new_feed(joined()), 2))


@pytest.mark.parametrize("format", ["parquet", "jsonl", "csv", "tfrecord"])
@pytest.mark.parametrize("workers", [0, 2])
def test_a_local_result_gives_every_row_in_each_epoch(local_results, format, workers):
    dataset = local_results(format).as_torch_dataset("y", TYPED_COLUMNS, 5)
    for _ in range(2):
        batches = [
            ({k: v if k == "id" else v.tolist() for k, v in features.items()}, label.tolist())
            for features, label in torch.utils.data.DataLoader(dataset, None, num_workers=workers)
        ]
        assert sorted(typed_rows(batches), key=lambda row: row["n"]) == TYPED
        assert workers or [len(labels) for _, labels in batches] == [5, 5, 5, 5, 3]

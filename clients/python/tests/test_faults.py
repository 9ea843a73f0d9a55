"""Processes are killed in mid-epoch. Each test leaves a master and one worker running."""

import subprocess
import sys

import pytest

import tenon
from cluster import ENVIRONMENT, TOKEN
from logs import BLOCKS, IDS, acknowledged, ids

STOPS_AT_THE_THIRD_BLOCK = """
import sys, tenon
for block in tenon.Client(sys.argv[1]).feed(sys.argv[2]).blocks():
    if block.position == 2:
        print("holding", flush=True)
        sys.stdin.read()
"""


def test_a_killed_readers_blocks_go_to_another(cluster, new_feed):
    feed = new_feed(lease=2)
    command = [sys.executable, "-c", STOPS_AT_THE_THIRD_BLOCK, cluster.url, feed.name]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=ENVIRONMENT, **pipes) as reader:
        assert reader.stdout.readline() == b"holding\n"
        reader.kill()
    assert sorted(block.position for block in feed.blocks()) == list(range(2, BLOCKS))
    assert acknowledged(feed) == BLOCKS


def test_a_worker_that_is_added_serves_an_open_reader(cluster, new_feed):
    reader = new_feed().blocks(via="http")
    blocks = [next(reader) for _ in range(3)]
    cluster.start_worker("added")
    cluster.await_worker("added")
    blocks.append(next(reader))
    cluster.kill("worker")
    try:
        assert ids([*blocks, *reader]) == IDS
    finally:
        cluster.kill("added")
        cluster.start_worker()


@pytest.mark.parametrize("port", ["same", "another"])
def test_a_reader_waits_for_the_only_worker_to_restart(cluster, new_feed, port):
    reader = new_feed().blocks(via="http")
    blocks = [next(reader) for _ in range(3)]
    cluster.kill("worker")
    cluster.start_worker(port=cluster.worker_ports["worker"] if port == "same" else None)
    assert ids([*blocks, *reader]) == IDS


def test_with_no_worker_storage_serves_and_http_ends_with_an_error(cluster, new_feed):
    feed = tenon.Client(cluster.url, token=TOKEN, patience=1).feed(new_feed().name)
    cluster.kill("worker")
    try:
        with pytest.raises(tenon.TenonError, match=r"No worker served .*\.data in 1 s"):
            next(feed.blocks(via="http"))
        assert ids(feed.blocks()) == IDS
    finally:
        cluster.start_worker()


def test_readers_carry_on_through_the_masters_restart(cluster, new_feed):
    feeds = [new_feed(), new_feed(mode="lockstep")]
    readers = [feeds[0].blocks(via="http"), feeds[1].blocks(rank=0, ranks=1)]
    before = [[next(reader) for _ in range(5)] for reader in readers]
    cluster.kill("master")
    cluster.start_master()
    for feed, reader, blocks in zip(feeds, readers, before, strict=True):
        assert ids([*blocks, *reader]) == IDS
        assert acknowledged(feed) == BLOCKS

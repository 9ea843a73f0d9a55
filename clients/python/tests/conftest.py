import functools
import json
import os
import subprocess
import uuid

import pytest

import logs
import tenon
from cluster import TENON, Cluster

os.environ["TENON_HOME"] = os.path.dirname(TENON)


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    subprocess.run([TENON, "--version"], check=True)
    cluster = Cluster(tmp_path_factory.mktemp("cluster").resolve())
    try:
        cluster.start_master()
        cluster.start_worker()
        logs.write(cluster.root)
        cluster.await_worker("worker")
        yield cluster
    finally:
        cluster.stop()


@pytest.fixture(scope="session")
def joined(cluster):
    """Gives the output of a join of the logs, which runs once for each form."""

    @functools.cache
    def join(format="csv", compression="NONE"):
        out = cluster.root / f"out-{format}-{compression}"
        sides = (cluster.root / f"{side}.{format}" for side in "ab")
        options = {"partitions": 1, "block_rows": logs.BLOCK_ROWS, "compression": compression}
        cluster.client.join(*sides, out, key="id", **options)
        return out

    return join


@pytest.fixture
def new_feed(cluster, joined):
    def create(dataset=None, **settings):
        name = f"feed-{uuid.uuid4().hex[:8]}"
        return cluster.client.feed(name, dataset or joined() / "leader", **settings)

    return create


@pytest.fixture(scope="session")
def local_results(tmp_path_factory):
    """Gives a join with no cluster, of typed rows in blocks of four, in each format."""
    folder = tmp_path_factory.mktemp("local")
    rows = folder / "rows.jsonl"
    rows.write_text("".join(json.dumps(row) + "\n" for row in logs.TYPED))

    @functools.cache
    def join(format):
        options = {"key": "id", "merge": True, "block_rows": 4, "follower_select": "id"}
        return tenon.join(rows, rows, folder / format, out_format=format, **options)

    return join

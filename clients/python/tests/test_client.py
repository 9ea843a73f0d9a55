import pytest

import tenon
from cluster import TOKEN, free_port
from logs import ROWS


def test_one_key_makes_one_job_which_can_be_watched(cluster):
    root, client = cluster.root, cluster.client
    paths = {"leader": root / "a.csv", "follower": root / "b.csv", "out": root / "watched"}
    spec = {"key": ["id"], **{name: str(path) for name, path in paths.items()}}
    job = client.submit("join", spec, key="once")
    assert client.submit("join", spec, key="once")["id"] == job["id"]
    seen = []
    done = client.wait(job["id"], watch=seen.append)
    assert seen[-1] == done == client.job(job["id"])
    assert done["result"]["pairs"] == ROWS


def test_a_failed_job_raises_its_reason(cluster):
    root = cluster.root
    with pytest.raises(tenon.TenonError, match="absent") as raised:
        cluster.client.join(root / "a.csv", root / "b.csv", root / "failed", key="absent")
    assert raised.value.code == "BAD_INPUT"


def test_a_job_that_never_ends_times_out_and_can_be_cancelled(cluster):
    folder = cluster.root / "never" / "merged"
    folder.mkdir(parents=True)
    job = cluster.client.submit("index", {"input": str(folder), "follow": True})
    with pytest.raises(TimeoutError):
        cluster.client.wait(job["id"], timeout=0)
    cluster.client.cancel(job["id"])
    with pytest.raises(tenon.TenonError, match="cancelled"):
        cluster.client.wait(job["id"])


def test_the_token_comes_from_the_environment(cluster, new_feed, monkeypatch):
    name = new_feed().name
    monkeypatch.setenv("TENON_TOKEN", "wrong")
    with pytest.raises(tenon.TenonError) as raised:
        tenon.Client(cluster.url).feed(name)
    assert raised.value.code == "UNAUTHORIZED"
    monkeypatch.setenv("TENON_TOKEN", TOKEN)
    assert tenon.Client(cluster.url).feed(name).name == name


def test_a_master_that_is_away_is_passed_over_or_named(cluster, new_feed):
    away = f"http://127.0.0.1:{free_port()}"
    name = new_feed().name
    assert tenon.Client([away, cluster.url], token=TOKEN).feed(name).name == name
    with pytest.raises(tenon.TenonError, match=away) as raised:
        tenon.Client(away, patience=0).feed(name)
    assert raised.value.code == "UNAVAILABLE"

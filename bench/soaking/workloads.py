"""What the cluster does meanwhile. Each method is one repetition, and checks its own result."""

import hashlib
import itertools
import random
import shutil
import time
from collections import Counter
from pathlib import Path
from typing import Any

import tenon

from .cluster import PATIENCE, PEER_PORT, Cluster, until
from .faults import Faults

_START = 1_700_000_000
_ROWS = 20_000
# A task tries three times, so its job fails some seconds after the fault.
_AFTERMATH_SECONDS = 60
_OTHER_PARTY = "127.0.0.1:9200"
_JOIN = {"partitions": 4, "blockRows": 500, "negativeRate": 0.5}
_STREAM = {"joiner": "STREAM", "window": 30_000, "lateness": 0, "blockRows": 100}


def _write_log(path: Path, first: int, rows: int, share: float) -> None:
    chosen = random.Random(f"{first}/{share}")
    lines = (f"k{at},{_START + at},{at % 97}\n" for at in range(first, first + rows))
    kept = (line for line in lines if chosen.random() < share)
    path.write_text("example_id,event_time,n\n" + "".join(kept))


def _fingerprint(out: Path) -> dict[str, str]:
    """Of every block and meta, by code that is not Tenon's."""
    files = {
        str(file.relative_to(out)): hashlib.sha256(file.read_bytes()).hexdigest()
        for file in out.glob("[!_]*/**/*.partition_*")
    }
    assert files, f"{out} has no blocks."
    return files


class Workloads:
    def __init__(self, cluster: Cluster, faults: Faults) -> None:
        self._cluster = cluster
        self._client = cluster.client
        self._faults = faults
        self._numbers = itertools.count()
        self._expected: dict[str, object] = {}
        self.counts: Counter[str] = Counter()
        self._input = cluster.work / "input"
        self._input.mkdir()
        self._sides = {side: str(self._input / f"{side}.csv") for side in ("leader", "follower")}
        _write_log(Path(self._sides["leader"]), 0, _ROWS, 1)
        _write_log(Path(self._sides["follower"]), 0, _ROWS, 0.6)
        self._published: dict[str, list[str]] = {side: [] for side in self._sides}
        self._stream = self._open_stream()

    def _check(self, kind: str, result: object) -> None:
        """The first result of each kind comes before any fault."""
        assert self._expected.setdefault(kind, result) == result, f"A {kind} has differed."
        self.counts[kind] += 1

    def _excuse(self, failure: str) -> None:
        recent = time.monotonic() - self._faults.storage_failed_at < _AFTERMATH_SECONDS
        assert recent, f"With no fault of the storage: {failure}"
        assert any(word in failure for word in ("disk is full", "S3", "peer has ended")), failure
        self.counts["retry after a fault of the storage"] += 1
        time.sleep(1)

    def _revive(self, job: int) -> dict[str, Any]:
        """The job as it stands, which is retried if storage has failed it."""
        view = self._client.job(job)
        if view["state"] == "FAILED":
            self._excuse(f"job {job}: {view['failure']['message']}")
            return self._cluster.api.call("POST", f"jobs/{job}/retry")
        return view

    def _finish(self, job: int) -> dict[str, Any]:
        until(f"job {job}", lambda: self._revive(job)["state"] == "SUCCEEDED")
        return dict(self._client.job(job)["result"] or {})

    def _run(self, kind: str, spec: dict[str, Any]) -> dict[str, Any]:
        return self._finish(self._client.submit(kind, spec)["id"])

    def _new_out(self) -> Path:
        return self._cluster.disk / f"out-{next(self._numbers)}"

    def join_and_feed(self) -> None:
        out = self._new_out()
        report = self._run("join", {**self._sides, **_JOIN, "out": str(out)})
        self._check("join", (report["digest"], _fingerprint(out)))
        feed = self._client.feed(out.name, out, epochs=2, seed=1)
        rows: dict[tuple[int, str], int] = {}
        self._read(feed, rows, via="http")
        self._check_coverage(feed, rows, report)
        feed.delete()
        self._run("delete", {"out": str(out)})
        assert not out.exists(), f"{out} still has {list(out.rglob('*'))}"

    def _read(self, feed: tenon.Feed, rows: dict[tuple[int, str], int], **options: Any) -> None:
        """Counts each block's rows, by epoch and id."""
        for block in feed.blocks(**options):
            self.counts["block given again"] += (block.epoch, block.id) in rows
            rows[block.epoch, block.id] = sum(1 for _ in block.records())

    def _check_coverage(
        self, feed: tenon.Feed, rows: dict[tuple[int, str], int], report: dict[str, Any]
    ) -> None:
        assert len(rows) == feed.epochs * report["blocks"], f"{feed.name} has lost blocks."
        assert sum(rows.values()) == feed.epochs * (report["pairs"] + report["negatives"])
        assert feed.status()["state"] == "USED_UP"
        self.counts["feed"] += 1

    def join_on_s3(self) -> None:
        out = f"s3://bucket/out-{next(self._numbers)}"
        report = self._run("join", {**self._sides, **_JOIN, "blockRows": 2000, "out": out})
        # An index reads back what lies there, and gives each file's length and checksum.
        index = self._client.submit("index", {"input": out, "follow": False})["id"]
        self._finish(index)
        blocks = self._cluster.api.call("GET", f"jobs/{index}/blocks?limit=1000")["items"]
        assert len(blocks) == report["blocks"] > 0
        self._check("join on S3", (report["digest"], blocks))
        self._run("delete", {"out": out})

    def build(self) -> None:
        out = self._new_out()
        label = {"input": self._sides["follower"], "key": "example_id", "window": "1h"}
        leader = {"input": self._sides["leader"], "time": "event_time"}
        steps = [{"label": {**label, "select": []}}]
        report = self._run("build", {"leader": leader, "add": steps, "out": str(out)})
        self._check("build", (report["digest"], _fingerprint(out)))
        self._run("delete", {"out": str(out)})

    def private_join(self) -> None:
        """The other party is one process, and reaches the masters through a load balancer."""
        out = self._new_out()
        theirs = self._cluster.work / out.name
        spec = {"leader": f"peer:{_OTHER_PARTY}", "follower": self._sides["follower"]}
        spec |= {"out": str(out), "name": out.name}
        job = self._client.submit("join", {**spec, "partitions": 2})["id"]
        command = ["join", "--role=leader", "--partitions=2", "--name", out.name]
        command += ["--input", self._sides["leader"], "--out", str(theirs)]
        command += ["--listen", _OTHER_PARTY, "--peer", f"127.0.0.1:{PEER_PORT}"]
        party = self._cluster.start("other-party", *command)

        def has_succeeded() -> bool:
            nonlocal party
            self._revive(job)
            if party.poll():
                self._excuse(f"the peer has ended {out.name}")
                party = self._cluster.start("other-party", *command)
            return party.returncode == 0

        until(f"the other party of job {job}", has_succeeded)
        report = self._finish(job)
        files = sorted(theirs.rglob("*.data")) + sorted(out.rglob("*.data"))
        self._check("private join", (report["digest"], [file.read_bytes() for file in files]))
        shutil.rmtree(theirs)
        self._run("delete", {"out": str(out)})

    def _stream_spec(self, out: Path) -> dict[str, Any]:
        return {side: f"source:{side}" for side in self._sides} | _STREAM | {"out": str(out)}

    def _open_stream(self) -> int:
        for side in self._sides:
            self._cluster.api.call("POST", "sources", {"name": side, "partitions": 2})
        spec = self._stream_spec(self._cluster.disk / "stream")
        return int(self._client.submit("join", spec)["id"])

    def publish(self) -> None:
        for side, share in (("leader", 1), ("follower", 0.6)):
            number = len(self._published[side])
            file = self._input / f"{side}-{number}.csv"
            _write_log(file, 100 * number, 100, share)
            stat = file.stat()
            body = {"request": file.name, "path": str(file), "size": stat.st_size}
            body["modified"] = stat.st_mtime_ns // 1_000_000
            self._cluster.api.call("POST", f"sources/{side}/publications", body)
            self._published[side].append(str(file))
            self.counts["acknowledged publication"] += 1
        self._revive(self._stream)
        time.sleep(1)

    def write_state(self) -> None:
        """A chain of writes, each of which names the version that the last one was told."""
        version = self.counts["acknowledged write"]
        try:
            self._cluster.api.call(
                "PUT", "references/chain", {"version": version, "value": version}
            )
        except tenon.TenonError as error:
            # Only a repeat of this very write may find that the version has moved.
            if error.code != "CONFLICT":
                raise
        stored = self._cluster.api.call("GET", "references/chain")
        assert (stored["version"], stored["value"]) == (version + 1, version), stored
        self.counts["acknowledged write"] += 1
        time.sleep(0.2)

    def follow_stream(self) -> None:
        """Runs until `end_stream`. A reader fails while the job has, and is then opened again."""
        feed = self._client.feed("stream", self._cluster.disk / "stream", follow=True)
        rows: dict[tuple[int, str], int] = {}
        while feed.status()["state"] != "USED_UP":
            try:
                self._read(feed, rows)
            except tenon.TenonError as error:
                self._excuse(error.detail)
        self._check_coverage(
            feed, rows, self._client.wait(self._stream, timeout=PATIENCE)["result"]
        )

    def end_stream(self) -> None:
        for side, acknowledged in self._published.items():
            stored: list[str] = []
            route = f"sources/{side}/publications?after="
            while page := self._cluster.api.call("GET", f"{route}{len(stored) - 1}")["items"]:
                stored += [each["path"] for each in page]
            assert stored == acknowledged, f"The source {side} is not as it was published."
            self._cluster.api.call("POST", f"sources/{side}/finish")
        calm = self._new_out()
        for out, report in [
            (calm, self._run("join", self._stream_spec(calm))),
            (self._cluster.disk / "stream", self._finish(self._stream)),
        ]:
            counts = report["leader"], report["follower"]
            self._check("join of the sources", (report["digest"], counts, _fingerprint(out)))

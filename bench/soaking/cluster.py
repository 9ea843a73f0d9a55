"""Three masters on PostgreSQL, two member workers, two workers by URL, an S3 server and a disk."""

import glob
import json
import os
import shutil
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import tenon
from tenon._http import Link

from .proxies import FlakyS3, balance

URLS = [f"http://127.0.0.1:{8080 + number}" for number in range(3)]
PEER_PORT = 9100
S3_PORT = 9000
_WEED_PORT = 8333
_JOIN = "127.0.0.2:5701,127.0.0.3:5701,127.0.0.4:5701"
_STORE = "jdbc:postgresql://127.0.0.1/postgres?user=postgres"
_DISK = "256m"
PATIENCE = 240.0


def until(what: str, check: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        with suppress(tenon.TenonError):
            if check():
                return
        time.sleep(0.2)
    raise AssertionError(f"Waited {PATIENCE:g} s in vain for {what}.")


def sh(script: str) -> None:
    subprocess.run(["bash", "-ec", script], check=True, stdout=subprocess.DEVNULL)


class Node:
    def __init__(self, cluster: "Cluster", name: str, address: str | None, *flags: str) -> None:
        self.name = name
        self.address = address
        self._cluster = cluster
        self._flags = [*flags, *(["--interface", address, "--join", _JOIN] if address else [])]
        self._flags += ["--root", str(cluster.work), "--root", "s3://bucket", "--log-format=json"]
        self.start()

    def start(self) -> None:
        self.process = self._cluster.start(self.name, *self._flags)


class Cluster:
    def __init__(self, launcher: str, work: Path, seed: int) -> None:
        self.launcher = launcher
        self.work = work
        self.disk = work / "disk"
        for folder in ("logs", "disk", "tmp", "s3", "pg"):
            (work / folder).mkdir()
        sh(f"mount -t tmpfs -o size={_DISK} tmpfs {self.disk}")
        sh("for n in 2 3 4 5 6; do ip addr add 127.0.0.$n/8 dev lo; done")
        self._environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("AWS_", "ECS_", "TENON_"))
        } | {
            "TENON_CLUSTER_SECRET": "soak-secret",
            "AWS_ACCESS_KEY_ID": "tenon",
            "AWS_SECRET_ACCESS_KEY": "tenon-secret",
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{S3_PORT}",
            "JAVA_OPTS": "-Xmx512m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
            f" -Djava.io.tmpdir={work / 'tmp'}",
        }
        self._start_s3()
        self.s3 = FlakyS3(S3_PORT, _WEED_PORT, seed)
        shutil.chown(work / "pg", "postgres")
        self.database("-o '-A trust' init; echo 'host all all samenet trust' >>data/pg_hba.conf")
        self.start_database()
        self.masters = [
            Node(
                self,
                f"master-{number}",
                f"127.0.0.{2 + number}",
                *("master", "--store", _STORE, "--masters=3", "--keep-jobs=10m"),
                f"--http-port={8080 + number}",
                f"--peer-listen=127.0.0.1:{PEER_PORT + 1 + number}",
            )
            for number in range(3)
        ]
        balance(PEER_PORT, [PEER_PORT + 1 + number for number in range(3)])
        self.workers = [
            Node(self, name, address, "worker", "--name", name, "--slots=1", *flags)
            for name, address, flags in [
                ("member-0", "127.0.0.5", []),
                ("member-1", "127.0.0.6", []),
                ("url-0", None, ["--server", ",".join(URLS)]),
                ("url-1", None, ["--server", ",".join(reversed(URLS))]),
            ]
        ]
        # One of each kind is never killed, so that a leak in it has time to show.
        self.survivors = [self.masters[2], self.workers[0], self.workers[2]]
        self.client = tenon.Client(URLS, patience=PATIENCE)
        self.api = Link(URLS, None, PATIENCE, None)
        self.await_whole()

    def start(self, log: str, *arguments: object) -> "subprocess.Popen[bytes]":
        with (self.work / "logs" / log).open("ab") as file:
            command = [self.launcher, *map(str, arguments)]
            return subprocess.Popen(command, stdout=file, stderr=file, env=self._environment)

    def _start_s3(self) -> None:
        keys = [{"accessKey": "tenon", "secretKey": "tenon-secret"}]
        identity = {"name": "tenon", "actions": ["Admin", "Read", "Write", "List"]}
        config = self.work / "s3/identities.json"
        config.write_text(json.dumps({"identities": [{**identity, "credentials": keys}]}))
        with (self.work / "logs/s3").open("wb") as log:
            subprocess.Popen(
                [
                    *(os.environ.get("TENON_WEED", "weed"), "server", "-dir=.", "-s3"),
                    *("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"),
                    *("-master.volumeSizeLimitMB=256", "-volume.max=40", "-volume.port=8380"),
                    *(f"-s3.config={config}", f"-s3.port={_WEED_PORT}", "-s3.port.iceberg=0"),
                ],
                cwd=config.parent,
                stdout=log,
                stderr=log,
            )

    def create_bucket(self) -> None:
        command = ["curl", "-fsS", "-X", "PUT", "--aws-sigv4", "aws:amz:us-east-1:s3"]
        command += ["--user", "tenon:tenon-secret", f"http://127.0.0.1:{_WEED_PORT}/bucket"]
        until("S3", lambda: subprocess.run(command, capture_output=True).returncode == 0)

    def database(self, arguments: str) -> None:
        control = sorted(glob.glob("/usr/lib/postgresql/*/bin/pg_ctl"))[-1]
        sh(f"cd {self.work / 'pg'}; runuser -u postgres -- {control} -s -D data {arguments}")

    def start_database(self) -> None:
        self.database("-o '-k \"\" -h 0.0.0.0' -l log start")

    def await_whole(self) -> None:
        """Every master is ready, and sees all the others and every worker."""

        def is_whole(url: str) -> bool:
            master = Link([url], None, 0, None)
            view = master.call("GET", "cluster")
            if view.get("notReady") or len(view["masters"]) < len(URLS):
                return False
            workers = master.call("GET", "workers")["items"]
            return sum(each["heartbeatAgeMillis"] < 1500 for each in workers) == len(self.workers)

        def check() -> bool:
            for node in self.masters + self.workers:
                assert node.process.poll() is None, f"{node.name} has ended by itself."
            return all(map(is_whole, URLS))

        until("the cluster to be whole", check)

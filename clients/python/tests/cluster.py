"""Real Tenon processes on loopback."""

import json
import os
import socket
import subprocess
import time
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import tenon

TENON = str(Path(__file__).resolve().parents[3] / "tenon")
TOKEN = "a-token-for-the-python-tests"
ENVIRONMENT = {**os.environ, "TENON_TOKEN": TOKEN, "JAVA_OPTS": "-XX:TieredStopAtLevel=1 -Xmx512m"}
# Only a hang takes this long.
LIMIT = 90


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def until(condition):
    deadline = time.monotonic() + LIMIT
    while not (found := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return found


class Cluster:
    def __init__(self, root):
        self.root = root
        self.port, self.http_port = free_port(), free_port()
        self.url = f"http://127.0.0.1:{self.http_port}"
        self.client = tenon.Client(self.url, token=TOKEN, patience=LIMIT)
        self.worker_ports = {}
        self._processes = {}

    def start(self, name, *arguments):
        with open(self.root / f"{name}.log", "a") as log:
            self._processes[name] = subprocess.Popen(
                [TENON, *map(str, arguments)],
                cwd=self.root,
                env=ENVIRONMENT,
                stdout=log,
                stderr=log,
            )
        return self._processes[name]

    def start_master(self):
        ports = ["--port", self.port, "--http-port", self.http_port]
        self.start("master", "master", "--data-dir", "tracker", *ports)

    def start_worker(self, name="worker", port=None):
        self.worker_ports[name] = port = port or free_port()
        join = f"127.0.0.1:{self.port}"
        self.start(name, "worker", "--name", name, "--join", join, "--http-port", port)

    def await_worker(self, name):
        until(lambda: name in [worker["name"] for worker in self._workers()])

    def _workers(self):
        request = Request(f"{self.url}/api/v1/workers", None, {"Authorization": f"Bearer {TOKEN}"})
        try:
            with build_opener(ProxyHandler({})).open(request, timeout=LIMIT) as answer:
                return json.load(answer)["items"]
        except OSError:
            return []

    def kill(self, name):
        process = self._processes.pop(name)
        process.kill()
        process.wait()

    def stop(self):
        for name in list(self._processes):
            self.kill(name)

"""The faults. Each strikes, lasts some seconds, and is healed."""

import math
import random
import signal
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress

from .cluster import Cluster, Node, sh

# Long enough, at its upper end, for a member to be dropped and a lease to run out.
_SECONDS = (1.0, 8.0)


class Faults:
    def __init__(self, cluster: Cluster, seed: int) -> None:
        self._cluster = cluster
        self._random = random.Random(seed)
        self.struck: Counter[str] = Counter()
        # When storage was last made to fail. Nothing else may fail a job.
        self.storage_failed_at = -math.inf

    def in_turn(self) -> Iterator[Callable[[], str]]:
        """Every kind comes once before any comes again."""
        kinds = [
            *(self.kill_master, self.kill_worker, self.freeze_master, self.freeze_worker),
            *(self.cut_link, self.restart_database, self.fill_disk, self.fail_s3),
        ]
        while True:
            self._random.shuffle(kinds)
            for kind in kinds:
                self.struck[kind.__name__] += 1
                yield kind

    def _last(self) -> None:
        time.sleep(self._random.uniform(*_SECONDS))

    def _kill(self, nodes: list[Node]) -> str:
        node = self._random.choice([each for each in nodes if each not in self._cluster.survivors])
        node.process.kill()
        node.process.wait()
        self._last()
        node.start()
        return f"{node.name} is killed"

    def kill_master(self) -> str:
        return self._kill(self._cluster.masters)

    def kill_worker(self) -> str:
        return self._kill(self._cluster.workers)

    def _freeze(self, nodes: list[Node]) -> str:
        node = self._random.choice(nodes)
        node.process.send_signal(signal.SIGSTOP)
        self._last()
        node.process.send_signal(signal.SIGCONT)
        return f"{node.name} is frozen"

    def freeze_master(self) -> str:
        return self._freeze(self._cluster.masters)

    def freeze_worker(self) -> str:
        return self._freeze(self._cluster.workers)

    def cut_link(self) -> str:
        """A member loses the other members. A master that is cut off keeps its database."""
        members = [each for each in self._cluster.masters + self._cluster.workers if each.address]
        node = self._random.choice(members)
        others = f"!= {{ {node.address}, 127.0.0.1 }}"
        sh(
            "nft 'add table ip cut; add chain ip cut in { type filter hook input priority 0; };"
            f" add rule ip cut in ip saddr {node.address} ip daddr {others} drop;"
            f" add rule ip cut in ip daddr {node.address} ip saddr {others} drop'"
        )
        self._last()
        sh("nft delete table ip cut")
        return f"{node.name} is cut off"

    def restart_database(self) -> str:
        self._cluster.database("-m immediate stop")
        self._last()
        self._cluster.start_database()
        return "PostgreSQL crashes"

    def fill_disk(self) -> str:
        self.storage_failed_at = math.inf
        ballast = self._cluster.disk / "ballast"
        deadline = time.monotonic() + self._random.uniform(*_SECONDS)
        with ballast.open("wb", buffering=0) as file:
            # Again and again, since jobs free space.
            while time.monotonic() < deadline:
                with suppress(OSError):
                    while True:
                        file.write(bytes(1 << 20))
                time.sleep(0.05)
        ballast.unlink()
        self.storage_failed_at = time.monotonic()
        return "the disk is full"

    def fail_s3(self) -> str:
        self.storage_failed_at = math.inf
        share = self._cluster.s3.failing = self._random.choice([0.1, 0.5, 1.0])
        self._last()
        self._cluster.s3.failing = 0
        self.storage_failed_at = time.monotonic()
        return f"S3 fails {share:.0%} of its requests"

"""What the processes that are never killed hold on to."""

import os
import re
import statistics
import subprocess
from pathlib import Path

from .cluster import Cluster

# A later median may pass an earlier one by a quarter and this much, since pools and caches fill.
_SLACK = {"heap MB": 16, "threads": 25, "open files": 40, "scratch files": 60, "scratch MB": 8}


class Usage:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._samples: dict[tuple[str, str], list[float]] = {}

    def sample(self) -> None:
        for node in self._cluster.survivors:
            pid = node.process.pid
            # A histogram counts what is left after a full collection.
            classes = subprocess.check_output(["jcmd", str(pid), "GC.class_histogram"], text=True)
            self._add(node.name, "heap MB", int(re.findall(r"\d+", classes)[-1]) / 2**20)
            self._add(node.name, "threads", len(os.listdir(f"/proc/{pid}/task")))
            self._add(node.name, "open files", len(os.listdir(f"/proc/{pid}/fd")))
        # The rest of the temporary folder is Snappy's library, once for each killed process.
        for name, folders in [("open source", "disk/stream/_tenon"), ("staging", "tmp/tenon-*")]:
            sizes = [size for each in self._cluster.work.glob(folders) for size in _sizes(each)]
            self._add(name, "scratch files", len(sizes))
            self._add(name, "scratch MB", sum(sizes) / 2**20)

    def _add(self, owner: str, what: str, value: float) -> None:
        self._samples.setdefault((owner, what), []).append(value)

    def judge(self) -> None:
        """Holds the last third of the samples against the first."""
        grown = []
        for (owner, what), values in self._samples.items():
            third = max(1, len(values) // 3)
            early, late = statistics.median(values[:third]), statistics.median(values[-third:])
            print(f"{owner}, {what}: {early:.0f} at first, {late:.0f} at last")
            if late > 1.25 * early + _SLACK[what]:
                grown.append(f"{owner}, {what}")
        assert not grown, f"These have grown: {grown}"


def _sizes(folder: Path) -> list[int]:
    """Of files and folders. They come and go meanwhile, which find only mentions."""
    command = ["find", str(folder), "-printf", "%s\n"]
    return [int(size) for size in subprocess.run(command, capture_output=True).stdout.split()]

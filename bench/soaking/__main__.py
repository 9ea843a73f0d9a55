"""Runs every workload once in calm, then all of them over and over under the faults."""

import os
import sys
import threading
import time
import traceback
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from .cluster import PATIENCE, Cluster
from .faults import Faults
from .usage import Usage
from .workloads import Workloads

_SAMPLES = 30


def _give_up(failure: threading.ExceptHookArgs) -> None:
    traceback.print_exception(failure.exc_value)
    os._exit(1)


def _start(work: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread


def main(launcher: str, folder: Path, count: int, seed: int) -> None:
    threading.excepthook = _give_up
    began = time.monotonic()
    cluster = Cluster(launcher, folder, seed)
    cluster.create_bucket()
    faults = Faults(cluster, seed)
    work = Workloads(cluster, faults)
    calm = threading.Event()

    def repeat(*steps: Callable[[], None]) -> threading.Thread:
        def loop() -> None:
            while not calm.is_set():
                for step in steps:
                    step()

        return _start(loop)

    threads = [repeat(work.publish), repeat(work.write_state)]
    reader = _start(work.follow_stream)
    first = [work.join_and_feed, work.build, work.join_on_s3, work.private_join]
    for thread in [_start(step) for step in first]:
        thread.join()
    threads += [repeat(*first[:2]), repeat(first[2]), repeat(first[3])]

    usage = Usage(cluster)
    usage.sample()
    for number, strike in enumerate(islice(faults.in_turn(), count), 1):
        struck = time.monotonic()
        what = strike()
        cluster.await_whole()
        print(f"{number}: {what}; whole {time.monotonic() - struck:.0f} s after the strike")
        if number == count or number % max(8, count // _SAMPLES) == 0:
            usage.sample()

    calm.set()
    for thread in threads:
        thread.join()
    work.end_stream()
    reader.join(PATIENCE)
    assert not reader.is_alive(), "The feed that follows has not ended."
    for what, times in [*sorted(faults.struck.items()), *sorted(work.counts.items())]:
        print(f"{what}: {times:,}")
    print(f"S3 request failed: {cluster.s3.failed:,}")
    usage.judge()
    print(
        f"Passed: {count} faults of seed {seed} in {(time.monotonic() - began) / 60:.0f} minutes."
    )


main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4]))

"""The blocks that a session holds and has not handed on, the first of them loading."""

import threading
import weakref
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from itertools import islice
from queue import SimpleQueue

from ._fetch import Via, fetch
from ._http import Json
from ._session import Session
from .block import Block

MAX_PREFETCH = 64
_MAX_THREADS = 4

# None ends a thread.
_Orders = SimpleQueue[tuple[Json, Future[Block]] | None]


def check_reading(prefetch: int, via: Via) -> None:
    if not 0 <= prefetch <= MAX_PREFETCH:
        raise ValueError(f"prefetch is a number of blocks from 0 to {MAX_PREFETCH}.")
    if via not in ("auto", "http"):
        raise ValueError('via is "auto" or "http".')


class BlockQueue:
    def __init__(self, session: Session, prefetch: int, via: Via) -> None:
        self._session = session
        self._prefetch = prefetch
        self._leased: deque[Json] = deque()
        self._loading: dict[int, Future[Block]] = {}
        self._orders: _Orders = SimpleQueue()
        # An executor's threads would hold up the program's exit while workers are away.
        for _ in range(min(1 + prefetch, _MAX_THREADS)):
            threading.Thread(
                target=_load, args=(self._orders, session, via), name="tenon-fetch", daemon=True
            ).start()
            weakref.finalize(self, self._orders.put, None)

    def __len__(self) -> int:
        return len(self._leased)

    def claim(self, wanted: int, acknowledge: Sequence[int] = (), epoch: int | None = None) -> str:
        """Returns the feed's status."""
        reply = self._session.exchange(acknowledge, wanted, epoch)
        # After a lapsed lease, the feed can deal again what still waits here.
        waiting = {leased["position"] for leased in self._leased}
        self._leased.extend(each for each in reply["blocks"] if each["position"] not in waiting)
        if reply["status"] == "DELETED":
            self._leased.clear()
            self._session.routes.warn_deleted()
        return str(reply["status"])

    def take(self) -> Block:
        for leased in islice(self._leased, 1 + self._prefetch):
            if leased["position"] not in self._loading:
                future: Future[Block] = Future()
                self._loading[leased["position"]] = future
                self._orders.put((leased, future))
        return self._loading.pop(self._leased.popleft()["position"]).result()

    def skip(self) -> int:
        """Passes over a block without waiting for its bytes, and returns its position."""
        position: int = self._leased.popleft()["position"]
        self._loading.pop(position, None)
        return position


def _load(orders: _Orders, session: Session, via: Via) -> None:
    while order := orders.get():
        leased, future = order
        try:
            future.set_result(fetch(session, leased, via))
        except Exception as error:
            future.set_exception(error)

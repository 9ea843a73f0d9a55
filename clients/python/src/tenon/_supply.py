"""The blocks that a session holds and has not handed on, the first of them loading."""

import threading
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from itertools import islice

from ._fetch import Via, fetch
from ._http import Json
from ._session import Session
from .block import Block

MAX_PREFETCH = 64


def check_reading(prefetch: int, via: Via) -> None:
    if not 0 <= prefetch <= MAX_PREFETCH:
        raise ValueError(f"prefetch is a number of blocks from 0 to {MAX_PREFETCH}.")
    if via not in ("auto", "http"):
        raise ValueError('via is "auto" or "http".')


class Supply:
    def __init__(self, session: Session, prefetch: int, via: Via) -> None:
        self._session = session
        self._prefetch = prefetch
        self._via = via
        self._leased: deque[Json] = deque()
        self._loading: dict[int, Future[Block]] = {}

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
                # An executor's threads would hold up the program's exit while workers are away.
                threading.Thread(
                    target=self._load, args=(leased, future), name="tenon-fetch", daemon=True
                ).start()
        return self._loading.pop(self._leased.popleft()["position"]).result()

    def skip(self) -> int:
        """Passes over a block without waiting for its bytes, and returns its position."""
        position: int = self._leased.popleft()["position"]
        self._loading.pop(position, None)
        return position

    def _load(self, leased: Json, future: Future[Block]) -> None:
        try:
            future.set_result(fetch(self._session, leased, self._via))
        except Exception as error:
            future.set_exception(error)

"""Reads a feed block by block, through all its epochs."""

import time
import weakref

from ._block_queue import BlockQueue
from ._fetch import Via
from ._http import pauses
from ._session import Session
from .block import Block
from .errors import TenonError


class Reader:
    """An iterator of blocks. Closed or dropped, it gives back what it has not acknowledged."""

    def __init__(
        self, session: Session | None, manual: bool, prefetch: int, via: Via, kept: set["Reader"]
    ) -> None:
        """`session` is None for a deleted feed. `kept` is where this waits for a last commit."""
        self._session = session
        self._queue = None if session is None else BlockQueue(session, prefetch, via)
        self._manual = manual
        self._prefetch = prefetch
        self._kept = kept
        self._passed: list[int] = []
        self._current: Block | None = None
        if session is not None:
            weakref.finalize(self, session.leave)

    def __iter__(self) -> "Reader":
        return self

    def __next__(self) -> Block:
        if self._current is not None:
            self._passed.append(self._current.position)
            self._current = None
        try:
            self._current = self._next_block()
        except BaseException:
            # A trainer that commits may still want to count what it has done.
            self._queue = None
            if not (self._manual and self._passed):
                self.close()
            raise
        if self._current is not None:
            return self._current
        self._queue = None
        if self._passed:
            self._kept.add(self)
        else:
            self.close()
        raise StopIteration

    def _next_block(self) -> Block | None:
        if self._queue is None:
            return None
        waits = pauses()
        while True:
            wanted = 1 + self._prefetch - len(self._queue)
            status = self._queue.claim(wanted, () if self._manual else self._passed)
            if not self._manual or status == "DELETED":
                self._passed = []
            if len(self._queue):
                return self._queue.take()
            # Two readers that each waited for the other's commit would never end.
            if status in ("DONE", "DELETED") or (status == "HELD" and self._passed):
                return None
            time.sleep(next(waits))

    def commit(self) -> None:
        """Acknowledges the blocks given so far, except the last if its records are half read."""
        if self._session is None:
            if self._passed:
                raise TenonError(
                    "This reader is closed, and has given its blocks back.", "CONFLICT"
                )
            return
        if self._current is not None and not self._current.half_read:
            self._passed.append(self._current.position)
            self._current = None
        if self._passed:
            self._session.exchange(self._passed)
            self._passed = []
        if self._queue is None:
            self.close()

    @property
    def closed(self) -> bool:
        return self._session is None

    def close(self) -> None:
        """Gives back every block that is not acknowledged."""
        session, self._session, self._queue = self._session, None, None
        if self._current is not None:
            self._passed.append(self._current.position)
            self._current = None
        self._kept.discard(self)
        if session is not None:
            session.leave()

    def __enter__(self) -> "Reader":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

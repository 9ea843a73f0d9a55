"""One iteration of a framework's dataset: one loader's share of one epoch."""

import time
import uuid
import warnings
import weakref
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from ._block_queue import BlockQueue
from ._columns import Batching
from ._fetch import Via, fetch
from ._http import Json, pauses
from ._journal import Journal
from ._session import Routes, Session
from .block import Block
from .errors import TenonError, TenonWarning

Uneven = Literal["pad", "drop"]

# A loader claims about this much work at once: enough to hide the exchange, and too little to
# starve the others at an epoch's end.
_CLAIM_SECONDS = 0.5
_MAX_CLAIM = 64


@dataclass(frozen=True)
class Plan:
    """All that a loader needs, in whichever process it runs."""

    routes: Routes
    journal: Journal
    epochs: int
    reader: str | None
    rank: int | None
    ranks: int | None
    uneven: Uneven
    batching: Batching | None
    prefetch: int
    via: Via
    id: str = field(default_factory=lambda: uuid.uuid4().hex)


# A framework may keep an abandoned iterator, whose blocks the next iteration needs.
_open: "weakref.WeakValueDictionary[tuple[str, int], Epoch]" = weakref.WeakValueDictionary()


def close_all() -> bool:
    """Ends this process's iterations, and says whether there were any."""
    epochs = list(_open.values())
    for epoch in epochs:
        epoch.close()
    return bool(epochs)


class Epoch:
    def __init__(self, plan: Plan, loader: int, loaders: int, key: str) -> None:
        """`key` is the same for the `loaders` of one iteration, which all open at once."""
        if abandoned := _open.get((plan.id, loader)):
            abandoned.close()
        self._plan = plan
        self._loader = loader
        self._iteration = plan.journal.enter(plan.id + key, loader, loaders)
        self._session: Session | None = None
        self._positions: list[int] = []
        self._rows = 0
        self._latest_rows = 0
        proposed = None
        try:
            self._session = self._open_session(loaders)
            if self._session is not None:
                weakref.finalize(self, self._session.leave)
                proposed = max(self._session.seat["epoch"], self._next_epoch(self._session.seat))
        finally:
            agreed = self._iteration.agree(loader, proposed, plan.routes.link.patience)
        # Past the last epoch, a reader without a rank may still find a dead one's blocks.
        self._epoch = min(agreed or 0, plan.epochs - (plan.rank is None))
        if self._session is not None:
            size = plan.batching.size if plan.batching else 1
            self._note(seat=self._session.seat, rank=plan.rank, epoch=self._epoch, batch=size)
            plan.journal.make_latest(self._iteration, loader)
        _open[plan.id, loader] = self

    def _open_session(self, loaders: int) -> Session | None:
        plan = self._plan
        rank = None if plan.rank is None else plan.rank * loaders + self._loader
        ranks = None if plan.ranks is None else plan.ranks * loaders
        try:
            return Session(plan.routes, plan.reader, rank, ranks, lenient=True)
        except TenonError as error:
            if error.code != "NOT_FOUND":
                raise
        plan.routes.warn_deleted()
        return None

    def _next_epoch(self, seat: Json) -> int:
        """The feed calls an epoch unfinished while others read, though this trainer is through."""
        latest = self._plan.journal.latest()
        notes = latest.notes() if latest else []
        if not notes or not all("seat" in each for each in notes):
            return 0
        same = ["feed", "generation"] + (["name"] if self._plan.reader else [])
        if notes[0]["rank"] != self._plan.rank or any(notes[0]["seat"][x] != seat[x] for x in same):
            return 0
        return int(notes[0]["epoch"]) + all("finished" in each for each in notes)

    def _note(self, **facts: Any) -> None:
        self._iteration.note(self._loader, **facts)

    def pieces(self, ahead: bool = False) -> Iterator[tuple[Block, int] | None]:
        """Blocks, each with how many of its first rows to use. `finish` acknowledges them.

        None comes now and then while the feed waits, so that a framework can stop its thread.
        With `ahead`, a piece may be asked for while the one before it is still being read.
        """
        session = self._session
        if session is None:
            return
        quota, padding = self._even_out(session) if self._plan.rank is not None else (None, None)
        queue = BlockQueue(session, self._plan.prefetch, self._plan.via)
        for filled in self._filled(session, queue):
            if not filled:
                yield None
                continue
            if self._rows == quota:
                self._positions.append(queue.skip())
                continue
            block = queue.take()
            self._positions.append(block.position)
            rows = block.rows if quota is None else min(block.rows, quota - self._rows)
            yield self._piece(block, rows, ahead, block=[block.position, self._rows + rows])
        if quota is not None and padding and self._rows < quota and not session.ended.is_set():
            block = fetch(session, padding, self._plan.via)
            if not block.rows:
                raise TenonError(f"The block {block.id} has no rows to pad with.", "BAD_INPUT")
            while self._rows < quota:
                yield self._piece(block, min(block.rows, quota - self._rows), ahead)

    def _piece(self, source: Block, rows: int, ahead: bool, **facts: Any) -> tuple[Block, int]:
        if len(source.files) > 1:
            raise TenonError(
                f"The feed {self._plan.routes.name} has two sides. For a framework's dataset, make"
                " one over OUT/leader, OUT/follower, or OUT/merged of a join with --merge.",
                "BAD_INPUT",
            )
        # Rows that do not fill a batch are still here.
        size = self._plan.batching.size if self._plan.batching else 1
        handed = self._rows - self._latest_rows if ahead else self._rows
        self._note(handed=handed // size * size, rows=self._rows + rows, **facts)
        self._latest_rows = rows
        self._rows += rows
        return source, rows

    def _filled(self, session: Session, queue: BlockQueue) -> Iterator[bool]:
        """Says whether the queue has a block, after a pause if not, until the share is used up."""
        wanted, claimed_at = 1, None
        waits = pauses()
        while not session.ended.is_set():
            if len(queue) <= self._plan.prefetch:
                now = time.monotonic()
                if claimed_at is not None:
                    fast = now - claimed_at < _CLAIM_SECONDS and len(queue) > 0
                    wanted = min(4 * wanted, _MAX_CLAIM) if fast else max(1, wanted // 2)
                claimed_at = now
                missing = 1 + self._plan.prefetch - len(queue)
                status = queue.claim(max(wanted, missing), epoch=self._epoch)
                if status == "DELETED":
                    self.close()
                # HELD is the end too: a DataLoader asks its workers in turn, so one that waited
                # for another's blocks would keep that other from finishing them.
                if not len(queue) and status != "WAIT":
                    return
            if len(queue):
                waits = pauses()
            else:
                session.ended.wait(next(waits))
            yield len(queue) > 0

    def _even_out(self, session: Session) -> tuple[int, Json | None]:
        """How many rows to give, and the block to pad from."""
        request = {"seat": session.seat, "epoch": self._epoch}
        try:
            share = session.routes.call("POST", "/share", request)
        except TenonError as error:
            if error.code != "NOT_FOUND":
                raise
            # The first claim then learns that the feed has been deleted.
            return 0, None
        even = share["most" if self._plan.uneven == "pad" else "least"]
        quota = max(0, even - share["acknowledged"])
        left = share["rows"] - share["acknowledged"]
        padded, dropped = max(0, quota - left), max(0, left - quota)
        self._note(padded=padded, dropped=dropped)
        session.report(padded, dropped)
        if share["acknowledged"] and session.seat["ranks"] > 1:
            warnings.warn(
                f"This rank resumes epoch {self._epoch} with its old share, so the ranks may have"
                " different numbers of batches left. Restoring a position deals the rest evenly.",
                TenonWarning,
                stacklevel=2,
            )
        return quota, share.get("padding")

    def finish(self) -> None:
        if self._session is not None and not self._session.ended.is_set():
            self._note(left=True)
            self._session.leave(self._positions)
            self._note(finished=True, rows=self._rows)

    def close(self) -> None:
        if self._session is not None and not self._session.ended.is_set():
            self._session.leave()
            # At the program's exit the journal can go first.
            if self._iteration.folder.exists():
                self._note(left=True)

"""A named, durable pass over a dataset."""

import functools
import time
import uuid
import weakref
from typing import Any, Literal

from ._block_queue import check_reading
from ._columns import Batching, Columns, ColumnType
from ._epoch import Epoch, Plan, Uneven
from ._fetch import Via
from ._http import Json, Link, pauses
from ._journal import EpochReport, Journal
from ._session import Routes, Session
from .errors import TenonError
from .reader import Reader


class Feed:
    """One trainer's handle on a feed. `Client.feed` makes it."""

    def __init__(self, link: Link, view: Json) -> None:
        self.name: str = view["spec"]["name"]
        self.mode: str = view["spec"]["mode"].lower()
        self.epochs: int = view["spec"]["epochs"]
        self._follows = view["spec"]["follow"]
        self._routes = Routes(link, self.name)
        self._readers: weakref.WeakSet[Reader] = weakref.WeakSet()
        self._kept: set[Reader] = set()
        self._journal: Journal | None = None
        self._committed: dict[str, set[int]] = {}
        # In a parallel feed, an adapter's iterations and loaders share one pass.
        self._pass = str(uuid.uuid4())

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets the feed, but none of this one's readers."""
        spec = {"name": self.name, "mode": self.mode, "epochs": self.epochs}
        return Feed, (self._routes.link, {"spec": {**spec, "follow": self._follows}})

    def status(self) -> Json:
        """The feed as it stands: `state`, `blocks`, `rows`, `epochs` and `readers`."""
        return self._routes.call("GET")

    def stop_following(self) -> None:
        """Fixes the list of blocks of a feed that follows."""
        self._routes.call("POST", "/close")

    def delete(self) -> None:
        """Forgets the feed, and ends its readers. The dataset stays."""
        self._routes.call("DELETE")

    def position(self) -> Json:
        """What has been acknowledged, as JSON to keep with a checkpoint."""
        self._indexed()
        return self._routes.call("GET", "/position")

    def restore(self, position: Json) -> None:
        """Goes back, or forward, to a position. Readers that are open then fail."""
        self._indexed()
        self._routes.call("PUT", "/position", position)

    def _indexed(self) -> Json:
        # Indexing can rightly take longer than a master may be away.
        waits = pauses()
        while (view := self.status())["state"] == "INDEXING" and not self._follows:
            time.sleep(next(waits))
        return view

    def blocks(
        self,
        *,
        acknowledge: Literal["next", "commit"] = "next",
        reader: str | None = None,
        rank: int | None = None,
        ranks: int | None = None,
        prefetch: int = 1,
        via: Via = "auto",
    ) -> Reader:
        """Opens a reader, which gives blocks until the last epoch ends.

        A block is acknowledged when the next is asked for, or only by `commit`. In a parallel
        feed, `reader` names the pass to resume. Lockstep needs `rank` and `ranks`. `via="http"`
        reads from workers even where the files are at hand.
        """
        if acknowledge not in ("next", "commit"):
            raise ValueError('acknowledge is "next" or "commit".')
        check_reading(prefetch, via)
        try:
            session = Session(self._routes, reader, rank, ranks, lenient=False)
        except TenonError as error:
            if error.code != "NOT_FOUND":
                raise
            self._routes.warn_deleted()
            session = None
        opened = Reader(session, acknowledge == "commit", prefetch, via, self._kept)
        self._readers.add(opened)
        return opened

    def commit(self, steps: int | None = None, *, step_size: int = 1) -> None:
        """Acknowledges what this object's readers, and its adapter's latest iteration, have given.

        A framework reads ahead of the trainer. So give `steps`, the number taken in this
        iteration, each of `step_size` of the dataset's elements: then only blocks that lie wholly
        within them count. Without it, all count that the framework has been given in full.
        """
        if (steps is not None and steps < 0) or step_size < 1:
            raise ValueError("steps is at least 0, and step_size at least 1.")
        for reader in list(self._readers):
            if not reader.closed:
                reader.commit()
        iteration = self._journal.latest() if self._journal else None
        committed = {}
        for seat, positions in iteration.trained(steps, step_size) if iteration else ():
            before = self._committed.setdefault(seat["session"], set())
            if fresh := sorted(set(positions) - before):
                # A loader that finishes meanwhile has counted them itself, so none is lost.
                self._routes.call("POST", "/exchange", {"seat": seat, "acknowledge": fresh})
                before.update(fresh)
            committed[seat["session"]] = before
        self._committed = committed

    def last_epoch(self) -> EpochReport | None:
        """The epoch of an adapter's latest iteration, and the rows it gave, padded and dropped."""
        iteration = self._journal.latest() if self._journal else None
        return iteration.report() if iteration else None

    def as_tf_dataset(
        self,
        label: str | None = None,
        columns: Columns | None = None,
        batch_size: int | None = None,
        *,
        label_type: ColumnType = float,
        reader: str | None = None,
        rank: int | None = None,
        ranks: int | None = None,
        uneven: Uneven = "pad",
        prefetch: int = 1,
        via: Via = "auto",
    ) -> Any:
        """A `tf.data.Dataset` that gives one epoch each time it is iterated.

        Its elements are records as strings or, given `label`, `columns` and `batch_size`,
        `(features, label)` batches. `columns` is a list of names of floats, or a dict from names to
        types. In lockstep, `uneven` says how the ranks come to the same number of rows.
        """
        from ._tensorflow import dataset

        plan = self._plan(
            label, columns, batch_size, label_type, reader, rank, ranks, uneven, prefetch, via
        )
        return dataset(functools.partial(Epoch, plan), plan.batching)

    def as_torch_dataset(
        self,
        label: str | None = None,
        columns: Columns | None = None,
        batch_size: int | None = None,
        *,
        label_type: ColumnType = float,
        reader: str | None = None,
        rank: int | None = None,
        ranks: int | None = None,
        uneven: Uneven = "pad",
        prefetch: int = 1,
        via: Via = "auto",
    ) -> Any:
        """As `as_tf_dataset`, but an `IterableDataset`, for any number of DataLoader workers."""
        from ._torch import PassDataset

        plan = self._plan(
            label, columns, batch_size, label_type, reader, rank, ranks, uneven, prefetch, via
        )
        return PassDataset(functools.partial(Epoch, plan), plan.batching)

    def _plan(
        self,
        label: str | None,
        columns: Columns | None,
        batch_size: int | None,
        label_type: ColumnType,
        reader: str | None,
        rank: int | None,
        ranks: int | None,
        uneven: Uneven,
        prefetch: int,
        via: Via,
    ) -> Plan:
        check_reading(prefetch, via)
        if uneven not in ("pad", "drop"):
            raise ValueError('uneven is "pad" or "drop".')
        batching = Batching.of(label, label_type, columns, batch_size)
        if self.mode == "parallel":
            reader = reader or self._pass
        self._check_opening(reader, rank, ranks)
        self._journal = self._journal or Journal()
        return Plan(
            routes=self._routes,
            journal=self._journal,
            epochs=self.epochs,
            reader=reader,
            rank=rank,
            ranks=ranks,
            uneven=uneven,
            batching=batching,
            prefetch=prefetch,
            via=via,
        )

    def _check_opening(self, reader: str | None, rank: int | None, ranks: int | None) -> None:
        """Refuses here what would otherwise fail deep in a framework, or give no rows."""
        view = self._indexed()
        if view["state"] == "FAILED" and not view["blocks"]:
            raise TenonError(f"The feed {self.name} failed: {view['waitingFor']}", "BAD_INPUT")
        if self.mode != "lockstep":
            Session(self._routes, reader, rank, ranks, lenient=False).leave()
        # A trial seat would deal the blocks before the number of loaders is known.
        elif rank is None or ranks is None or not 0 <= rank < ranks:
            raise TenonError("Lockstep needs ranks, and a rank from 0 below it.", "BAD_INPUT")
        elif view["state"] == "USED_UP" and view["blocks"]:
            raise TenonError(
                f"The feed {self.name} is used up; create a feed of another name, or restore a"
                " position.",
                "CONFLICT",
            )

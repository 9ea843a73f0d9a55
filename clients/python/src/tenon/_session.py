"""A reader's seat at a feed, kept alive until it leaves."""

import contextlib
import os
import threading
import uuid
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote

from ._http import Json, Link
from .errors import TenonError, TenonWarning

_BEATS_PER_LEASE = 6
# Leaving only spares the others a lease's wait, so it is not worth a long one.
_LEAVING_SECONDS = 2.0


@dataclass(frozen=True)
class Routes:
    """The REST routes of one feed."""

    link: Link
    name: str

    def call(
        self, method: str, tail: str = "", body: Json | None = None, patience: float | None = None
    ) -> Json:
        return self.link.call(method, f"feeds/{quote(self.name, safe='')}{tail}", body, patience)

    def exchange(self, turn: Json, patience: float | None = None) -> Json:
        reply = self.call("POST", "/exchange", turn, patience)
        if reply["lost"]:
            warnings.warn(
                f"This reader of {self.name} was silent for longer than its lease, so"
                f" {len(reply['lost'])} of its blocks went back to the feed and count elsewhere.",
                TenonWarning,
                stacklevel=2,
            )
        return reply

    def warn_deleted(self) -> None:
        warnings.warn(f"The feed {self.name} has been deleted.", TenonWarning, stacklevel=2)


class Session:
    def __init__(
        self, routes: Routes, name: str | None, rank: int | None, ranks: int | None, lenient: bool
    ) -> None:
        opening = {"name": name, "rank": rank, "ranks": ranks, "lenient": lenient}
        self.routes = routes
        self.seat = routes.call("POST", "/readers", {"session": str(uuid.uuid4()), **opening})
        self.workers: list[str] = []
        self.ended = threading.Event()
        self._claim = 0
        self._process = os.getpid()
        # A heartbeat that arrived after the leave would seat this reader again.
        self._beating = threading.RLock()
        threading.Thread(target=self._keep_alive, name="tenon-heartbeat", daemon=True).start()

    def exchange(
        self, acknowledge: Sequence[int] = (), wanted: int = 0, epoch: int | None = None
    ) -> Json:
        turn: Json = {"acknowledge": list(acknowledge)}
        if wanted:
            self._claim += 1
            turn.update(claim=self._claim, wanted=wanted, epoch=epoch)
        reply = self._send(turn)
        if self.ended.is_set() and reply["blocks"]:
            # Another thread's leave has overtaken this claim, which seated the reader again.
            with contextlib.suppress(TenonError):
                self._send({"leave": True}, _LEAVING_SECONDS)
            reply["blocks"] = []
        return reply

    def report(self, padded: int, dropped: int) -> None:
        self._send({"padded": padded, "dropped": dropped})

    def beat(self) -> None:
        """Also renews `workers`. Whatever goes wrong, the next exchange meets it and raises."""
        with self._beating, contextlib.suppress(TenonError):
            if not self.ended.is_set():
                self._send({}, patience=0)

    def leave(self, acknowledge: Sequence[int] = ()) -> None:
        """Gives back all but `acknowledge`. It raises only if those could not be counted."""
        # A forked child inherits this object, but not the seat.
        if self._process != os.getpid() or self.ended.is_set():
            return
        self.ended.set()
        with self._beating:
            try:
                turn = {"acknowledge": list(acknowledge), "leave": True}
                self._send(turn, None if acknowledge else _LEAVING_SECONDS)
            except TenonError:
                if acknowledge:
                    raise

    def _send(self, turn: Json, patience: float | None = None) -> Json:
        reply = self.routes.exchange({"seat": self.seat, **turn}, patience)
        self.workers = reply["workers"]
        return reply

    def _keep_alive(self) -> None:
        while not self.ended.wait(self.seat["leaseMillis"] / 1000 / _BEATS_PER_LEASE):
            self.beat()

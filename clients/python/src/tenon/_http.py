"""Requests to masters and workers."""

import http.client
import json
import ssl
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from .errors import TenonError

Json = dict[str, Any]

BROKEN_LINK = (OSError, http.client.HTTPException)
# A proxy in front of a master that restarts answers with 502 or 504.
TRY_AGAIN = (502, 503, 504)
_SILENCE_SECONDS = 20.0


def pauses(longest: float = 0.5) -> Iterator[float]:
    """Seconds to wait between tries: few at first, since most waits are short."""
    pause = 0.01
    while True:
        yield pause
        pause = min(2 * pause, longest)


@dataclass
class Link:
    """Holds no connection, so that threads and a DataLoader's processes can share it."""

    masters: Sequence[str]
    token: str | None = field(repr=False)
    patience: float
    ca_file: str | None
    _current: int = 0

    def __post_init__(self) -> None:
        if not self.masters:
            raise ValueError("A client needs the URL of a master.")
        for url in self.masters:
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or not parts.hostname:
                raise ValueError(f"{url!r} is no URL of a master; write http://HOST:PORT.")

    def send(
        self, method: str, url: str, body: Json | None = None, timeout: float = _SILENCE_SECONDS
    ) -> tuple[int, bytes]:
        """One try. It follows no redirect, so the token goes only where it was meant to."""
        parts = urlsplit(url)
        connection = (
            http.client.HTTPSConnection(
                parts.netloc,
                timeout=timeout,
                context=ssl.create_default_context(cafile=self.ca_file),
            )
            if parts.scheme == "https"
            else http.client.HTTPConnection(parts.netloc, timeout=timeout)
        )
        headers = {} if body is None else {"Content-Type": "application/json"}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        target = f"{parts.path}?{parts.query}" if parts.query else parts.path
        try:
            payload = None if body is None else json.dumps(body).encode()
            connection.request(method, target, payload, headers)
            response = connection.getresponse()
            return response.status, response.read()
        except ssl.SSLCertVerificationError as error:
            raise TenonError(
                f"The certificate of {parts.netloc} is not trusted ({error.verify_message});"
                " give the client a ca_file.",
                "UNAUTHORIZED",
            ) from error
        finally:
            connection.close()

    def call(
        self, method: str, route: str, body: Json | None = None, patience: float | None = None
    ) -> Json:
        """Asks the masters in turn until one answers. Every route is safe to repeat."""
        patience = self.patience if patience is None else patience
        deadline = time.monotonic() + patience
        timeout = min(max(patience, 1.0), _SILENCE_SECONDS)
        waits = pauses()
        while True:
            first = self._current
            for step in range(len(self.masters)):
                index = (first + step) % len(self.masters)
                master = self.masters[index].rstrip("/")
                try:
                    status, answer = self.send(method, f"{master}/api/v1/{route}", body, timeout)
                except BROKEN_LINK as error:
                    reason = f"{master}: {error}"
                    continue
                if status in TRY_AGAIN:
                    reason = f"{master}: {_problem(status, answer)}"
                    continue
                self._current = index
                if status >= 300:
                    raise _problem(status, answer)
                return dict(json.loads(answer)) if answer else {}
            if time.monotonic() >= deadline:
                raise TenonError(f"No master served in {patience:g} s ({reason}).", "UNAVAILABLE")
            time.sleep(next(waits))


def _problem(status: int, answer: bytes) -> TenonError:
    try:
        problem = json.loads(answer)
        return TenonError(problem["detail"], problem["code"])
    except (ValueError, KeyError, TypeError):
        return TenonError(f"HTTP {status}: {answer[:200].decode(errors='replace')}")

"""Gets a block's bytes from storage or from a worker, and checks them."""

import random
import time
import zlib
from typing import Literal
from urllib.parse import quote

from ._http import BROKEN_LINK, Json, pauses
from ._session import Session
from .block import Block, File
from .errors import DigestError, TenonError

Via = Literal["auto", "http"]

_REFUSALS = {400: "BAD_INPUT", 401: "UNAUTHORIZED", 403: "FORBIDDEN", 404: "NOT_FOUND"}


def fetch(session: Session, leased: Json, via: Via) -> Block:
    return Block(leased, [_file(session, part, via) for part in leased["files"]])


def _file(session: Session, part: Json, via: Via) -> File:
    data = _from_storage(part) if via == "auto" else None
    if data is not None and _agrees(data, part):
        return File(part["side"], part["path"], True, data)
    try:
        # This machine may have another file under the same path.
        return File(part["side"], part["path"], False, _from_workers(session, part))
    except TenonError as error:
        if data is None or isinstance(error, DigestError):
            raise
        raise _changed(part) from error


def _from_storage(part: Json) -> bytes | None:
    try:
        with open(part["path"], "rb") as file:
            return file.read(part["length"] + 1)
    except OSError:
        return None


def _from_workers(session: Session, part: Json) -> bytes:
    link = session.routes.link
    deadline = time.monotonic() + link.patience
    waits = pauses()
    reason = "the cluster has none"
    while True:
        workers = random.SystemRandom().sample(known := session.workers, len(known))
        refusals = []
        for worker in workers:
            url = f"{worker.rstrip('/')}/blocks?path={quote(part['path'], safe='')}"
            try:
                status, data = link.send("GET", url)
            except BROKEN_LINK as error:
                reason = f"{worker}: {error}"
                continue
            if status == 200 and _agrees(data, part):
                return data
            reason = f"{worker}: HTTP {status}, {data[:200].decode(errors='replace')}"
            if status == 200:
                refusals.append(_changed(part))
            elif status in _REFUSALS:
                refusals.append(
                    TenonError(f"{part['path']} cannot be had from {reason}", _REFUSALS[status])
                )
        if workers and len(refusals) == len(workers):
            raise refusals[0]
        if time.monotonic() >= deadline or session.ended.wait(next(waits)):
            raise TenonError(
                f"No worker served {part['path']} in {link.patience:g} s ({reason}).", "UNAVAILABLE"
            )
        session.beat()


def _agrees(data: bytes, part: Json) -> bool:
    return bool(len(data) == part["length"] and zlib.crc32(data) == part["crc32"])


def _changed(part: Json) -> TenonError:
    return DigestError(
        f"{part['path']} has another length or CRC-32 than when it was indexed. The folder may"
        " have changed; a new feed with reindex=True reads it again.",
        "BAD_INPUT",
    )

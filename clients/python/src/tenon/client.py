"""The way in: jobs and feeds of one cluster."""

import os
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal
from urllib.parse import quote

from ._http import Json, Link, pauses
from .errors import TenonError
from .feed import Feed

PathLike = str | os.PathLike[str]


class Client:
    """A cluster, reached through any of its masters.

    `token` defaults to `TENON_TOKEN`. `patience` is how many seconds the masters, or all the
    workers, may be away before a call fails. `ca_file` holds the certificates to trust, as PEM.
    """

    def __init__(
        self,
        url: str | Sequence[str] = "http://127.0.0.1:8080",
        *,
        token: str | None = None,
        patience: float = 120.0,
        ca_file: PathLike | None = None,
    ) -> None:
        self._link = Link(
            [each.strip() for each in (url.split(",") if isinstance(url, str) else url)],
            os.environ.get("TENON_TOKEN") if token is None else token,
            patience,
            None if ca_file is None else os.fspath(ca_file),
        )

    def submit(self, type: str, spec: Mapping[str, Any], *, key: str | None = None) -> Json:
        """Starts a job and returns it. One `key` makes one job, however often it is sent."""
        request = {"type": type, "spec": dict(spec), "key": key or str(uuid.uuid4())}
        return self._link.call("POST", "jobs", request)

    def job(self, id: int) -> Json:
        """A job as it stands: `state`, `stages`, `waitingFor`, `result` and `failure`."""
        return self._link.call("GET", f"jobs/{id:d}")

    def wait(
        self, id: int, *, timeout: float | None = None, watch: Callable[[Json], None] | None = None
    ) -> Json:
        """Returns the job once it has succeeded, else raises. `watch` sees each change."""
        began = time.monotonic()
        waits = pauses()
        seen = None
        while True:
            job = self.job(id)
            if seen and job["submittedAt"] != seen["submittedAt"]:
                raise TenonError(f"The tracker's store has lost job {id}; submit it again.")
            if watch and job != seen:
                watch(job)
            seen = job
            if job["state"] == "SUCCEEDED":
                return job
            if job["state"] == "CANCELLED":
                raise TenonError(f"Job {id} was cancelled.")
            if job["state"] == "FAILED":
                failure = job["failure"]
                raise TenonError(f"Job {id} failed: {failure['message']}", failure["code"])
            if timeout is not None and time.monotonic() - began >= timeout:
                why = f"; it waits for {job['waitingFor']}" if job.get("waitingFor") else ""
                raise TimeoutError(f"Job {id} still runs after {timeout:g} s{why}.")
            time.sleep(next(waits))

    def cancel(self, id: int) -> Json:
        """Ends a job, and returns it."""
        return self._link.call("POST", f"jobs/{id:d}/cancel")

    def join(
        self,
        leader: PathLike,
        follower: PathLike,
        out: PathLike,
        *,
        key: str | Sequence[str] | None = None,
        **options: Any,
    ) -> Json:
        """Runs a join to its end. `options` are those of its REST spec, in snake case."""
        spec = {_camel_case(name): value for name, value in options.items()}
        spec.update(leader=_place(leader), follower=_place(follower), out=_place(out))
        for name in spec.keys() & {"excludeKeys", "followerExcludeKeys"}:
            spec[name] = _place(spec[name])
        if key is not None:
            spec["key"] = [key] if isinstance(key, str) else list(key)
        return self.wait(self.submit("join", spec)["id"])

    def build(self, spec: Mapping[str, Any], **options: Any) -> Json:
        """Runs a build to its end. `spec` is what its file would hold; `options` win over it."""
        whole = _with_places({**spec, **options})
        if "leader" in whole:
            whole["leader"] = _with_places(whole["leader"])
        if "add" in whole:
            whole["add"] = [
                {kind: _with_places(fields) for kind, fields in step.items()}
                for step in whole["add"]
            ]
        return self.wait(self.submit("build", whole)["id"])

    def feed(
        self,
        name: str,
        dataset: PathLike | None = None,
        mode: Literal["shared", "parallel", "lockstep"] = "shared",
        epochs: int = 1,
        seed: int = 0,
        *,
        start: int | None = None,
        end: int | None = None,
        follow: bool = False,
        after: str | None = None,
        lease: float = 15.0,
        reindex: bool = False,
    ) -> Feed:
        """Creates a feed, or joins the one with these settings. A name alone looks one up."""
        settings = {
            "mode": mode.upper(),
            "epochs": epochs,
            "seed": seed,
            "from": start,
            "to": end,
            "follow": follow,
            "after": after,
            "leaseMillis": round(lease * 1000),
            "reindex": reindex,
        }
        if dataset is None:
            return Feed(self._link, self._link.call("GET", f"feeds/{quote(name, safe='')}"))
        spec = {"name": name, "dataset": _place(dataset), **settings}
        return Feed(self._link, self._link.call("POST", "feeds", spec))


def _camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


def _with_places(fields: Mapping[str, Any]) -> dict[str, Any]:
    named = {name.replace("_", "-"): value for name, value in fields.items()}
    for name in named.keys() & {"input", "out", "exclude-keys", "excludeKeys"}:
        named[name] = _place(named[name])
    return named


def _place(path: PathLike) -> str:
    text = os.fspath(path)
    return text if text.startswith(("source:", "peer:", "s3:/")) else os.path.realpath(text)

"""The way in: jobs and feeds of one cluster."""

import contextlib
import dataclasses
import os
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal
from urllib.parse import quote

from ._calls import Calls
from ._http import Json, Link, pauses
from ._jobs import Jobs
from ._specs import PathLike, place
from .errors import TenonError
from .feed import Feed
from .result import JobResult, Rows, Scratch


class Client(Calls[JobResult]):
    """A cluster, reached through any of its masters.

    `token` defaults to `TENON_TOKEN`. `patience` is how many seconds the masters, or all the
    workers, may be away before a call fails. `ca_file` holds the certificates to trust, as PEM.
    It has `join`, `build`, `train` and `score` as the package does, and there a bare number is a
    span in milliseconds.
    """

    def __init__(
        self,
        url: str | Sequence[str] = "http://127.0.0.1:8080",
        *,
        token: str | None = None,
        patience: float = 120.0,
        ca_file: PathLike | None = None,
    ) -> None:
        super().__init__(_ClusterJobs(self))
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
        keep_row_order: bool = False,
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
            "keepRowOrder": keep_row_order,
        }
        if dataset is None:
            return Feed(self._link, self._link.call("GET", f"feeds/{quote(name, safe='')}"))
        spec = {"name": name, "dataset": place(dataset), **settings}
        return Feed(self._link, self._link.call("POST", "feeds", spec))


class _ClusterJobs(Jobs[JobResult]):
    bare_spans = True

    def __init__(self, client: Client) -> None:
        self._client = client

    def scratch(self, out: str | None) -> Scratch:
        """Workers must see it, so it lies beside the output."""
        if out is None or out.startswith("s3:"):
            raise ValueError("On a cluster, a job needs out; and tables need it on a shared disk.")
        return Scratch(os.path.dirname(out))

    def run(self, kind: str, spec: Json, watch: Callable[[Json], None]) -> Json:
        key = str(uuid.uuid4())
        try:
            return self._client.wait(self._client.submit(kind, spec, key=key)["id"], watch=watch)
        except KeyboardInterrupt:
            # By its key, since the interrupt may have come before the job's number did.
            impatient = dataclasses.replace(self._client._link, patience=5.0)
            with contextlib.suppress(TenonError):
                job = impatient.call("POST", "jobs", {"type": kind, "spec": spec, "key": key})
                impatient.call("POST", f"jobs/{job['id']}/cancel")
            raise

    def result(
        self, job: Json, out: str, scratch: Scratch | None, sides: Mapping[str, Rows]
    ) -> JobResult:
        result = JobResult(job["result"], out, scratch, sides)
        result.update(job)
        return result

"""From a call's arguments to a spec, and from the finished job to its result."""

import json
import os
import shutil
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

from . import _formats, _launcher, _specs, _tables
from ._http import Json
from ._progress import Progress
from ._specs import PathLike, place
from .errors import TenonWarning
from .result import Finished, Result, Rows, Scratch

R = TypeVar("R", bound=Result)
_ROW_NUMBER = "_tenon_row"


class Table(Protocol):
    """A table of pandas, Polars or Arrow."""

    @property
    def columns(self) -> Any: ...


Input = PathLike | Result | Table


class Model(Finished):
    """A trained model, whose `model.json` lies in `out`."""

    def __init__(self, report: Json, out: str, scratch: Scratch | None, jobs: "Jobs[Any]") -> None:
        super().__init__(report, out, scratch)
        self._jobs = jobs

    def score(self, input: Input, out: PathLike | None = None, **options: Any) -> Result:
        """As `tenon.score` with this model. On a cluster, `out` is by default beside the model."""
        result: Result = self._jobs.score(input, self, out, **options)
        return result

    def save(self, folder: PathLike) -> None:
        """Copies the model into a new folder, which `tenon.score` and the command take."""
        self._check_own()
        shutil.copytree(self.out, folder)


class _Places:
    """One job's output folder, and the files that its tables are written to."""

    def __init__(self, jobs: "Jobs[Any]", out: PathLike | None, near: str | None = None) -> None:
        self._jobs = jobs
        self.owner = jobs.scratch(near) if out is None else None
        self.out = place(out) if out is not None else str(self.owner and self.owner.path / "out")
        self._inputs: list[Scratch] = []
        self.origins: list[_tables.Origins] = []

    def path(self, given: Any) -> str:
        origins: _tables.Origins = {}
        if isinstance(given, str | os.PathLike):
            path = place(given)
        elif isinstance(given, Result):
            rows = given._rows(None)
            path, origins = rows.path, rows.origins
        else:
            self._inputs.append(self._jobs.scratch(self.out))
            path = str(self._inputs[-1].path / "table.parquet")
            origins = _tables.write(given, Path(path))
        self.origins.append(origins)
        return path

    def spec(self, options: Mapping[str, Any]) -> Json:
        lists = {
            name: self.path(value)
            for name, value in options.items()
            if name.endswith("exclude_keys") and value is not None
        }
        return _specs.spec({**options, **lists, "out": self.out}, self._jobs.bare_spans)


class Jobs(ABC, Generic[R]):
    # Whether a number with no unit is a span in milliseconds.
    bare_spans = False

    @abstractmethod
    def scratch(self, out: str | None) -> Scratch:
        """A folder that a job with this output can read and write."""

    @abstractmethod
    def run(self, kind: str, spec: Json, watch: Callable[[Json], None]) -> Json:
        """Returns the job, with its `result`, once it has succeeded. An interrupt ends it."""

    @abstractmethod
    def result(self, job: Json, out: str, scratch: Scratch | None, sides: Mapping[str, Rows]) -> R:
        """The scratch folder is the result's own, if it has one."""

    def _finish(self, kind: str, spec: Json, progress: bool) -> Json:
        with Progress(progress) as shown:
            job = self.run(kind, spec, shown.show)
        for warning in job["result"].get("warnings", []):
            warnings.warn(warning, TenonWarning, stacklevel=4)
        return job

    def join(
        self, leader: Input, follower: Input, out: PathLike | None, progress: bool, **options: Any
    ) -> R:
        places = _Places(self, out)
        spec: Json = {"leader": places.path(leader), "follower": places.path(follower)}
        spec |= {"merge": True, "outFormat": "parquet"} if out is None else {}
        spec |= places.spec(options)
        job = self._finish("join", spec, progress)
        own = [side for side in ("leader", "follower") if not spec[side].startswith("peer:")]
        keys = [*spec.get("key", ["example_id"]), *spec.get("followerKey", [])]
        leaders, followers, *_ = places.origins
        sides = {
            side: Rows(f"{places.out}/{side}", _tables.of_join(leaders, followers, side), keys)
            for side in (["merged"] if spec.get("merge") else own)
        }
        return self.result(job, places.out, places.owner, sides)

    def build(self, spec: PathLike | Mapping[str, Any], progress: bool, **options: Any) -> R:
        if not isinstance(spec, Mapping):
            spec = _launcher.run("build", place(spec), "--print-spec")
        places = _Places(self, options["out"] or spec.get("out"))
        whole = _specs.build(spec, {**options, "out": places.out}, places.path)
        job = self._finish("build", whole, progress)
        origins = {name: each for one in reversed(places.origins) for name, each in one.items()}
        folder = places.out if "each" in whole else f"{places.out}/merged"
        return self.result(job, places.out, places.owner, {"merged": Rows(folder, origins)})

    def train(self, input: Input, out: PathLike | None, progress: bool, **options: Any) -> Model:
        places = _Places(self, out)
        init = options["init"] and _model_path(options["init"])
        spec = {"input": places.path(input), **places.spec({**options, "init": init})}
        return Model(
            self._finish("train", spec, progress)["result"], places.out, places.owner, self
        )

    def score(
        self,
        input: Input,
        model: Model | PathLike,
        out: PathLike | None,
        progress: bool = True,
        **options: Any,
    ) -> R:
        path = _model_path(model)
        places = _Places(self, out, near=path)
        key = _specs.spec({"key": options.get("key") or None}, False).get("key") or _key_of(path)
        rows = Rows(places.out, keys=key)
        if out is None and not isinstance(input, str | os.PathLike | Result):
            # Scores are CSV, so a table's keys are kept here with their types. It may have none.
            table, dtypes = _tables.to_arrow(input)
            kept = [name for name in key if options.get("key") or name in table.column_names]
            origins = _tables.origins(input, table, dtypes, table.schema)
            rows = Rows(places.out, origins, numbered=table.select(kept))
            numbers = _formats.arrow().array(range(len(table)), "int64")
            input = table.append_column(_ROW_NUMBER, numbers)
            options["key"] = _ROW_NUMBER
        spec = {"input": places.path(input), "model": path, **places.spec(options)}
        job = self._finish("score", spec, progress)
        return self.result(job, places.out, places.owner, {"merged": rows})


def _model_path(model: Model | PathLike) -> str:
    if isinstance(model, Model):
        model._check_own()
        return model.out
    return place(model)


def _key_of(model: str) -> list[str]:
    """Empty for a model that is not on this machine."""
    file = Path(model, "model.json") if os.path.isdir(model) else Path(model)
    return list(json.loads(file.read_bytes()).get("key", [])) if file.is_file() else []


class LocalJobs(Jobs[Result]):
    """Runs each job in a process of its own, with no cluster."""

    def scratch(self, out: str | None) -> Scratch:
        return Scratch()

    def run(self, kind: str, spec: Json, watch: Callable[[Json], None]) -> Json:
        scratch = Scratch()
        file = scratch.path / "job.json"
        file.write_text(json.dumps({"type": kind, "spec": spec}))
        return {"result": _launcher.run("submit", str(file), "--json-progress", watch=watch)}

    def result(
        self, job: Json, out: str, scratch: Scratch | None, sides: Mapping[str, Rows]
    ) -> Result:
        return Result(job["result"], out, scratch, sides)

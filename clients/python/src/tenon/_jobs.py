"""From a call's arguments to a spec, and from the finished job to its result."""

import json
import os
import re
import shutil
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

from . import _launcher, _specs, _tables
from ._http import Json
from ._messages import with_keywords
from ._places import Places, declared
from ._progress import Progress
from ._pyarrow import arrow
from ._reports import printable
from ._specs import PathLike, place
from .errors import TenonError, TenonWarning
from .result import ROW_NUMBER, Finished, Result, Rows, Scratch

R = TypeVar("R", bound=Result)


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

    def _spec(self, places: Places, options: Mapping[str, Any]) -> Json:
        lists = {
            name: places.path(value, name)
            for name, value in options.items()
            if name.endswith("exclude_keys") and value is not None
        }
        return _specs.spec({**options, **lists, "out": places.out}, self.bare_spans)

    def _finish(self, kind: str, spec: Json, places: Places, progress: bool) -> Json:
        try:
            with Progress(progress) as shown:
                job = self.run(kind, spec, shown.show)
        except TenonError as error:
            raise TenonError(
                printable(places.explain(with_keywords(error.detail))), error.code
            ) from None
        said = job["result"].get("warnings", [])
        said[:] = map(with_keywords, said)
        for warning in said:
            warnings.warn(printable(places.explain(warning)), TenonWarning, stacklevel=4)
        return job

    def join(
        self, leader: Input, follower: Input, out: PathLike | None, progress: bool, **options: Any
    ) -> R:
        places = Places(self.scratch, out)
        spec: Json = {"leader": places.path(leader, "leader")}
        spec["follower"] = places.path(follower, "follower")
        spec |= {"merge": True, "outFormat": "parquet"} if out is None else {}
        spec |= self._spec(places, options)
        job = self._finish("join", spec, places, progress)
        own = [side for side in ("leader", "follower") if not spec[side].startswith("peer:")]
        texts = [*spec.get("key", ["example_id"]), *spec.get("followerKey", [])]
        for side, prefix in (("leader", ""), ("follower", ""), ("follower", "follower_")):
            texts += [
                prefix + name for name, kind in declared(spec, side).items() if kind == "text"
            ]
        origins = (
            {"merged": places.of_merged(spec)}
            if spec.get("merge")
            else {side: places.of_side(spec, side) for side in own}
        )
        sides = {side: Rows(f"{places.out}/{side}", each, texts) for side, each in origins.items()}
        return self.result(job, places.out, places.owner, sides)

    def build(self, spec: PathLike | Mapping[str, Any], progress: bool, **options: Any) -> R:
        if not isinstance(spec, Mapping):
            spec = _launcher.run("build", place(spec), "--print-spec")
        places = Places(self.scratch, options["out"] or spec.get("out"))
        whole = _specs.build(spec, {**options, "out": places.out}, places.path)
        job = self._finish("build", whole, places, progress)
        folder = places.out if "each" in whole else f"{places.out}/merged"
        texts = [each["name"] for each in job["result"]["columns"] if each["type"] == "text"]
        rows = Rows(folder, places.of_build(job["result"]), texts)
        return self.result(job, places.out, places.owner, {"merged": rows})

    def train(self, input: Input, out: PathLike | None, progress: bool, **options: Any) -> Model:
        places = Places(self.scratch, out)
        init = options["init"] and _model_path(options["init"])
        spec = {
            "input": places.path(input, "input"),
            **self._spec(places, {**options, "init": init}),
        }
        # Parquet has lost that these are categories, and numbers among them would train as such.
        spec["categorical"] = spec.get("categorical", []) + [
            name
            for name, each in places.origins[spec["input"]].items()
            if each.categories is not None
            and name in spec.get("select", [name])
            and name not in spec.get("drop", [])
        ]
        report = self._finish("train", spec, places, progress)["result"]
        return Model(report, places.out, places.owner, self)

    def score(
        self,
        input: Input,
        model: Model | PathLike,
        out: PathLike | None,
        progress: bool = True,
        **options: Any,
    ) -> R:
        path = _model_path(model)
        places = Places(self.scratch, out, near=path)
        spec = {"model": path, **self._spec(places, options)}
        key = spec.get("key") or _key_of(path)
        if isinstance(input, str | os.PathLike | Result):
            origins = input._types() if isinstance(input, Result) else {}
            rows = Rows(places.out, origins, key, scores=True)
        else:
            # Scores are CSV, so a table's keys are kept here with their types. It may have none.
            table, dtypes = _tables.to_arrow(input)
            kept = [name for name in key if name in table.column_names]
            origins = _tables.origins(input, table, dtypes, table.schema, "")
            index = getattr(input, "index", None) if _tables.library(input) == "pandas" else None
            rows = Rows(places.out, origins, key, True, table.select(kept), index)
            numbers = arrow().array(range(len(table)), "int64")
            input = table.append_column(ROW_NUMBER, numbers)
            spec["key"] = [*spec.get("key", kept), ROW_NUMBER]
            spec |= {"select": [*spec["select"], ROW_NUMBER]} if "select" in spec else {}
        spec["input"] = places.path(input, "input")
        job = self._finish("score", spec, places, progress)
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
        try:
            return {"result": _launcher.run("submit", str(file), "--json-progress", watch=watch)}
        except TenonError as error:
            prefix = re.escape(str(file)) + "(, line 1)?: "
            raise TenonError(re.sub(prefix, "", error.detail), error.code) from None

    def result(
        self, job: Json, out: str, scratch: Scratch | None, sides: Mapping[str, Rows]
    ) -> Result:
        return Result(job["result"], out, scratch, sides)

"""Turns Python's values into those of a job's spec."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import date, timedelta
from typing import Any

from ._http import Json
from ._options import OPTIONS

PathLike = str | os.PathLike[str]
Span = str | timedelta | int
Size = str | int
Time = str | date

_SPANS = {"d": 86_400_000, "h": 3_600_000, "m": 60_000, "s": 1000, "ms": 1}
_TYPES = {str: "text", int: "int64", float: "double", bool: "boolean"}
_KINDS = dict(OPTIONS.values())


def place(path: PathLike) -> str:
    text = os.fspath(path)
    return (
        text
        if text.startswith(("source:", "peer:", "s3:/"))
        else os.path.realpath(os.path.expanduser(text))
    )


def spec(options: Mapping[str, Any], bare_spans: bool) -> Json:
    """Of a join, a training or a scoring. `bare_spans` takes a number for milliseconds."""
    return {
        _camel_case(name): _value(name, _plain(value), bare_spans)
        for name, value in options.items()
        if value is not None
    }


def _camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


def _plain(value: Any) -> Any:
    """A NumPy scalar as Python's own."""
    if type(value).__module__ != "numpy" or getattr(value, "shape", None) != ():
        return value
    kind = value.dtype.kind
    return (value.astype(f"{kind}8[us]") if kind in "mM" else value).item()


def _value(name: str, value: Any, bare_spans: bool) -> Any:
    kind = _KINDS.get(name)
    if kind == "SPAN":
        return _span(name, value) if isinstance(value, str) else _millis(name, value, bare_spans)
    if kind in ("NAMES", "LINES"):
        return _listed(value)
    if kind == "LINES_OF_NAMES":
        return [_listed(key) for key in ([value] if isinstance(value, str) else value)]
    if name in ("excludeKeys", "followerExcludeKeys"):
        return place(value)
    return _as_typed(name, value)


def _listed(value: Any) -> list[Any]:
    """A pandas column can be named by a number."""
    several = isinstance(value, Iterable) and not isinstance(value, str)
    return [str(each) for each in (value if several else [value])]


def _span(name: str, text: str) -> str:
    """The job reads the text, but would take these two for milliseconds."""
    if text.endswith("MS"):
        raise ValueError(f"{name}={text!r} may mean months, as in pandas; write mo or ms.")
    if re.fullmatch(r"[\d_]+", text) and text != "0":
        raise ValueError(f"{name}={text!r} has no unit; write '{text}s', or give a timedelta.")
    return text


def _millis(name: str, span: timedelta | int, bare_spans: bool) -> int:
    if isinstance(span, timedelta):
        millis, rest = divmod(span, timedelta(milliseconds=1))
        if rest:
            raise ValueError(f"{name} is a whole number of milliseconds, which {span} is not.")
        return millis
    if span and not bare_spans:
        raise ValueError(f"{name}={span} has no unit; write '{span}s', or give a timedelta.")
    return span


def _as_typed(name: str, value: Any) -> Any:
    """Times and spans as they would stand in a file."""
    value = _plain(value)
    if isinstance(value, type) and value in _TYPES:
        return _TYPES[value]
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, timedelta):
        millis = _millis(name, value, False)
        return next(f"{millis // size}{unit}" for unit, size in _SPANS.items() if not millis % size)
    if name == "observed" and not isinstance(value, str):
        return "..".join(_as_typed("", end) or "" for end in value)
    if isinstance(value, Mapping):
        return {inner: _as_typed(inner, each) for inner, each in value.items()}
    if isinstance(value, list | tuple):
        return [_as_typed("", each) for each in value]
    return value


def build(
    recipe: Mapping[str, Any], options: Mapping[str, Any], path: Callable[[Any, str], str]
) -> Json:
    """The options win over the recipe's fields. `path` gives each input's, by its role."""

    def fields(given: Mapping[str, Any], role: str = "") -> Json:
        named = {
            re.sub("_|(?=[A-Z])", "-", name.rstrip("_")).lower(): value
            for name, value in given.items()
            if value is not None
        }
        for name in named.keys() & {"input", "exclude-keys"}:
            named[name] = path(named[name], role if name == "input" else name)
        if "out" in named:
            named["out"] = place(named["out"])
        return named

    whole = fields(recipe) | fields(options)
    if "lines" in whole.get("places", {}):
        # Line 0 says that a field is not the file's.
        lines = whole["places"]["lines"] | dict.fromkeys(fields(options), 0)
        whole["places"] = whole["places"] | {"lines": lines}
    if "leader" in whole:
        leader = whole["leader"]
        whole["leader"] = fields(leader if type(leader) is dict else {"input": leader}, "leader")
    if "add" in whole:
        whole["add"] = [
            {kind: fields(each, f"add[{at}]") for kind, each in step.items()}
            for at, step in enumerate(whole["add"])
        ]
    # A dict has no lines, so a refusal names the field by its path.
    return {"places": {}} | dict(_as_typed("", whole))

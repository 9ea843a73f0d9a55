"""JSON lines as an Arrow table, with every value as it is written.

pyarrow's reader takes a text for a timestamp and a large integer for a float, block by block.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any

from ._pyarrow import arrow

_NOT_FINITE = ("NaN", "Infinity", "-Infinity")
_FLOAT_DIGITS = 17
_MAX_DIGITS = 76


def lines(data: bytes) -> Iterator[bytes]:
    return (line for line in data.split(b"\n") if line.strip())


def table(blocks: Iterable[bytes]) -> Any:
    rows = []
    for data in blocks:
        rows += json.loads(b"[%s]" % b",".join(lines(data)), parse_float=_fraction)
    return arrow().table(_fields(rows))


def _fraction(text: str) -> float | Decimal:
    """A float, unless the text has more digits than a program would print for one."""
    if len(text) <= _FLOAT_DIGITS:
        return float(text)
    exact = Decimal(text)
    digits = "".join(map(str, exact.as_tuple().digits)).rstrip("0")
    rounded = float(text)
    return rounded if len(digits) <= _FLOAT_DIGITS or Decimal(rounded) == exact else exact


def _fields(rows: Sequence[Any]) -> dict[str, Any]:
    names = dict.fromkeys(name for row in rows if row for name in row)
    return {name: _array([row.get(name) if row else None for row in rows]) for name in names}


def _array(values: list[Any]) -> Any:
    pa = arrow()
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {dict} and any(values):
        fields = _fields(values)
        nulls = pa.array([value is None for value in values])
        return pa.StructArray.from_arrays(list(fields.values()), list(fields), mask=nulls)
    if kinds == {list}:
        items: list[Any] = []
        starts = []
        for value in values:
            starts.append(None if value is None else len(items))
            items += value or ()
        return pa.ListArray.from_arrays(pa.array([*starts, len(items)], "int32"), _array(items))
    if kinds <= {str} or kinds in ({bool}, {float}, {dict}):
        return pa.array(values)
    numbers = _numbers(values, kinds) if kinds <= {int, float, Decimal, str} else None
    if numbers is not None:
        return numbers
    # No one type holds these, so each is its JSON.
    return pa.array([None if value is None else _text(value) for value in values], "string")


def _numbers(values: list[Any], kinds: set[type]) -> Any:
    """The first type that holds them all unchanged, or None."""
    pa = arrow()
    present = [value for value in values if value is not None]
    if kinds == {int}:
        for kind, least in (("int64", -(2**63)), ("uint64", 0)):
            if least <= min(present) and max(present) < least + 2**64:
                return pa.array(values, kind)
    elif all(map(_is_float, present)):
        return pa.array([None if value is None else float(value) for value in values], "float64")
    if str in kinds:
        return None
    exact = [None if value is None else Decimal(str(value)) for value in values]
    if not all(each.is_finite() for each in exact if each is not None):
        return None
    shapes = [each.as_tuple() for each in exact if each is not None]
    scale = max(0, *(-int(shape.exponent) for shape in shapes))
    digits = scale + max(1, *(len(shape.digits) + int(shape.exponent) for shape in shapes))
    if digits > _MAX_DIGITS:
        return None
    return pa.array(exact, (pa.decimal128 if digits <= 38 else pa.decimal256)(digits, scale))


def _is_float(value: Any) -> bool:
    if isinstance(value, int):
        return abs(value) <= 2**53
    return isinstance(value, float) or value in _NOT_FINITE


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_text(name)}:{_text(each)}" for name, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_text, value)) + "]"
    return str(value) if isinstance(value, Decimal) else json.dumps(value, ensure_ascii=False)

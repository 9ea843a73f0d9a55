"""Reads features from a serialized `tf.train.Example`, with no protobuf library."""

import struct
from collections.abc import Container, Iterator

Values = list[bytes] | list[float] | list[int]

_BYTES_LIST, _FLOAT_LIST, _INT64_LIST = 1, 2, 3
_VARINT, _DELIMITED = 0, 2
_FIXED_WIDTHS = {1: 8, 5: 4}


def features(example: bytes, wanted: Container[str] | None) -> dict[str, Values]:
    """With no `wanted`, all. Raises ValueError for bytes that are no Example."""
    found = {}
    try:
        for number, entries in _fields(example):
            for _, entry in _fields(entries) if number == 1 else ():
                pair = dict(_fields(entry))
                name = pair.get(1, b"").decode()
                if wanted is None or name in wanted:
                    found[name] = _values(pair.get(2, b""))
    except (IndexError, KeyError, struct.error) as error:
        raise ValueError("the record is no tf.train.Example") from error
    return found


def _values(feature: bytes) -> Values:
    for kind, body in _fields(feature):
        parts = [part for _, part in _fields(body)]
        if kind == _BYTES_LIST:
            return parts
        # Joined, numbers that were written one by one look as packed ones do.
        packed = b"".join(parts)
        if kind == _FLOAT_LIST:
            return list(struct.unpack(f"<{len(packed) // 4}f", packed))
        if kind == _INT64_LIST:
            return list(_signed(packed))
    return []


def _signed(packed: bytes) -> Iterator[int]:
    at = 0
    while at < len(packed):
        value, at = _varint(packed, at)
        yield value - (1 << 64) if value >> 63 else value


def _fields(message: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(message):
        tag, start = _varint(message, at)
        if tag & 7 == _DELIMITED:
            length, start = _varint(message, start)
            at = start + length
        elif tag & 7 == _VARINT:
            _, at = _varint(message, start)
        else:
            at = start + _FIXED_WIDTHS[tag & 7]
        if at > len(message):
            raise IndexError(at)
        yield tag >> 3, message[start:at]


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while data[at] & 0x80:
        value |= (data[at] & 0x7F) << shift
        shift += 7
        at += 1
    return value | data[at] << shift, at + 1

"""Tells a file's format by its content, and splits it into records."""

import base64
import csv
import gzip
import io
import json
import struct
import zlib
from collections.abc import Iterator, Sequence
from typing import Any, Literal

from . import _json_lines, _times
from ._example import features
from ._pyarrow import arrow
from .errors import TenonError

Record = bytes | dict[str, Any]
Kind = Literal["parquet", "jsonl", "csv", "tfrecord"]


class TypedRow(dict[str, Any]):
    """A row of Parquet or JSON lines. Unlike a CSV's, its values have their types."""


_HEADER = struct.Struct("<QI")
_FOOTER_BYTES = 4
# Enough of a compressed file to hold its first bytes.
_HEAD_BYTES = 1 << 16
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS
_ZSTD = b"\x28\xb5\x2f\xfd"
_PARQUET = b"PAR1"
_PARQUET_BATCH = 4096


def _masked_crc32c(data: bytes) -> int:
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = (crc >> 1) ^ (0x82F63B78 if crc & 1 else 0)
    crc ^= 0xFFFFFFFF
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF


def _is_tfrecord(data: bytes) -> bool:
    return len(data) >= _HEADER.size and _HEADER.unpack_from(data)[1] == _masked_crc32c(data[:8])


def _compression(data: bytes) -> str:
    # A record's length can begin with either magic number, so its checksum is asked first.
    if len(data) < 2 or _is_tfrecord(data):
        return ""
    if data.startswith(b"\x1f\x8b"):
        return "GZIP"
    return "ZLIB" if data[0] & 0x8F == 8 and (data[0] << 8 | data[1]) % 31 == 0 else ""


def tfrecord_compression(data: bytes) -> str | None:
    """TensorFlow's name for this TFRecord file's compression, or None for any other file."""
    compression = _compression(data)
    try:
        if compression:
            data = zlib.decompressobj(_GZIP_OR_ZLIB).decompress(data[:_HEAD_BYTES], _HEADER.size)
    except zlib.error:
        return None
    return compression if _is_tfrecord(data) else None


def records(
    data: bytes, path: str, order: Any = None, columns: Sequence[str] | None = None
) -> Iterator[Record]:
    """In the file's order, or in that of these row numbers. Parquet gives only these columns.

    Records' own checksums are not read, since the whole file's has been.
    """
    try:
        data = _inflated(data)
        if _is_tfrecord(data):
            yield from _ordered(_tfrecords(data), order)
        elif _is_parquet(data):
            yield from _parquet_rows(data, order, columns)
        elif _is_json_lines(data):
            lines = _json_lines.lines(data)
            yield from (TypedRow(json.loads(line)) for line in _ordered(lines, order))
        else:
            yield from _ordered(_csv_rows(data), order)
    except (ValueError, EOFError, OSError, csv.Error, struct.error, zlib.error) as error:
        raise TenonError(f"{path} cannot be read as a block: {error}.", "BAD_INPUT") from error


def _ordered(rows: Iterator[Any], order: Any) -> Iterator[Any]:
    if order is None:
        return rows
    held = list(rows)
    check_rows(len(held), order)
    return (held[row] for row in order)


def check_rows(rows: int, order: Any) -> None:
    """An order of another length would lose rows, or set two parties' rows apart."""
    if rows != len(order):
        raise TenonError(
            f"A block has {rows} rows where its meta has {len(order)}; check it with tenon verify.",
            "BAD_INPUT",
        )


def whole_table(blocks: Sequence[bytes]) -> tuple[Any, Kind]:
    """All blocks of one format as one table, whose types do not depend on where they were cut."""
    if _is_json_lines(_inflated(blocks[0])):
        return _json_lines.table(map(_inflated, blocks)), "jsonl"
    parts = [table(data) for data in blocks]
    return _times.concatenated([part for part, _ in parts]), parts[0][1]


def table(data: bytes, columns: Sequence[str] | None = None) -> tuple[Any, Kind]:
    """A block as an Arrow table with at least these columns.

    CSV gives texts. JSON lines have the types that pyarrow guesses, which is fast but can round.
    """
    pa = arrow()
    data = _inflated(data)
    if _is_parquet(data):
        return _times.read_parquet(data, columns), "parquet"
    if _is_tfrecord(data):
        return _examples(list(_tfrecords(data))), "tfrecord"
    if _is_json_lines(data):
        whole = pa.json.ReadOptions(block_size=len(data))
        return pa.json.read_json(pa.BufferReader(data), whole), "jsonl"
    names = columns or next(csv.reader(io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", newline="")))
    texts = pa.csv.ConvertOptions(
        column_types=dict.fromkeys(names, pa.string()),
        include_columns=columns,
        null_values=[""],
        strings_can_be_null=True,
    )
    lines = pa.csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False)
    return pa.csv.read_csv(pa.BufferReader(data), None, lines, texts), "csv"


def _examples(serialized: list[bytes]) -> Any:
    """A feature is a list, as it is stored."""
    rows = [features(example, None) for example in serialized]
    names = sorted({name for row in rows for name in row})
    return arrow().table({name: [row.get(name) or None for row in rows] for name in names})


def _is_json_lines(data: bytes) -> bool:
    return data.startswith(b"{") and data[-64:].rstrip().endswith(b"}")


def _is_parquet(data: bytes) -> bool:
    return data.startswith(_PARQUET) and data.endswith(_PARQUET)


def _parquet_rows(data: bytes, order: Any, columns: Sequence[str] | None) -> Iterator[TypedRow]:
    rows = _times.read_parquet(data, columns)
    if order is not None:
        check_rows(len(rows), order)
        rows = rows.take(order)
    for batch in rows.to_batches(_PARQUET_BATCH):
        names = batch.schema.names
        values = [
            _times.converted(name, _own_copy(column), lambda each: each.to_pylist())
            for name, column in zip(names, batch.columns, strict=True)
        ]
        for row in zip(*values, strict=True) if values else [()] * len(batch):
            yield TypedRow(zip(names, row, strict=True))


def _own_copy(column: Any) -> Any:
    """A slice of a list still holds the items of all the other rows."""
    return arrow().concat_arrays([column])


def _inflated(data: bytes) -> bytes:
    if data.startswith(_ZSTD) and not _is_tfrecord(data):
        return bytes(arrow().input_stream(memoryview(data), compression="zstd").read())
    compression = _compression(data)
    if compression == "GZIP":
        return gzip.decompress(data)
    if not compression:
        return data
    member = zlib.decompressobj()
    try:
        parts = [member.decompress(data)]
    except zlib.error:
        # A column's name, such as "x^2", can begin as ZLIB does.
        return data
    if not member.eof:
        return data
    # ZLIB's own reader ends after the first member, whatever follows it.
    while rest := member.unused_data:
        member = zlib.decompressobj()
        parts.append(member.decompress(rest))
        if not member.eof:
            raise EOFError("it is cut short")
    return b"".join(parts)


def _tfrecords(data: bytes, framed: bool = False) -> Iterator[bytes]:
    at = 0
    while at < len(data):
        start = at + _HEADER.size
        end = start + _HEADER.unpack_from(data, at)[0]
        at = end + _FOOTER_BYTES
        if at > len(data):
            raise ValueError("its last record is cut short")
        yield data[start - _HEADER.size : at] if framed else data[start:end]


def _csv_rows(data: bytes) -> Iterator[dict[str, str]]:
    # The module's limit is global, and lower than what a block's field may hold.
    csv.field_size_limit(max(csv.field_size_limit(), len(data)))
    rows = csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""))
    header = next(rows, [])
    for row in rows:
        if row or len(header) == 1:
            yield dict(zip(header, row or [""], strict=True))


def as_bytes(record: Record) -> bytes:
    """An Example as it is, or a row as a line of CSV or JSON with no line end."""
    if isinstance(record, bytes):
        return record
    if isinstance(record, TypedRow):
        return json.dumps(record, ensure_ascii=False, default=_as_json).encode()
    line = io.StringIO()
    csv.writer(line).writerow(record.values())
    return line.getvalue().removesuffix("\r\n").encode()


def _as_json(value: Any) -> Any:
    """Bytes are as `tenon cat` prints them."""
    if not isinstance(value, bytes):
        return str(value)
    try:
        return value.decode()
    except UnicodeDecodeError:
        return {"base64": base64.b64encode(value).decode()}


def frames(data: bytes, order: Any) -> Iterator[bytes]:
    """The records of a TFRecord block, each with its length and checksums."""
    return _ordered(_tfrecords(_inflated(data), framed=True), order)


def examples(data: bytes) -> list[bytes]:
    """All records of a TFRecord block."""
    return list(_tfrecords(_inflated(data)))

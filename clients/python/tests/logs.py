"""Small inputs. Row n has the id "k<n>", x = n / 2 and y = n % 2."""

import struct

from tenon._formats import _masked_crc32c

ROWS = 115
BLOCK_ROWS = 10
BLOCKS = 12
IDS = sorted(f"k{n}" for n in range(ROWS))


def varint(value):
    value %= 1 << 64
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def field(number, body):
    return varint(number << 3 | 2) + varint(len(body)) + body


def feature(values):
    if isinstance(values[0], bytes):
        return field(1, b"".join(field(1, value) for value in values))
    if isinstance(values[0], float):
        return field(2, field(1, struct.pack(f"<{len(values)}f", *values)))
    return field(3, field(1, b"".join(map(varint, values))))


def example(**features):
    entries = (field(1, name.encode()) + field(2, feature(x)) for name, x in features.items())
    return field(1, b"".join(field(1, entry) for entry in entries))


def tfrecord(records):
    def checked(data):
        return data + struct.pack("<I", _masked_crc32c(data))

    return b"".join(checked(struct.pack("<Q", len(each))) + checked(each) for each in records)


def write(folder):
    numbers = range(ROWS)
    (folder / "a.csv").write_text("id,x,y\n" + "".join(f"k{n},{n / 2},{n % 2}\n" for n in numbers))
    (folder / "b.csv").write_text("id,z\n" + "".join(f"k{n},{-n}\n" for n in reversed(numbers)))
    examples = (example(id=[f"k{n}".encode()], x=[n / 2], y=[n % 2]) for n in numbers)
    (folder / "a.tfrecord").write_bytes(tfrecord(examples))
    (folder / "b.tfrecord").write_bytes(tfrecord(example(id=[id.encode()]) for id in IDS))


def ids(blocks):
    return sorted(row["id"] for block in blocks for row in block.records())


def acknowledged(feed):
    return sum(epoch["acknowledged"] for epoch in feed.status()["epochs"])


def leased(feed):
    return sum(epoch["leased"] for epoch in feed.status()["epochs"])


TYPED = [
    {"id": f"é{at}", "x": at / 2 if at % 5 else None, "n": 2**40 + at, "v": [at, 0.5], "y": at % 2}
    for at in range(23)
]
TYPED_COLUMNS = {"id": str, "x": float, "n": int, "v": (float, 2)}


def typed_rows(batches):
    """The rows of batches whose columns are lists, as they stand in TYPED."""
    return [
        {"id": id, "x": None if x != x else x, "n": n, "v": v, "y": y}
        for columns, labels in batches
        for id, x, n, v, y in zip(*map(columns.get, TYPED_COLUMNS), labels, strict=True)
    ]

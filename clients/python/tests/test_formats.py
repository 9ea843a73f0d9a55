import gzip
import math
import struct
import zlib

import pytest

from logs import example, field, tfrecord, varint
from tenon import TenonError
from tenon._columns import Batching
from tenon._example import features
from tenon._formats import as_bytes, records, tfrecord_compression
from tenon._journal import in_turns

PACKERS = {"": bytes, "GZIP": gzip.compress, "ZLIB": zlib.compress}


@pytest.mark.parametrize("compression", PACKERS)
@pytest.mark.parametrize("length", [0, 5, 0x8B1F, 0x9C78])
def test_a_length_that_looks_like_a_magic_number_is_still_a_length(compression, length):
    data = PACKERS[compression](tfrecord([b"r" * length, b"last"]))
    assert list(records(data, "file")) == [b"r" * length, b"last"]
    assert tfrecord_compression(data) == compression


@pytest.mark.parametrize("compression", PACKERS)
def test_csv_keeps_line_ends_long_fields_and_a_header_that_looks_like_zlib(compression):
    long = "w" * 200_000
    data = PACKERS[compression](f'x^2,é\r\n"a,\r\n""b""",{long}\r\n'.encode())
    assert list(records(data, "file")) == [{"x^2": 'a,\r\n"b"', "é": long}]
    assert tfrecord_compression(data) is None


@pytest.mark.parametrize("compression", ["GZIP", "ZLIB"])
def test_every_member_is_read_and_nothing_may_follow_them(compression):
    data = b"".join(PACKERS[compression](part) for part in (b"id\na\n", b"b\n", b"c\n"))
    assert list(records(data, "file")) == [{"id": "a"}, {"id": "b"}, {"id": "c"}]
    for broken in (data[:-3], data + b"junk"):
        with pytest.raises(TenonError, match="file cannot be read as a block"):
            list(records(broken, "file"))


def test_a_row_becomes_one_line_of_csv():
    assert as_bytes({"a": "1,2", "b": "x\ny", "c": ""}) == b'"1,2","x\ny",'


def test_a_file_that_is_cut_short_is_named():
    with pytest.raises(TenonError, match=r"some\.data.*cut short"):
        list(records(tfrecord([b"record"])[:-1], "some.data"))


def test_examples_are_read_packed_or_not():
    def single(name, kind, body):
        return field(1, field(1, field(1, name) + field(2, field(kind, body))))

    data = (
        example(a=[-1, 2**40], b=[b"x", b""], unwanted=[1])
        + single(b"c", 3, b"\x08" + varint(-3) + b"\x08\x07")
        + single(b"d", 2, b"\x0d" + struct.pack("<f", 1.5))
    )
    assert features(data, ["a", "b", "c", "d"]) == {
        "a": [-1, 2**40],
        "b": [b"x", b""],
        "c": [-3, 7],
        "d": [1.5],
    }


def test_both_formats_give_the_same_typed_row():
    batching = Batching("y", int, {"s": str, "v": (float, 2), "n": float}, 1)
    from_csv = batching.row({"s": "é", "v": "[1, 2.5]", "n": "3", "y": "1"}, "b", 1)
    stored = example(s=["é".encode()], v=[1.0, 2.5], n=[3], y=[1])
    assert from_csv == batching.row(stored, "b", 1) == ["é", [1.0, 2.5], 3.0, 1]


def test_a_blank_float_is_nan():
    assert math.isnan(Batching("y", int, ["x"], 1).row({"x": "", "y": "0"}, "b", 1)[0])


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"y": "1"}, "no column x"),
        ({"x": "many", "y": "1"}, "column x holds 'many'"),
        ({"x": "1", "y": ""}, "column y holds ''"),
        (example(x=[1.0, 2.0], y=[1]), "not one float"),
        (example(x=[1.0], y=[0.5]), "not one int"),
        (b"\x0a\x7f", "no tf.train.Example"),
    ],
)
def test_a_bad_value_is_named_with_its_block_and_row(record, message):
    with pytest.raises(TenonError, match=f"row 7 of block b3.*{message}"):
        Batching("y", int, ["x"], 1).row(record, "b3", 7)


def test_steps_are_traced_to_the_loaders_that_took_turns():
    limits = [1, 5, 0, 3]
    order = [at for turn in range(5) for at, limit in enumerate(limits) if turn < limit]
    for steps in range(12):
        assert in_turns(steps, limits) == [order[:steps].count(at) for at in range(4)]

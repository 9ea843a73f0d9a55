"""Values reach Python as they are written, whatever the blocks, or are refused."""

import datetime
import json
from decimal import Decimal

import pytest

import tenon

pa = pytest.importorskip("pyarrow")
pq = pytest.importorskip("pyarrow.parquet")
pytest.importorskip("pandas")

FIRST, LAST = datetime.datetime(1, 1, 1), datetime.datetime(9999, 12, 31, 23, 59, 59, 999999)
USUAL = datetime.datetime(1969, 3, 1, 10)


@pytest.fixture
def joined_with_ids(cluster, tmp_path):
    """Joins a file with its own ids, into blocks of two rows."""
    folder = cluster.root / tmp_path.name
    folder.mkdir()

    def join(write, name):
        write(folder / name)
        options = {"key": "id", "merge": True, "follower_select": "id", "block_rows": 2}
        return cluster.client.join(folder / name, folder / name, folder / f"{name}.out", **options)

    return join


def parquet(int96=False, **columns):
    rows = pa.table({"id": range(len(next(iter(columns.values())))), **columns})
    return lambda path: pq.write_table(
        rows, path, row_group_size=2, use_deprecated_int96_timestamps=int96
    )


def test_the_years_1_and_9999_in_int96_reach_every_reader(joined_with_ids, new_feed):
    times = [USUAL, None, LAST, FIRST]
    nested = [[{"at": time}] for time in times]
    fine = pa.array([1, 2, 3, 4], pa.timestamp("ns"))
    result = joined_with_ids(parquet(True, at=times, nested=nested, fine=fine), "far.parquet")
    assert result.to_arrow().select(["at", "nested"]).to_pydict() == {"at": times, "nested": nested}
    assert result.to_arrow()["fine"].combine_chunks() == fine
    assert result.to_pandas()["at"].dropna().tolist() == [USUAL, LAST, FIRST]
    blocks = new_feed(f"{result.out}/merged").blocks()
    assert [row["at"] for block in blocks for row in block.records()] == times
    pytest.importorskip("polars")
    assert result.to_polars()["at"].to_list() == times


@pytest.mark.parametrize(
    "times",
    [
        pa.array([0, 2**63 - 1], pa.timestamp("us")),
        pa.array([0, 1 - 2**63], pa.timestamp("us", "UTC")),
        pa.array([[0], [2**31 - 1]], pa.list_(pa.date32())),
    ],
    ids=["timestamp", "negative", "dates"],
)
def test_an_infinity_stays_in_arrow_and_is_refused_elsewhere(joined_with_ids, new_feed, times):
    result = joined_with_ids(parquet(until=times), "infinite.parquet")
    assert result.to_arrow()["until"].combine_chunks().cast(times.type) == times
    with pytest.raises(tenon.TenonError, match="'until' has an infinite time"):
        result.to_pandas()
    with pytest.raises(tenon.TenonError, match="'until' has an infinite time"):
        list(next(new_feed(f"{result.out}/merged").blocks()).records())
    pytest.importorskip("polars")
    with pytest.raises(tenon.TenonError, match="'until' has an infinite time"):
        result.to_polars()


def test_json_lines_keep_their_values_across_blocks(joined_with_ids):
    columns = {
        "id": [0, 1, 2, 3],
        "day": ["2024-03-01", "2024-03-02", "infinity", "9999-12-31"],
        "at": ["2024-03-01T10:00:00+08:00", None, None, "0001-01-01 00:00:00"],
        "unsigned": [1, None, 2**64 - 59, 2**64 - 83],
        "wide": [-1, 2**70, None, 2**70 + 1],
        "price": [1, 2, 0.1, None],
        "mixed": [1, "1", [True], None],
        "ids": [[], None, [2**53 + 1, None], [7]],
        "user": [None, None, {"born": "2001-01-01"}, {"born": None}],
        "close": [0.5, 2**53 + 1, None, None],
    }
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    text = "".join(json.dumps(row) + "\n" for row in rows)
    result = joined_with_ids(lambda path: path.write_text(text), "rows.jsonl")
    assert result.to_arrow().sort_by("id").to_pydict() == {
        **columns,
        "mixed": ["1", '"1"', "[true]", None],
        "close": [Decimal("0.5"), 2**53 + 1, None, None],
    }
    frame = result.to_pandas().set_index("id")
    assert (frame["unsigned"][3], frame["ids"][2][0]) == (2**64 - 83, 2**53 + 1)


def test_a_table_comes_back_from_json_lines_with_its_types(tmp_path):
    times = pa.array([USUAL, LAST], pa.timestamp("us", "UTC"))
    rows = pa.table({"id": [1, 2], "at": times, "price": [Decimal("1.10"), None]})
    options = {"key": "id", "merge": True, "out_format": "jsonl"}
    assert tenon.join(rows, rows.select(["id"]), tmp_path, **options).to_arrow() == rows


def test_a_span_in_weeks_is_read_and_one_that_may_be_months_is_not():
    shown = pa.table({"example_id": [1, 2], "event_time": ["2024-01-01 10:00"] * 2})
    bought = pa.table(
        {"example_id": [1, 2], "event_time": ["2024-01-15 09:59", "2024-01-15 10:01"]}
    )
    assert tenon.join(shown, bought, joiner="stream", window="2w").report["pairs"] == 1
    with pytest.raises(tenon.TenonError, match="months"):
        tenon.join(shown, bought, joiner="stream", window="3M")


def test_the_options_that_settle_two_readings_reach_the_job(tmp_path):
    (tmp_path / "l.csv").write_text("id,t,x\nNone,2024-03-01 10:00,1\n")
    (tmp_path / "f.csv").write_text('// A note.\nid,t,price\nNone,2024-03-01,"1,5"\n')
    result = tenon.join(
        tmp_path / "l.csv",
        tmp_path / "f.csv",
        key="id",
        time="t",
        joiner="attribution",
        window="2w",
        negative_rate=1,
        observed="all",
        dates="end",
        quiet=[datetime.date(2024, 3, 2), "sunday"],
        not_nulls="None",
        follower_comment="//",
        follower_decimal="comma",
    )
    assert result.to_arrow().select(["price", "joined"]).to_pylist() == [
        {"price": 1.5, "joined": 1}
    ]

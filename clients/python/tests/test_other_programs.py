"""Tables that pyarrow, pandas, Polars and DuckDB write, joined by them and by Tenon."""

import base64
import datetime
import decimal
import json
import math
import random
import shutil
import subprocess
import uuid
from pathlib import Path

import pytest

from cluster import ENVIRONMENT, TENON

pa = pytest.importorskip("pyarrow")
pq = pytest.importorskip("pyarrow.parquet")
numpy = pytest.importorskip("numpy")
duckdb = pytest.importorskip("duckdb")
pandas = pytest.importorskip("pandas")
polars = pytest.importorskip("polars")

SAMPLES = Path(TENON).resolve().parent.parent / "shared/data/parquet"
OFFLINE = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}


@pytest.fixture
def folder(cluster):
    path = cluster.root / uuid.uuid4().hex
    path.mkdir()
    return path


def tenon(*arguments):
    return subprocess.run(
        [TENON, *map(str, arguments)], env=ENVIRONMENT, capture_output=True, text=True
    )


def same(printed, scalar):
    """Whether `tenon cat` has printed this scalar of pyarrow's."""
    if not scalar.is_valid or printed is None:
        return printed is None and not scalar.is_valid
    if isinstance(scalar, pa.StructScalar):
        return all(same(printed[name], field) for name, field in scalar.items())
    if isinstance(scalar, pa.MapScalar):
        entries = [(str(entry[0]), entry[1]) for entry in scalar.values]
        return len(printed) == len(entries) and all(same(printed[k], item) for k, item in entries)
    if isinstance(scalar, pa.ListScalar):
        return len(printed) == len(scalar) and all(map(same, printed, scalar))
    if isinstance(scalar, pa.TimestampScalar):
        return numpy.datetime64(printed.strip("+Z"), scalar.type.unit).astype(int) == scalar.value
    value = scalar.as_py()
    if isinstance(value, bytes):
        return value == (
            base64.b64decode(printed["base64"]) if isinstance(printed, dict) else printed.encode()
        )
    if isinstance(value, float):
        near = pa.scalar(float(printed)).cast(scalar.type, safe=False).as_py()
        return value == near or (math.isnan(value) and math.isnan(near))
    return printed == (value.isoformat() if isinstance(value, datetime.date) else value)


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="the reference data is absent")
def test_every_sample_file_keeps_its_values_through_cat_and_a_join(cluster, folder):
    (folder / "keys.csv").write_text("k\n1\n")
    tables, joined = {}, {}
    for sample in sorted(SAMPLES.glob("*.parquet")):
        (folder / sample.stem / "k=1").mkdir(parents=True)
        shutil.copy(sample, folder / sample.stem / "k=1")
        out = folder / f"{sample.stem}.out"
        cluster.client.join(folder / sample.stem, folder / "keys.csv", out, key="k", merge=True)
        joined[sample] = out / "merged"
        tables[sample] = table = pq.read_table(sample)
        written = pq.read_table(out / "merged").drop_columns("k")
        assert written.schema.types == table.schema.types, sample.name
        # A NaN equals nothing, not even itself.
        assert written.equals(table) or repr(written.to_pylist()) == repr(table.to_pylist())
    for paths in (list(tables), [*joined.values()]):
        lines = iter(tenon("cat", *paths).stdout.split("\n"))
        for sample, table in tables.items():
            rows = [json.loads(next(lines), parse_float=decimal.Decimal) for _ in range(len(table))]
            if sample.stem == "int96_from_spark":
                assert [row["a"] for row in rows[2::3]] == [
                    "9999-12-31T03:00:00Z",
                    "+290000-12-30T23:00:00Z",
                ]
            else:
                assert all(map(same, rows, table.to_struct_array())), sample.name
    refused = tenon("cat", SAMPLES / "encrypt_columns_and_footer.parquet.encrypted")
    assert (refused.returncode, "is encrypted" in refused.stderr) == (2, True)


def typed_table(seed, rows):
    draw = random.Random(seed)

    def column(type, make):
        return pa.array([None if draw.random() < 0.2 else make() for _ in range(rows)], type)

    def small():
        return draw.randrange(100)

    def some(make):
        return [None if draw.random() < 0.2 else make() for _ in range(draw.randrange(3))]

    def money(digits):
        return decimal.Decimal(f"{draw.randrange(-(10**digits) + 1, 10**digits)}e-2")

    point = pa.struct([("x", pa.int16()), ("tags", pa.list_(pa.string()))])
    return pa.table(
        {
            "id": column(pa.int64(), lambda: draw.randrange(rows)),
            "row": pa.array(range(rows), pa.int32()),
            "tiny": column(pa.int8(), lambda: draw.randrange(-128, 128)),
            "unsigned": column(pa.uint32(), lambda: draw.getrandbits(32)),
            "huge": column(pa.uint64(), lambda: draw.getrandbits(64)),
            "price": column(pa.decimal128(9, 2), lambda: money(9)),
            "fortune": column(pa.decimal128(30, 2), lambda: money(30)),
            "real": column(pa.float32(), draw.random),
            "yes": column(pa.bool_(), lambda: draw.random() < 0.5),
            "day": column(pa.date32(), small),
            "clock": column(pa.time32("ms"), small),
            "at": column(pa.timestamp("ns", "Europe/Berlin"), lambda: draw.getrandbits(60)),
            "local": column(pa.timestamp("ms"), lambda: -draw.getrandbits(40)),
            "span": column(pa.duration("us"), small),
            "kind": column(pa.string(), lambda: draw.choice("abc")).dictionary_encode(),
            "raw": column(pa.binary(), lambda: draw.randbytes(3)),
            "nothing": pa.nulls(rows),
            "grid": column(pa.list_(pa.list_(pa.int32())), lambda: some(lambda: some(small))),
            "points": column(
                pa.list_(point), lambda: some(lambda: {"x": small(), "tags": some(lambda: "t")})
            ),
            "counts": column(pa.map_(pa.string(), pa.int64()), lambda: [("a", small())]),
        }
    )


@pytest.mark.parametrize("seed", range(6))
def test_types_and_order_survive_a_join_and_every_program_reads_it(cluster, folder, seed):
    leader, follower = typed_table(seed, 300), typed_table(seed + 100, 200)
    if seed > 3:
        # With one row for each of the leader's, its pages are copied as they are.
        follower = follower.set_column(0, "id", pa.array(range(200)))
    pq.write_table(
        leader,
        folder / "l.parquet",
        row_group_size=70,
        data_page_size=200,
        data_page_version=["1.0", "2.0"][seed % 2],
        compression=["zstd", "brotli", "lz4", "gzip", "snappy", "snappy"][seed],
        use_dictionary=seed not in (2, 3),
        write_page_checksum=True,
    )
    pq.write_table(follower, folder / "f.parquet")
    options = {"key": "id", "merge": True, "negative_rate": 1, "block_rows": 100}
    options["compression"] = ["NONE", "ZSTD", "GZIP", "SNAPPY", "NONE", "NONE"][seed]
    sides = folder / "l.parquet", folder / "f.parquet"
    digest = cluster.client.join(*sides, folder / "out", **options)["result"]["digest"]
    places = [
        (at, other)
        for at, key in enumerate(leader["id"].to_pylist())
        for other in [n for n, k in enumerate(follower["id"].to_pylist()) if k == key is not None]
        or [None]
    ]
    expected = leader.take([at for at, _ in places])
    partners = follower.take(pa.array([other for _, other in places], pa.int64()))
    for name in follower.column_names[1:]:
        expected = expected.append_column(f"follower_{name}", partners[name])
    merged = folder / "out/merged"
    written = pq.read_table(merged)
    assert written["joined"].to_pylist() == [int(other is not None) for _, other in places]
    assert written.drop_columns("joined").schema.types == expected.schema.types
    assert written.drop_columns("joined").to_pylist() == expected.to_pylist()
    frame = pandas.read_parquet(merged)
    assert (str(frame["at"].dt.tz), str(frame["kind"].dtype)) == ("Europe/Berlin", "category")
    rows = expected["row"].to_pylist()
    assert polars.read_parquet(merged)["row"].to_list() == rows
    listed = duckdb.connect(config=OFFLINE).sql(f"select row from '{merged}/*.parquet'").fetchall()
    assert [row for (row,) in listed] == rows
    if seed == 0:
        flags = ["--key", "id", "--merge", "--negative-rate", 1, "--block-rows", 100, "--json"]
        flags += ["--compression", "none"]
        again = tenon(
            "join", "--leader", sides[0], "--follower", sides[1], "--out", folder / "2", *flags
        )
        assert json.loads(again.stdout)["digest"] == digest


# How DuckDB writes a file, and what Tenon must then be told.
DIALECTS = [
    ("format parquet, row_group_size 2048", {}),
    ("format parquet, compression zstd, parquet_version v2", {}),
    ("format json", {}),
    ("format json, compression gzip", {}),
    ("format csv", {}),
    ("format csv, compression zstd, delimiter ';', force_quote *", {}),
    ("format csv, delimiter '\t', nullstr '\\N'", {"quote": "double"}),
    ("format csv, header false", {"header": ["id", "n", "amount", "note"]}),
    ("format csv, delimiter ':', nullstr 'NA'", {"separator": ":", "nulls": ["NA"]}),
    ("format csv, escape '\\'", {"escape": "backslash"}),
]
CONDITIONS = [
    "n % 3 <> 1",
    "amount between 10 and 60.5 or amount is null",
    "not (amount > 50 and note like '%a%')",
    "n < 2000 and note not in ('a', 'b, c')",
    "n >= 4100 or n * 2 < amount",
]


@pytest.mark.parametrize("seed", range(20))
def test_a_join_of_what_duckdb_wrote_has_duckdbs_rows(cluster, folder, seed):
    draw = random.Random(seed)
    notes = [None, "a", "b, c", 'say "hi"', " padded ", "two\nlines", "back\\slash", "é;:\t"]

    def table(rows):
        return pa.table(
            {
                "id": [draw.choice([None, *[draw.randrange(rows)] * 9]) for _ in range(rows)],
                "n": range(rows),
                "amount": [draw.choice([None, draw.randrange(10000) / 100]) for _ in range(rows)],
                "note": [draw.choice(notes) for _ in range(rows)],
            }
        )

    duck = duckdb.connect(config=OFFLINE)
    options = {"key": "id", "merge": True, "negative_rate": 1, "where": CONDITIONS[seed % 5]}
    for side, prefix, rows in (("l", "", 5000), ("f", "follower_", 1000)):
        dialect, told = DIALECTS[seed % 10] if side == "l" else draw.choice(DIALECTS)
        duck.register(side, table(rows))
        duck.execute(f"copy {side} to '{folder / side}' ({dialect})")
        # Without its twin, an option of the leader's would hold for the follower too.
        usual = {"separator": ";" if "';'" in dialect else "tab" if "\t" in dialect else ","}
        given = {**usual, "escape": "double", **told} if prefix else told
        options.update({prefix + name: value for name, value in given.items()})
    form = ["PARQUET", "JSONL"][seed // 10]
    options.update(out_format=form, types={"id": "int"})
    cluster.client.join(folder / "l", folder / "f", folder / "out", **options)
    merged = folder / "out/merged"
    read = f"'{merged}/*.parquet'" if seed < 10 else f"read_json('{merged}/data_block/*/*.data')"
    expected = duck.sql(
        f"select l.*, f.n, f.amount, f.note, (f.id is not null)::int"
        f" from (from l where {options['where']}) l left join f on l.id = f.id order by l.n, f.n"
    )
    names = "id, n, amount, note, follower_n, follower_amount, follower_note, joined"
    assert duck.sql(f"select {names} from {read}").fetchall() == expected.fetchall()


@pytest.mark.parametrize(("form", "compression"), [("PARQUET", "NONE"), ("JSONL", "ZSTD")])
def test_a_feed_gives_typed_rows(cluster, folder, new_feed, form, compression):
    rows = [{"id": n, "user": {"age": n + 20}, "taste": [n / 2, 1.5]} for n in range(25)]
    pq.write_table(pa.Table.from_pylist(rows), folder / "l.parquet")
    options = {"out_format": form, "compression": compression, "block_rows": 10, "key": "id"}
    cluster.client.join(folder / "l.parquet", folder / "l.parquet", folder / "out", **options)
    shutil.copytree(folder / "out", folder / "copy")
    for dataset in (folder / "out/leader", folder / "copy/leader"):
        read = [row for block in new_feed(dataset).blocks() for row in block.records()]
        assert sorted(read, key=lambda row: row["id"]) == rows


def test_what_only_arrow_knows_of_a_column_holds_over_many_files(cluster, folder):
    (folder / "f").mkdir()
    for part in range(2):
        ids = range(part * 100, part * 100 + 100)
        kinds = pa.array([f"k{n}" for n in ids]).dictionary_encode()
        columns = {
            "id": ids,
            "kind": kinds.cast(pa.dictionary(pa.int8(), pa.string())),
            "vector": pa.array([[n, 1] for n in ids], pa.list_(pa.float32(), 2)),
            "took": pa.array(ids, pa.duration(["s", "ms"][part])),
        }
        pq.write_table(pa.table(columns), folder / f"f/{part}.parquet")
    pq.write_table(pa.table({"id": range(201)}), folder / "l.parquet")
    sides = ["--leader", folder / "l.parquet", "--follower", folder / "f", "--out", folder / "out"]
    join = ["join", *sides, "--key", "id", "--merge", "--negative-rate", 1]
    assert "'took' holds durations of one unit" in tenon(*join).stderr
    assert tenon(*join, "--follower-drop", "took").returncode == 0
    written = pq.read_table(folder / "out/merged")
    assert written["kind"].to_pylist() == [*(f"k{n}" for n in range(200)), None]
    assert written["vector"].to_pylist() == [*([n, 1] for n in range(200)), None]


def test_statistics_that_contradict_each_other_rule_out_no_row(folder):
    table = pa.table({"h": ["x", None, None, None, None, None, None]})
    pq.write_table(table, folder / "t.parquet", compression="none")
    written = (folder / "t.parquet").read_bytes()
    # In Thrift's compact form: field 3 of the statistics, null_count, and then the greatest value.
    six_nulls, seven_nulls = b"\x36\x0c\x28\x01x", b"\x36\x0e\x28\x01x"
    (folder / "t.parquet").write_bytes(written.replace(six_nulls, seven_nulls))
    assert pq.read_metadata(folder / "t.parquet").row_group(0).column(0).statistics.null_count == 7
    assert tenon("cat", folder / "t.parquet", "--where", "h = 'x'").stdout == '{"h":"x"}\n'

"""Random tables in every format, built by Tenon and by SQL on DuckDB.

Times lie on a grid of hours around a clock change, so that ties and window edges are common.
"""

import csv
import datetime
import json
import random
import subprocess
import zoneinfo

import pytest

from cluster import ENVIRONMENT, TENON

pa = pytest.importorskip("pyarrow")
pq = pytest.importorskip("pyarrow.parquet")
duckdb = pytest.importorskip("duckdb")

OFFLINE = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
FORMATS = ["csv", "jsonl", "parquet", "tfrecord"]
ZONE = "Europe/Berlin"
START = datetime.datetime(2024, 3, 29, 12, tzinfo=datetime.timezone.utc)
SCHEMA = pa.schema(
    [("n", pa.int64()), ("k", pa.int64()), ("ts", pa.timestamp("us", "UTC")), ("v", pa.int64())]
)


def tenon(*arguments):
    done = subprocess.run(
        [TENON, *map(str, arguments)], env=ENVIRONMENT, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr


def rows(chance, count, null_keys):
    return [
        {
            "n": number,
            "k": None if null_keys and number and chance.random() < 0.1 else chance.randrange(5),
            "ts": START + datetime.timedelta(hours=[0, 95, chance.randrange(96)][min(number, 2)]),
            "v": None if number and chance.random() < 0.2 else chance.randrange(-50, 1000),
        }
        for number in range(count)
    ]


def save(path, table, form, chance):
    """Each file writes its times in a way of its own. None of those hours is ambiguous."""
    local = zoneinfo.ZoneInfo(ZONE)
    spell = chance.choice(
        [
            lambda time: time.isoformat(),
            lambda time: time.astimezone(local).strftime("%Y-%m-%d %H:%M:%S"),
            lambda time: time.astimezone(local).strftime(f"%Y-%m-%d %H:%M {ZONE}"),
            lambda time: time.astimezone(zoneinfo.ZoneInfo("Asia/Kolkata")).isoformat(),
            lambda time: int(time.timestamp()) * 1000,
        ]
    )
    written = [{**row, "ts": spell(row["ts"])} for row in table]
    if form == "parquet":
        typed = pa.Table.from_pylist(table, SCHEMA)
        kind = pa.timestamp(chance.choice(["ms", "us", "ns"]), chance.choice(["UTC", "Asia/Tokyo"]))
        typed = typed.set_column(2, "ts", typed["ts"].cast(kind))
        # pandas keeps integers with nulls as floats.
        typed = typed.set_column(1, "k", typed["k"].cast(chance.choice(["int32", "float64"])))
        pq.write_table(typed, path, row_group_size=17)
    elif form == "csv":
        with open(path, "w", newline="") as file:
            out = csv.DictWriter(file, SCHEMA.names)
            out.writeheader()
            out.writerows(written)
    else:
        path.write_text("".join(json.dumps(row) + "\n" for row in written))
    if form != "tfrecord":
        return path
    out = path.with_suffix(".out")
    tenon(
        *("join", "--leader", path, "--follower", path, "--key", "n", "--out", out),
        *("--out-format", "tfrecord"),
    )
    return out / "leader"


def answer(tables, window, credit, strict):
    """DuckDB adds a day to a zoned time by the calendar, and hours by the clock."""
    db = duckdb.connect(config=OFFLINE)
    db.execute(f"set TimeZone = '{ZONE}'")
    for name, table in tables.items():
        db.register(name, pa.Table.from_pylist(table, SCHEMA))
    span = "interval 1 day" if window == "1d" else f"interval {window[:-1]} hour"
    after = ">" if strict else ">="
    credited = (
        f"""select l.n as owner, y.* from l join y on y.k = l.k
            and y.ts {after} l.ts and y.ts < l.ts + {span}"""
        if credit == "all"
        else f"""select * exclude (since) from (
                select l.n as owner, l.ts as since, y.* from l
                join y on y.k = l.k and y.ts {after} l.ts
                qualify row_number() over (partition by y.n order by l.ts desc, l.n desc) = 1)
            where ts <= since + {span}"""
    )
    past = f"from x where x.k = l.k and x.ts >= l.ts - {span} and x.ts < l.ts"
    return db.execute(
        f"""with credited as ({credited})
        select n,
            (select count(*) > 0 from credited where owner = l.n)::int,
            (select n from credited where owner = l.n order by ts, n limit 1),
            (select count(*) from credited where owner = l.n),
            (select n from x where x.k = l.k and x.ts <= l.ts order by ts desc, n desc limit 1),
            (select count(*) {past}), (select coalesce(sum(v), 0) {past}), (select max(v) {past})
        from l where l.ts + {span} <= (select max(ts) from y) order by n"""
    ).fetchall()


@pytest.mark.parametrize("seed", range(16))
def test_a_build_gives_what_sql_gives(seed, tmp_path):
    chance = random.Random(seed)
    forms = {"l": FORMATS[seed % 4], "x": FORMATS[seed // 4], "y": chance.choice(FORMATS)}
    # TFRecord has no nulls, and refuses a row that lacks its key.
    tables = {name: rows(chance, 120, form != "tfrecord") for name, form in forms.items()}
    paths = {name: str(save(tmp_path / name, tables[name], forms[name], chance)) for name in forms}
    window = chance.choice(["1d", "24h", "5h"])
    credit, strict = chance.choice(["all", "last"]), chance.random() < 0.5
    measures = {"rows": {"count": "*"}, "sum": {"sum": "v"}, "max": {"max": "v"}}
    label = {"window": window, "credit": credit, "strict": strict, "count": "count"}
    build = {
        "zone": ZONE,
        "leader": {"input": paths["l"], "time": "ts", "select": ["n"]},
        "add": [
            {"label": {"input": paths["y"], "key": "k", "select": ["n"], "prefix": "y", **label}},
            {"latest": {"input": paths["x"], "key": "k", "select": ["n"], "prefix": "x"}},
            {
                "history": {
                    "input": paths["x"],
                    "key": "k",
                    "columns": {name: {**how, "window": window} for name, how in measures.items()},
                }
            },
        ],
        "out": "out",
    }
    (tmp_path / "build.yaml").write_text(json.dumps(build))
    tenon("build", tmp_path / "build.yaml")
    built = pq.read_table(sorted((tmp_path / "out/merged").glob("*.parquet"))).to_pylist()
    expected = answer(tables, window, credit, strict)
    assert 50 < len(expected) < 120
    assert [tuple(row.values()) for row in built] == expected

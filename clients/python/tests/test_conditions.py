"""Random conditions pass the same rows in Tenon as in DuckDB. TENON_CONDITIONS makes it longer."""

import datetime
import decimal
import os
import random

import pytest

import tenon

pa = pytest.importorskip("pyarrow")
pq = pytest.importorskip("pyarrow.parquet")
duckdb = pytest.importorskip("duckdb")

CONDITIONS = int(os.environ.get("TENON_CONDITIONS", "40"))
OFFLINE = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
ROWS = 60
# Clocks in this zone go forward on the third of these days.
ZONE = "Europe/Berlin"
START = datetime.datetime(2024, 3, 29)
RELATIONS = ["=", "<>", "<", "<=", ">", ">="]


def table():
    """Most columns rise with the row, so that statistics rule out row groups."""
    draw = random.Random(0)
    times = [START + datetime.timedelta(hours=2 * row + 1) for row in range(ROWS)]
    columns = {
        "n": [row // 2 - 9 for row in range(ROWS)],
        "x": [row / 4 - 5 for row in range(ROWS)],
        "f": pa.array([row / 10 for row in range(ROWS)], pa.float32()),
        "d": [decimal.Decimal(row * 25 - 300) / 100 for row in range(ROWS)],
        "s": sorted(draw.choice(["a", "ab", "B", "b_", "é", "it's"]) for _ in range(ROWS)),
        "ok": [draw.random() < 0.5 for _ in range(ROWS)],
        "day": [time.date() for time in times],
        "ts": times,
        "tz": pa.array(times, pa.timestamp("us", "UTC")),
    }
    holed = {
        name: pa.compute.if_else([draw.random() < 0.1 for _ in range(ROWS)], None, pa.array(values))
        for name, values in columns.items()
    }
    # The sum of the bits says exactly which rows passed.
    bits = [1 << row for row in range(ROWS)]
    return pa.table({"bit": bits, "part": [row // 20 + 8 for row in range(ROWS)], **holed})


class Conditions:
    def __init__(self, seed, typed):
        self.draw = random.Random(seed)
        # Only Parquet has floats and decimals. In a text file Tenon calculates with the digits.
        self.numbers = ["n", "x", "part"] + (["f", "d"] if typed else [])
        self.typed = typed

    def pick(self, *choices):
        chosen = self.draw.choice(choices)
        return chosen() if callable(chosen) else chosen

    def cast(self, value, *types):
        kind = self.pick(*types)
        return self.pick(f"cast({value} as {kind})", f"({value})::{kind}")

    def number(self, depth=2):
        if depth == 0 or self.draw.random() < 0.4:
            fraction = f"{self.draw.randint(-20, 20) / (10 if self.typed else 4)}"
            return self.pick(*self.numbers, str(self.draw.randint(-3, 10)), fraction, "25e-1")
        one, other = self.number(depth - 1), self.number(depth - 1)
        return self.pick(
            f"{one} {self.pick(*'+-*/%')} {other}",
            f"({one} {self.pick(*'+-*/')} {other})",
            f"- {one}",
            self.cast(one, "int", "bigint", "double", "float", "decimal(9,1)"),
        )

    def moment(self):
        time = START + datetime.timedelta(hours=self.draw.randrange(2 * ROWS))
        text = self.pick(f"'{time:%F}'", f"'{time:%F %T}'", f"'{time:%FT%T}'")
        kinds = ["date", "timestamp", "timestamptz"]
        return self.pick(text, text, f"{self.pick(*kinds)} {text}", self.cast(text, *kinds))

    def time(self):
        column = self.pick("day", "ts", "tz")
        return self.pick(column, column, self.cast(column, "date", "timestamp", "timestamptz"))

    def test(self):
        relation, no = self.pick(*RELATIONS), self.pick("", "not ")
        column, least = self.pick(*self.numbers), self.draw.randint(-5, 9)
        pattern = self.pick("a%", "_", "%b%", "b!_", "É")
        printed = self.pick("n", "day", "ok", *(["x", "f", "d", "ts", "tz"] * self.typed))
        return self.pick(
            lambda: f"{self.number()} {relation} {self.number()}",
            lambda: f"{self.number()} {relation} {self.number()}",
            lambda: f"{self.time()} {relation} {self.moment()}",
            lambda: f"{self.moment()} {relation} {self.time()}",
            lambda: f"{self.time()} {relation} {self.time()}",
            f"{column} / 3 * 3 = {column}",
            f"{column} {no}between {least} and {least + 3}",
            f"{column} {no}in ({least}, 2.5, {self.pick('null', '9')})",
            f"{column} is {no}distinct from {least}",
            f"{self.pick('s', 'ts', column)} is {no}null",
            f"s {relation} {self.pick(*map(repr, ['a', 'B', 'b', 'é']))}",
            f"s {no}{self.pick('like', 'ilike')} '{pattern}' escape '!'",
            f"{printed}::text like '%{self.pick('0', '1 _3%', '.5', 'e', '+02', '-3_')}'",
            self.pick("ok", "ok = false", f"ok = ({column} > 1)", f"{column}::boolean"),
        )

    def condition(self, depth=2):
        if depth == 0 or self.draw.random() < 0.3:
            return self.test()
        one = self.condition(depth - 1)
        return self.pick(
            f"{one} {self.pick('and', 'or')} {self.condition(depth - 1)}",
            f"not {one}",
            f"({one})",
            f"{one} is {self.pick('', 'not ')}{self.pick('true', 'false', 'null')}",
        )


@pytest.mark.parametrize("form", ["parquet", "csv", "json"])
def test_random_conditions_pass_the_rows_that_duckdb_passes(cluster, form):
    rows, folder = table(), cluster.root / f"conditions-{form}"
    duck = duckdb.connect(config=OFFLINE)
    # The second setting makes a division by zero null, as it is in Tenon.
    duck.execute(f"set timezone = '{ZONE}'; set ieee_floating_point_ops = false")
    duck.register("rows", rows)
    if form == "parquet":
        pq.write_to_dataset(rows, folder, ["part"], row_group_size=4, use_threads=False)
    else:
        for part in (8, 9, 10):
            (folder / f"part={part}").mkdir(parents=True)
            some = f"select * exclude part from rows where part = {part}"
            duck.execute(f"copy ({some}) to '{folder}/part={part}/0.{form}' (format {form})")
    duck.execute("create table held as from rows")
    wrong, compared = [], 0
    for seed in range(CONDITIONS):
        sql = Conditions(f"{form}{seed}", form == "parquet").condition()
        try:
            expected = duck.sql(f"select sum(bit) from held where {sql}").fetchone()[0]
        except duckdb.Error:
            continue
        spec = {"input": str(folder), "where": sql, "zone": ZONE, "sum": ["bit"]}
        try:
            job = cluster.client.submit("aggregate", {**spec, "scratch": str(cluster.root)})
            groups = cluster.client.wait(job["id"])["result"]["groups"]
            found = groups[0]["sum_bit"] if groups else None
        except tenon.TenonError as error:
            found = str(error)
        compared += 1
        if found != expected:
            wrong.append(f"{sql}: {found}, and in DuckDB {expected}")
    assert not wrong, "\n".join(wrong)
    assert compared > CONDITIONS * 0.8

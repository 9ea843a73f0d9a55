"""Jobs with no cluster, on tables."""

import gc
import inspect
import os
import pty
import signal
import subprocess
import sys
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pytest

import tenon
from cluster import TENON, until

pa = pytest.importorskip("pyarrow")
pd = pytest.importorskip("pandas")
pl = pytest.importorskip("polars")

EXAMPLES = Path(TENON).with_name("examples")
NOON = datetime(2024, 3, 1, 12)


def test_pandas_types_come_back_and_large_integers_are_not_rounded():
    shown = pd.DataFrame(
        {
            "id": ["007", "b", "c"],
            "ts": pd.to_datetime([NOON] * 3).tz_localize("Europe/Oslo").as_unit("s"),
            "size": pd.Categorical(["small", "large", None], ["small", "mid", "large"], True),
            "text": pd.Series(["é", None, "😀"], dtype=object),
            "count": pd.array([1, None, 3], "Int16"),
            "small": pd.array([1, 2, 3], "uint8"),
            "ratio": pd.array([0.1, None, 2], "float32"),
            "took": pd.to_timedelta([1, 2, 3], "ns"),
            "price": [Decimal("1.10"), None, Decimal("3.00")],
        }
    )
    clicks = pd.DataFrame({"id": ["007"], "ts": shown.ts[:1] + timedelta(minutes=59)})
    clicks["size"] = 2**60 + 1
    result = tenon.join(
        shown.set_index("id"),
        clicks,
        key="id",
        time="ts",
        joiner="attribution",
        window=timedelta(hours=1),
        negative_rate=1,
        from_=datetime(2024, 3, 1),
        observed="all",
    )
    frame = result.to_pandas()
    pd.testing.assert_frame_equal(frame[shown.columns], shown)
    assert frame.follower_size.tolist() == [2**60 + 1, pd.NA, pd.NA]
    assert frame.joined.tolist() == [1, 0, 0]
    assert "Joined 1 pairs and 2 negatives" in repr(result)
    assert "<td>leader</td>" in result._repr_html_()
    out = Path(result.out)
    del result
    gc.collect()
    assert not out.exists()


def test_polars_and_arrow_types_come_back(tmp_path):
    left = pl.DataFrame(
        {
            "id": [2, 1],
            "level": pl.Series(["low", "high"], dtype=pl.Enum(["low", "high"])),
            "pair": pl.Series([[1, 2], [3, 4]], dtype=pl.Array(pl.Int8, 2)),
            "at": [NOON, None],
            "more": [{"a": "x"}, {"a": None}],
        }
    )
    right = pa.table(
        {
            "id": [2, 1],
            "at": pa.array([5, 6], pa.timestamp("s")),
            "kind": pa.array(["a", "b"], pa.dictionary(pa.int8(), pa.string())),
        }
    )
    result = tenon.join(left.lazy(), right, tmp_path / "out", key="id")
    assert result.to_polars("leader").schema == left.schema
    assert result.to_polars("leader").equals(left)
    assert result.to_arrow("follower").equals(right)
    with pytest.raises(ValueError, match="leader and follower"):
        result.to_pandas()
    tenon.join(right, right, tmp_path / "out", key="id", overwrite=True)
    with pytest.raises(tenon.TenonError, match="replaced"):
        result.to_arrow("leader")


def test_csv_blocks_become_numbers_only_where_nothing_changes(tmp_path):
    file = tmp_path / "a.csv"
    file.write_text("id,zip,n,x,long\n1,01234,5,0.5,12345678901234567890\n2,99,,1,7\n")
    rows = tenon.join(file, file, tmp_path / "out", key="id").to_arrow("leader").to_pylist()
    assert rows == [
        {"id": "1", "zip": "01234", "n": 5, "x": 0.5, "long": "12345678901234567890"},
        {"id": "2", "zip": "99", "n": None, "x": 1.0, "long": "7"},
    ]


def test_a_build_by_its_file(tmp_path):
    result = tenon.build(EXAMPLES / "tables/build.yaml", out=tmp_path / "out")
    assert result.to_pandas().spent_7d.tolist() == [500, 750, 0]


@pytest.mark.filterwarnings("ignore::tenon.TenonWarning")
def test_from_tables_to_scores(tmp_path):
    times = [NOON + timedelta(minutes=20 * at) for at in range(400)]
    shown = pd.DataFrame({"id": range(400), "ts": times, "x": [at % 10 for at in range(400)]})
    label = {"input": shown[shown.x > 6][["id", "ts"]], "key": "id", "window": timedelta(hours=1)}
    recipe = {"leader": {"input": shown, "time": "ts"}, "add": [{"label": label}]}
    days = tenon.build(recipe, each=timedelta(days=1))
    assert len(days.to_arrow()) == days.report["rows"] > 300
    model = tenon.train(days, label="joined", rounds=5)
    assert "on x" in repr(model)

    new = pd.DataFrame({"id": pd.array([9, None], "Int32"), "x": [9, 0]})
    scores = model.score(new).to_pandas()
    pd.testing.assert_series_equal(scores.id, new.id)
    assert scores.score[0] > 0.5 > scores.score[1]
    model.save(tmp_path / "model")
    keyless = tenon.score(pl.DataFrame({"x": [9, 0]}), tmp_path / "model").to_polars()
    assert keyless.to_dict(as_series=False) == {"score": scores.score.tolist()}


def test_mistakes_are_named():
    table = pa.table({"id": [1]})
    with pytest.raises(ValueError, match="no unit"):
        tenon.join(table, table, joiner="stream", window=60)
    for span, reason in (("60", "no unit"), ("1MS", "months")):
        with pytest.raises(ValueError, match=reason):
            tenon.join(table, table, joiner="stream", window=span)
    with pytest.raises(TypeError, match="list"):
        tenon.join([1], table)
    with pytest.raises(tenon.TenonError, match="idd") as caught:
        tenon.join(table, table, key="idd")
    assert caught.value.code == "BAD_INPUT"


@pytest.mark.parametrize("kind", ["join", "train", "score"])
def test_every_option_is_a_keyword(cluster, kind):
    described = cluster.client._link.call("GET", f"jobs/options?type={kind}")["items"]
    keywords = set(inspect.signature(getattr(tenon, kind)).parameters) - {"progress", "options"}
    assert {name.replace("_", "") for name in keywords} == {x["name"].lower() for x in described}


def test_a_terminal_shows_progress_and_an_interrupt_ends_the_process(tmp_path):
    rows = tmp_path / "rows.csv"
    rows.write_text("example_id,x,y\n" + "".join(f"{at},{at % 7},{at % 2}\n" for at in range(9999)))
    code = f"import tenon; tenon.train({str(rows)!r}, 'y', rounds=2000, patience=0, batch_size=1)"
    screen, terminal = pty.openpty()
    python = subprocess.Popen([sys.executable, "-c", code], stderr=terminal)
    os.close(terminal)
    seen = b""
    while b"round-" not in seen:
        seen += os.read(screen, 1000)
    (java,) = Path(f"/proc/{python.pid}/task/{python.pid}/children").read_text().split()
    python.send_signal(signal.SIGINT)
    assert python.wait(60) == -signal.SIGINT
    until(lambda: not Path(f"/proc/{java}").exists())
    os.close(screen)


def test_a_cluster_takes_the_same_calls(cluster):
    table = pd.DataFrame({"id": [1, 2, 3], "ts": [NOON] * 3, "x": [1, 2, 3], "y": [0, 1, 1]})
    folder = cluster.root / "tables"
    options = {"key": "id", "time": "ts", "joiner": "stream", "merge": True}
    job = cluster.client.join(table, table[["id", "ts"]], folder / "out", window=5000, **options)
    assert (job["spec"]["window"], job["result"]["pairs"]) == (5000, 3)
    pd.testing.assert_frame_equal(job.to_pandas()[table.columns], table)
    model = cluster.client.train(job, "y", folder / "model", rounds=2)
    assert model.score(table).to_pandas().id.tolist() == [1, 2, 3]
    gc.collect()
    assert sorted(each.name for each in folder.iterdir()) == ["model", "out"]


def test_an_interrupt_cancels_the_job_on_a_cluster(cluster, monkeypatch):
    def interrupt(self, job):
        seen.append(job["id"])
        raise KeyboardInterrupt

    seen = []
    monkeypatch.setattr("tenon._progress.Progress.show", interrupt)
    cluster.client._link.call("POST", "sources", {"name": "endless", "partitions": 1})
    with pytest.raises(KeyboardInterrupt):
        cluster.client.join("source:endless", "source:endless", cluster.root / "endless")
    assert cluster.client.job(seen[0])["state"] == "CANCELLED"


def test_an_error_escapes_what_a_terminal_would_obey(tmp_path):
    (tmp_path / "a.csv").write_text("id\na\u202e\x9b\na\u202e\x9b\n")
    with pytest.raises(tenon.TenonError, match=r"a\\u202e\\u009b"):
        tenon.join(tmp_path / "a.csv", tmp_path / "a.csv", key="id", duplicates="error")


def test_messages_name_keywords_and_a_builds_fields(tmp_path):
    table = pa.table({"id": [1]})

    def refusal(call, *arguments, **options):
        with pytest.raises(tenon.TenonError) as caught:
            call(*arguments, **options)
        return str(caught.value)

    assert refusal(tenon.join, table, table, window="1h") == (
        "window needs joiner='stream' or 'attribution'."
    )
    assert refusal(tenon.join, table, table, negative_rat=1) == (
        "'negative_rat' is not known here; did you mean 'negative_rate'?"
    )
    cell = pa.table({"id": [1], "ts": ["run --seed 4"]})
    assert "'run --seed 4'" in refusal(tenon.join, cell, cell, key="id", time="ts", joiner="stream")
    assert refusal(tenon.join, table, table, follower_select=["a", "a"]).startswith(
        "follower_select takes"
    )
    tenon.join(table, table, tmp_path, key="id")
    assert "pass overwrite=True to" in refusal(
        tenon.join, table, table, tmp_path, key="id", merge=True
    )
    step = {"label": {"input": table, "key": "id", "window": "7"}}
    assert refusal(tenon.build, {"leader": table, "add": [step]}).startswith(
        "add/0/label/window: For 'window', '7' is not like"
    )

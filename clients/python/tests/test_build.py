"""Builds and trainings on a cluster, held against other programs."""

import pytest

pandas = pytest.importorskip("pandas")
numpy = pytest.importorskip("numpy")


def test_days_are_one_dataset_for_pandas_and_for_feeds(cluster, new_feed):
    root = cluster.root / "daily"
    root.mkdir()
    random = numpy.random.default_rng(1)

    def log(name, rows):
        seconds = numpy.sort(random.integers(0, 3 * 86400, rows))
        times = pandas.Timestamp("2024-03-01") + pandas.to_timedelta(seconds, unit="s")
        frame = pandas.DataFrame({"user": random.integers(0, 30, rows), "ts": times})
        frame[name] = range(rows)
        frame.to_parquet(root / f"{name}.parquet")
        return frame

    expected = pandas.merge_asof(log("shown", 900), log("age", 200), on="ts", by="user")
    spec = {
        "leader": {"input": root / "shown.parquet", "time": "ts"},
        "add": [{"latest": {"input": root / "age.parquet", "key": "user"}}],
    }
    job = cluster.client.build(spec, out=root / "out", each="1d", to="2024-03-04")

    assert [day["outcome"] for day in job["result"]["days"]] == ["WRITTEN"] * 3
    found = pandas.read_parquet(root / "out")
    assert list(found.pop("dt").astype(str)) == list(expected.ts.dt.strftime("%Y-%m-%d"))
    pandas.testing.assert_frame_equal(found, expected, check_dtype=False)
    for settings in ({}, {"reindex": True}):
        blocks = new_feed(root / "out", **settings).blocks()
        fed = [row["shown"] for block in blocks for row in block.records()]
        assert sorted(fed) == list(range(900))


@pytest.mark.parametrize("rounds", [100, 1])
def test_training_reaches_the_optimum_of_awkward_columns_or_says_so(cluster, rounds):
    linear = pytest.importorskip("sklearn.linear_model")
    metrics = pytest.importorskip("sklearn.metrics")
    random = numpy.random.default_rng(2)
    common, hidden, small = random.normal(size=(3, 20_000))
    frame = pandas.DataFrame(
        {"a": 1.7e9 + 1e6 * common, "b": common + hidden / 20, "c": small / 1e7, "d": -small}
    )
    scaled = (frame - frame.mean()) / frame.std(ddof=0)
    frame["y"] = (random.logistic(size=len(frame)) < hidden + small - 2).astype(int)
    frame.to_parquet(cluster.root / "awkward.parquet")
    best = linear.LogisticRegression(solver="newton-cholesky", tol=1e-10).fit(scaled, frame.y)
    optimum = metrics.log_loss(frame.y, best.predict_proba(scaled))

    paths = {"input": cluster.root / "awkward.parquet", "out": cluster.root / f"fit-{rounds}"}
    spec = {"label": "y", "rounds": rounds, **{name: str(path) for name, path in paths.items()}}
    report = cluster.client.wait(cluster.client.submit("train", spec)["id"])["result"]

    warned = any("did not converge" in warning for warning in report.get("warnings", []))
    assert (report["loss"] - optimum > 1e-3) == warned == (rounds == 1)

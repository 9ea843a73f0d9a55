"""Tables as notebooks really hold them: their values, types and rows must come back unchanged."""

from datetime import date, datetime

import pytest

import tenon

np = pytest.importorskip("numpy")
pa = pytest.importorskip("pyarrow")
pd = pytest.importorskip("pandas")

LEVEL = pd.CategoricalDtype(["low", "high"], ordered=True)


def test_each_column_has_the_type_of_its_own_side():
    left = pd.DataFrame({0: [1, 2, 3], "d": pd.Categorical([7, 8, 9])}).set_index(0)
    left["bin"] = pd.cut([1, 5, 9], 2)
    left["vector"] = [np.ones(2, "float32")] * 3
    right = pd.DataFrame({0: [1, 3], "d": [7, 9], "span": pd.interval_range(0, 2)})
    right["bin"] = pd.Series(["high", "low"], dtype=LEVEL)
    options = {"key": 0, "drop": "d", "follower_drop": [], "seed": np.int64(3)}
    frame = tenon.join(left, right, negative_rate=1, **options).to_pandas()
    assert frame["0"].tolist() == [1, 2, 3]
    assert frame.d.dtype == "Int64"
    assert frame["bin"].array.equals(left["bin"].array)
    assert frame.follower_bin.dtype == LEVEL
    assert frame.span.isna().tolist() == [False, True, False]
    assert frame.span[2] == pd.Interval(1, 2)
    assert frame.vector[0].dtype == "float32"


def test_a_prefixed_column_keeps_its_type():
    noon = pd.to_datetime(["2024-03-01 12:00"]).as_unit("s")
    homes = pd.DataFrame({"id": [1], "level": pd.Series(["high"], dtype=LEVEL), "since": noon})
    step = {"lookup": {"input": homes, "key": "id", "prefix": "h_"}}
    leader = pd.DataFrame({"id": [1], "event_time": noon, "level": ["any"]})
    frame = tenon.build({"leader": leader, "add": [step]}).to_pandas()
    assert frame.h_level.dtype == LEVEL != frame.level.dtype
    assert frame.h_since.dtype == homes.since.dtype


def test_text_that_looks_like_numbers_stays_text_in_csv(tmp_path):
    file = tmp_path / "a.csv"
    file.write_text("id,x\n1,1.10\n")
    right = pd.DataFrame({"id": [1], "x": ["2.50"], "code": ["1"], "n": pd.array([4], "int8")})
    options = {"key": "id", "merge": True, "types": {"x": str}, "follower_types": {}}
    table = tenon.join(file, right, tmp_path / "out", **options).to_arrow()
    assert table.to_pylist() == [
        {"id": "1", "x": "1.10", "follower_x": "2.50", "code": "1", "n": 4}
    ]
    assert table["n"].type == pa.int8()


@pytest.mark.parametrize(
    "values",
    [
        [1, "a"],
        [2**70, 1],
        [date(2024, 1, 1), datetime(2024, 1, 1, 5)],
        [pd.Timestamp("2024-01-01 00:00:00.000000001"), None],
    ],
)
def test_objects_that_would_change_are_refused_by_column(values):
    frame = pd.DataFrame({"id": [1, 2], "odd": pd.Series(values, dtype=object)})
    with pytest.raises(TypeError, match="'odd'"):
        tenon.join(frame, frame, key="id")


def test_mistakes_name_the_table():
    frame = pd.DataFrame({"id": [1.0, None]})
    with pytest.raises(TypeError, match="Series"):
        tenon.join(frame.id, frame)
    with pytest.raises(ValueError, match="index"):
        tenon.join(frame.rename_axis("id"), frame)
    with pytest.raises(tenon.TenonError, match="<the follower table> has no column 'other'"):
        tenon.join(frame, frame, key="id", follower_key="other", types={"id": int})
    with pytest.warns(tenon.TenonWarning, match="null or empty key") as caught:
        assert tenon.join(frame, frame, key="id").report["pairs"] == 1
    assert caught[0].filename == __file__


def test_scores_keep_their_rows_and_keys(tmp_path):
    rows = pd.DataFrame({"k": range(90), "shop": pd.Categorical([1, 2, 3] * 30)})
    rows["y"] = (rows.shop == 2) | (rows.k % 5 == 0)
    model = tenon.train(rows, "y", key="k")
    assert model.report["features"] == {"shop": "categorical, 3 values"}

    new = pd.DataFrame({"shop": [1, 2, np.nan]}, index=[30, 10, 20])
    new["s"] = model.score(new, tmp_path / "keyless", select="shop").to_pandas().score
    assert new.s[10] > new.s[20] > new.s[30]
    some = model.score(rows.set_index("k"), where="k > 87").to_pandas()
    assert some.to_dict() == {"score": {88: new.s[10], 89: pytest.approx(new.s[30], abs=0.1)}}
    joined = tenon.join(rows, rows[["k"]], key="k")
    assert model.score(joined).to_pandas().dtypes.tolist() == ["int64", "float64"]


def test_batches_of_a_replaced_result_are_refused(tmp_path):
    pytest.importorskip("torch")
    table = pa.table({"id": [1], "x": [42]})
    options = {"key": "id", "merge": True, "overwrite": True}
    dataset = tenon.join(table, table, tmp_path, **options).as_torch_dataset("x", ["id"], 1)
    assert [label.item() for _, label in dataset] == [42]
    tenon.join(pa.table({"id": [1], "x": [99]}), table, tmp_path, **options)
    with pytest.raises(tenon.TenonError, match="replaced"):
        list(dataset)

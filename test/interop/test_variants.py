"""The modules of variants.cpp."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset as datasets
import pytest
import variant_one
import variant_two

LARGE = 2**62 + 1
USERS = [{"id": LARGE, "home": {"tags": [1, 2]}}, None, {"id": None, "home": None}]
ORDERS = pa.table({"user": USERS, "unused": [1, 2, 3]})


NUMBERS = pd.DataFrame({"x": [1.0, 2.0, 5.0], "y": [10.0, 20.0, 30.0]})


def test_two_definitions_of_one_struct_are_each_themselves(tmp_path):
    x = NUMBERS["x"]
    expected = {variant_one: (x - x.mean()) / x.std(ddof=0), variant_two: (x - 1) / 4}
    for module, values in expected.items():
        module.Scaled().fit(NUMBERS).save(tmp_path / module.__name__)
        loaded = module.Scaled.load(tmp_path / module.__name__)
        np.testing.assert_allclose(loaded.transform(NUMBERS)["x"], values, 1e-6)
    for module, other in (variant_one, variant_two), (variant_two, variant_one):
        with pytest.raises(module.Error, match="output 'x'"):
            module.Scaled.load(tmp_path / other.__name__)


def test_a_matrix_never_has_another_order_than_the_file(tmp_path):
    variant_one.Ordered().fit(NUMBERS).save(tmp_path / "xy")
    loaded = variant_two.Ordered.load(tmp_path / "xy")
    assert loaded.transform(NUMBERS).to_pydict() == NUMBERS.to_dict("list")
    for features in loaded, pickle.loads(pickle.dumps(loaded)):
        with pytest.raises(variant_two.Error, match="another order than the file"):
            features.set_params(output="numpy").transform(NUMBERS)
    np.testing.assert_array_equal(loaded.fit_transform(NUMBERS), NUMBERS[["y", "x"]])


@pytest.mark.parametrize("rows", [3, 60_000])
def test_a_file_is_refused_once_a_function_has_been_edited(tmp_path, rows):
    frame, path = NUMBERS.sample(rows, replace=True, random_state=0), tmp_path / "applied"
    variant_one.Applied().fit(frame).save(path)
    assert variant_one.Applied.load(path).transform(NUMBERS)["y"].to_pylist() == [20, 40, 60]
    with pytest.raises(variant_two.Error, match="grown"):
        variant_two.Applied.load(path)
    variant_one.Applied(witnesses=False).fit(frame).save(path)
    assert variant_two.Applied.load(path).transform(NUMBERS)["y"].to_pylist() == [30, 60, 90]


def test_a_structs_field_is_a_column(tmp_path):
    datasets.write_dataset(ORDERS, tmp_path, format="parquet")
    objects = pd.DataFrame({"user": USERS, "unused": object()})
    for rows in ORDERS, pl.DataFrame(ORDERS), objects, datasets.dataset(tmp_path):
        table = variant_one.Orders().fit_transform(rows)
        assert table.to_pydict() == {"id": [LARGE, None, None], "tags": [[1, 2], None, None]}
    for nothing in None, np.nan:
        table = variant_one.Orders().fit_transform(pd.DataFrame({"user": [nothing]}))
        assert table.to_pylist() == [{"id": None, "tags": None}]


def test_pandas_gets_large_integers_whole_beside_gaps():
    rows = pd.DataFrame({"user": USERS}, index=[7, 5, 7])
    ids = variant_one.Orders(output="pandas").fit_transform(rows)["id"]
    assert int(ids.iloc[0]) == LARGE and list(ids.isna()) == [False, True, True]


def test_null_items_are_dropped_on_request():
    rows = pa.table({"user.id": [1], "user.home.tags": [[1, None, 3]]})
    with pytest.raises(variant_one.Error, match="drop_null_items"):
        variant_one.Orders().fit_transform(rows)
    assert variant_one.Orders(drop_null_items=True).fit_transform(rows)["tags"].to_pylist() == [
        [1, 3]
    ]

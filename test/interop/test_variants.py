"""The modules of variants.cpp."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset as datasets
import pytest
import variant_one

LARGE = 2**62 + 1
USERS = [{"id": LARGE, "home": {"tags": [1, 2]}}, None, {"id": None, "home": None}]
ORDERS = pa.table({"user": USERS, "unused": [1, 2, 3]})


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

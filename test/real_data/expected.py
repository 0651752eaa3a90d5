"""Prints expected.txt: `python expected.py DATA_FOLDER`. It needs NumPy, Polars and xxhash.

Each line is a name and a value. An output's value is its checksum over the rows.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
import xxhash

CENSUS = "age workclass fnlwgt education education-num marital-status occupation relationship race sex capital-gain capital-loss hours-per-week native-country label".split()  # noqa: E501, SIM905
NUMBERS = ["age", "education-num", "capital-gain", "capital-loss", "hours-per-week"]


def show(name, column):
    """A missing value counts as -2."""
    values = np.nan_to_num(np.asarray(column, dtype=np.float64), nan=-2)
    print(name, repr(float(values @ (np.arange(len(values)) % 7 + 1))))


def vocabulary(column, top_k=None):
    counts = column.drop_nulls().rename("token").value_counts()
    tokens = counts.sort("count", "token", descending=True)["token"][:top_k]
    return {token: index for index, token in enumerate(tokens)}


def z_score(values, fitted):
    return (values.to_numpy() - fitted.to_numpy().mean()) / fitted.to_numpy().std()


def read_census(path, skip):
    frame = pl.read_csv(
        path, has_header=False, new_columns=CENSUS, skip_lines=skip, infer_schema=False
    )
    stripped = frame.drop_nulls().select(pl.all().str.strip_chars())
    return stripped.with_columns(pl.col(NUMBERS).cast(pl.Float64))


def census(folder):
    train = read_census(folder / "adult.data", 0)
    for part, rows in [("train", train), ("test", read_census(folder / "adult.test", 1))]:
        print(f"{part}.rows", len(rows))
        for name in CENSUS:
            if name in NUMBERS:
                show(f"{part}.{name}", z_score(rows[name], train[name]))
            elif name not in ("fnlwgt", "label"):
                ids = vocabulary(train[name])
                show(f"{part}.{name}", [ids.get(token, -1) for token in rows[name]])


def taxi(folder):
    rows = pl.read_csv(folder / "data.csv", infer_schema_length=None)
    print("taxi.rows", len(rows))
    for name in ["fare", "trip_miles", "trip_seconds"]:
        filled = rows[name].cast(pl.Float64).fill_null(rows[name].mean())
        show(f"taxi.{name}", z_score(filled, filled))
    for name in ["pickup_latitude", "pickup_longitude", "dropoff_latitude", "dropoff_longitude"]:
        known = np.sort(rows[name].drop_nulls().to_numpy())
        edges = known[np.arange(1, 10) * len(known) // 10]
        values = rows[name].to_numpy()
        show(
            f"taxi.{name}", np.where(np.isnan(values), -2, np.searchsorted(edges, values, "right"))
        )
    for name in ["payment_type", "company"]:
        tokens = rows[name].fill_null("")
        ids = vocabulary(tokens, 20)
        buckets = [len(ids) + xxhash.xxh3_64_intdigest(token.encode()) % 10 for token in tokens]
        show(
            f"taxi.{name}", [ids.get(t, bucket) for t, bucket in zip(tokens, buckets, strict=True)]
        )
    tracts = vocabulary(rows["dropoff_census_tract"])
    show("taxi.tract", [tracts.get(tract, -2) for tract in rows["dropoff_census_tract"]])
    stamps = rows["trip_start_timestamp"]
    show("taxi.time", (stamps - stamps.min()) / (stamps.max() - stamps.min()))
    show("taxi.big_tip", rows["tips"] > rows["fare"] * 0.2)


census(Path(sys.argv[1]) / "census")
taxi(Path(sys.argv[1]) / "taxi")

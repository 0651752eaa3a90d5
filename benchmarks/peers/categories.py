"""Peers for the workloads with vocabularies."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa

from inputs import COUNT_COLUMNS, TOKEN_COLUMNS

from .common import Peer, checksum_of

CENSUS_NUMBERS = ["age", "education-num", "capital-gain", "capital-loss", "hours-per-week"]
CENSUS_COLUMNS = [
    *["age", "workclass", "fnlwgt", "education", "education-num", "marital-status", "occupation"],
    *["relationship", "race", "sex", "capital-gain", "capital-loss", "hours-per-week"],
    *["native-country", "label"],
]
CENSUS_CATEGORIES = [c for c in CENSUS_COLUMNS if c not in [*CENSUS_NUMBERS, "fnlwgt", "label"]]


def z_score(values: pl.Expr) -> pl.Expr:
    return (values - values.mean()) / values.std(ddof=0)


def ranked(tokens: pl.Series) -> pl.Series:
    """Commonest first, and of equally common tokens the greater first."""
    counts = tokens.rename("token").value_counts()
    return counts.sort("count", pl.col("token").cast(pl.String), descending=True)["token"]


def ids_by_enum(tokens: pl.Series) -> pl.Series:
    return tokens.cast(pl.Enum(ranked(tokens))).to_physical()


def ids_by_replace(tokens: pl.Series) -> pl.Series:
    vocabulary = ranked(tokens)
    return tokens.replace_strict(
        vocabulary, pl.int_range(len(vocabulary), dtype=pl.Int32, eager=True)
    )


def ids_by_categorical(tokens: pl.Series) -> pl.Series:
    """Hashes each string once; counting and renumbering then work on integers."""
    if tokens.dtype == pl.String:
        tokens = tokens.cast(pl.Categorical(pl.Categories.random()))
    codes = ranked(tokens).to_physical().to_numpy()
    id_of_code = np.zeros(codes.max() + 1, np.int32)
    id_of_code[codes] = np.arange(len(codes))
    return pl.Series(id_of_code).gather(tokens.to_physical())


def encode(
    frame: pl.DataFrame, numbers: pl.Expr, ids: Callable[[pl.Series], pl.Series]
) -> list[pl.Series]:
    scaled = frame.lazy().select(numbers).collect()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return [*scaled, *pool.map(ids, frame.drop(scaled.columns))]


def clicks(folder: Path) -> dict[str, Peer]:
    columns = []
    for index in range(COUNT_COLUMNS):
        counts = np.fromfile(folder / f"count{index}", np.int32)
        columns.append(pl.Series(f"i{index}", pa.array(counts, mask=counts < 0)))
    for index in range(TOKEN_COLUMNS):
        tokens = pa.array(np.fromfile(folder / f"token{index}", "S8"))
        columns.append(pl.Series(f"c{index}", tokens).cast(pl.String))
    frame = pl.DataFrame(columns)
    numbers = z_score(pl.col(pl.Int32).fill_null(0).cast(pl.Float32).log1p())
    ways = {
        "Enum": ids_by_enum,
        "replace_strict": ids_by_replace,
        "Categorical": ids_by_categorical,
    }
    return {
        f"Polars, {name}": Peer(partial(encode, frame, numbers, ids), checksum_of)
        for name, ids in ways.items()
    }


def census_of(path: Path, runs: int) -> dict[str, Peer]:
    def run(
        text: Callable[[], pl.DataType], ids: Callable[[pl.Series], pl.Series]
    ) -> list[pl.Series]:
        schema = {c: pl.Float32() if c in CENSUS_NUMBERS else text() for c in CENSUS_COLUMNS}
        rows = pl.scan_csv(path, has_header=False, schema=schema)
        frame = rows.select(*CENSUS_NUMBERS, *CENSUS_CATEGORIES).collect()
        return encode(frame, z_score(pl.col(CENSUS_NUMBERS)), ids)

    def categorical() -> pl.DataType:
        return pl.Categorical(pl.Categories.random())

    return {
        "Polars, Enum": Peer(partial(run, pl.String, ids_by_enum), checksum_of, runs),
        "Polars, Categorical": Peer(
            partial(run, categorical, ids_by_categorical), checksum_of, runs
        ),
    }


def census(folder: Path) -> dict[str, Peer]:
    return census_of(folder / "census.csv", 7)


def small_census(folder: Path) -> dict[str, Peer]:
    return census_of(folder / "census-small.csv", 200)


def large_vocabulary(folder: Path) -> dict[str, Peer]:
    tokens = pl.Series("token", pa.array(np.fromfile(folder / "id0", "S8"))).cast(pl.String)
    query = tokens.to_frame().lazy().group_by("token").len().sort("len", "token", descending=True)

    def checksum(found: pl.DataFrame) -> float:
        last_letters = found["token"].str.tail(1).cast(pl.Binary).bin.reinterpret(dtype=pl.UInt8)
        return checksum_of([found["len"], last_letters])

    return {"Polars": Peer(query.collect, checksum, 2)}

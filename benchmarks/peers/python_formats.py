"""`python -m peers.python_formats`: each kind of table into and out of the Python module.

The work is `transform` with the example's Income pipeline, and the peer is Polars with the same
statistics. SINTER_SCALE multiplies the large sizes.
"""

import os
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.dataset as datasets
from census_features import Income, csv

from races import WidthTable, best_of

from .categories import ranked

SCALE = float(os.environ.get("SINTER_SCALE", "1"))
LONG = ", long strings and gaps"
LARGE = {"": round(5_000_000 * SCALE), LONG: round(1_000_000 * SCALE)}
FULL_TIME = 40


def synthetic(rows: int, kind: str) -> pl.DataFrame:
    random = np.random.default_rng()
    prefix, missing = ("a name that goes on for a while, " * 3, 0.5) if kind == LONG else ("", 0.05)

    def words(count: int) -> pl.Series:
        names = pl.Series([f"{prefix}name {number}" for number in range(count)])
        return names.gather(random.zipf(1.3, rows) % count)

    frame = pl.DataFrame(
        {
            "capital-gain": random.lognormal(5, 2, rows).round().astype(np.float32),
            "hours-per-week": random.integers(1, 99, rows).astype(np.float32),
            "occupation": words(500),
            "native-country": words(50),
            "rich": (random.random(rows) < 0.25).astype(np.float32),
        }
    )
    return frame.with_columns(
        pl.when(pl.Series(random.random(rows) >= missing)).then(name).alias(name)
        for name in ("capital-gain", "occupation")
    )


def fitted_in_polars(frame: pl.DataFrame) -> dict[str, pl.Expr]:
    def value(expression: pl.Expr) -> float:
        return float(frame.select(expression).item())

    gain = pl.col("capital-gain")
    mean = value(gain.mean())
    gain = gain.fill_null(mean)
    distance = (pl.col("hours-per-week") - FULL_TIME).abs()
    low, high = value(distance.min()), value(distance.max())
    smoothed = (pl.col.rich.sum() + 10 * value(pl.col.rich.mean())) / (pl.len() + 10)
    countries, shares = frame.group_by("native-country").agg(smoothed.cast(pl.Float32))
    jobs = pl.Enum(ranked(frame["occupation"].drop_nulls()))
    return {
        "gain": (gain - mean) / value(gain.std(ddof=0)),
        "unusual": (distance - low) / (high - low),
        "job": pl.col.occupation.cast(jobs).to_physical(),
        "country": pl.lit(shares).gather(
            pl.col("native-country").cast(pl.Enum(countries)).to_physical()
        ),
    }


def checksum_of(result: Any) -> float:
    matrix = result if isinstance(result, np.ndarray) else pl.DataFrame(result).to_numpy()
    return float(np.nansum(np.abs(matrix), dtype=np.float64))


def inputs_of(frame: pl.DataFrame, folder: Path) -> dict[str, tuple[Any, Callable[[], Any]]]:
    """What sinter is given, and how Polars starts from the same."""
    text, stored = folder / "rows.csv", folder / "rows.parquet"
    frame.write_csv(text)
    frame.write_parquet(stored, compression="snappy")
    table, indexed = frame.to_arrow(), frame.to_pandas()
    texts = ["occupation", "native-country"]
    coded = frame.with_columns(pl.col(texts).cast(pl.Categorical))
    dataset = datasets.dataset(stored, format=datasets.ParquetFileFormat(dictionary_columns=texts))
    return {
        "CSV": (csv(text), partial(pl.scan_csv, text, schema=frame.schema)),
        "Parquet": (dataset, partial(pl.scan_parquet, stored)),
        "pyarrow": (table, partial(pl.LazyFrame, table)),
        "pandas": (indexed, lambda: pl.from_pandas(indexed).lazy()),
        "Polars, Categorical": (coded, coded.lazy),
        "Polars": (frame, frame.lazy),
    }


OUTPUTS: dict[str, Callable[[pl.DataFrame], Any]] = {
    "polars": lambda frame: frame,
    "arrow": pl.DataFrame.to_arrow,
    "pandas": pl.DataFrame.to_pandas,
    "numpy": lambda frame: frame.cast(pl.Float32).to_numpy(order="c"),
}


def time_case(table: WidthTable, column: str, kind: str, frame: pl.DataFrame, folder: Path) -> None:
    features, outputs = Income(full_time=FULL_TIME).fit(frame), fitted_in_polars(frame)

    def by_polars(start: Callable[[], Any], output: str, engine: str) -> Any:
        return OUTPUTS[output](start().select(**outputs).collect(engine=engine))

    for source, (given, start) in inputs_of(frame, folder).items():
        for output in OUTPUTS if source == "Polars" else ["polars"]:
            features.set_params(output=output)
            ways = [
                best_of(partial(by_polars, start, output, engine), checksum_of)
                for engine in ("in-memory", "streaming")
            ]
            race = {
                "sinter": best_of(partial(features.transform, given, new_rows=True), checksum_of),
                "Polars": min(ways, key=lambda timing: timing.seconds),
            }
            table.add(f"{source} to `{output}`{kind}", column, race)


def main() -> None:
    table = WidthTable("Tables through Python's `transform`", ["1,000 rows", "large"])
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        for kind, large in LARGE.items():
            for column, rows in zip(table.columns, (1000, large), strict=True):
                time_case(table, column, kind, synthetic(rows, kind), Path(folder))
    table.report("formats through Python")
    print(
        f"\nThe large size is {LARGE['']:,} rows, or {LARGE[LONG]:,} with long strings."
        f" pyarrow {pa.__version__} reads the Parquet file for sinter."
    )


if __name__ == "__main__":
    main()

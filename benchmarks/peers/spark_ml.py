"""`python -m peers.spark_ml CSV NAME`: the census fit on Spark, by sinter and by Spark ML."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow.dataset as datasets
from census_features import Census
from pyspark.ml.feature import StandardScaler, StringIndexer, VectorAssembler
from pyspark.sql import SparkSession

from measure import print_table, show_time
from scoreboard import at_least

from .categories import CENSUS_CATEGORIES, CENSUS_COLUMNS, CENSUS_NUMBERS
from .frames import best_of

BATCH_BYTES = "spark.sql.execution.arrow.maxBytesPerBatch"


def fit_spark_ml(frame: Any) -> tuple[Any, Any]:
    """One job for all the numbers, and one for all the strings."""
    vectors = VectorAssembler(inputCols=CENSUS_NUMBERS, outputCol="numbers").transform(frame)
    scaler = StandardScaler(inputCol="numbers", outputCol="scaled", withMean=True).fit(vectors)
    ids = [f"{name} id" for name in CENSUS_CATEGORIES]
    return scaler, StringIndexer(inputCols=CENSUS_CATEGORIES, outputCols=ids).fit(frame)


def drain(batches: Iterator[Any]) -> Iterator[Any]:
    """Takes the batches and does nothing, which shows what Spark needs to hand them over."""
    for _ in batches:
        pass
    yield from ()


def warm_up(frame: Any) -> None:
    """Lets the JVM compile both sides' code."""
    fit_spark_ml(frame)
    Census().fit(frame)


def as_dataset(folder: Path) -> Any:
    """Strings stay dictionary-encoded, as they do in Spark's reader."""
    encoded = datasets.ParquetFileFormat(dictionary_columns=CENSUS_CATEGORIES)
    return datasets.dataset(folder, format=encoded)


def require_same(ours: Any, scaler: Any, indexer: Any, rows: pl.DataFrame) -> None:
    """Spark ML breaks ties the other way, so the ids are compared by their tokens' counts."""
    result = ours.set_params(output="polars").transform(rows)
    scaled = (rows[CENSUS_NUMBERS].to_numpy() - scaler.mean.toArray()) / scaler.std.toArray()
    np.testing.assert_allclose(result[CENSUS_NUMBERS].to_numpy(), scaled, rtol=1e-4, atol=1e-4)
    for name, tokens in zip(CENSUS_CATEGORIES, indexer.labelsArray, strict=True):
        theirs = rows[name].replace_strict(list(tokens), list(range(len(tokens))))
        counts = np.bincount(theirs.to_numpy())
        np.testing.assert_array_equal(np.bincount(result[name].to_numpy()), counts)
        np.testing.assert_array_equal(counts[result[name].to_numpy()], counts[theirs.to_numpy()])


def main() -> None:
    path = Path(sys.argv[1])
    cores = os.cpu_count() or 1
    schema = {c: pl.Float32() if c in CENSUS_NUMBERS else pl.String() for c in CENSUS_COLUMNS}
    rows = pl.read_csv(path, has_header=False, schema=schema)
    rows = rows.select(*CENSUS_NUMBERS, *CENSUS_CATEGORIES)
    stored = path.parent / "parquet"
    stored.mkdir()
    for index, part in enumerate(rows.iter_slices(-(-len(rows) // cores))):
        part.write_parquet(stored / f"{index}.parquet")

    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings: dict[str, Any] = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.memory": "4g",
        "spark.sql.shuffle.partitions": str(cores),
        "spark.sql.warehouse.dir": str(path.parent / "warehouse"),
    }
    with SparkSession.builder.master(f"local[{cores}]").config(map=settings).getOrCreate() as spark:
        frame = spark.read.parquet(str(stored))
        # It keeps every row, so the work is the same, but it is no longer a bare scan.
        filtered = frame.where("age >= 0")
        warm_up(filtered.limit(300_000))
        peer_seconds, (scaler, indexer) = best_of(2, lambda: fit_spark_ml(frame))
        table = []

        def time_fit(name: str, runs: int, source: Any, **options: Any) -> None:
            seconds, ours = best_of(runs, lambda: Census().fit(source, **options))
            require_same(ours, scaler, indexer, rows)
            ratio = at_least(f"Spark fit of {name}", peer_seconds / seconds, 5)
            table.append([name, show_time(seconds), show_time(peer_seconds), ratio, "5x"])

        time_fit("a DataFrame that scans Parquet", 3, frame)
        time_fit("files, each read by its task", 3, as_dataset(stored), spark=spark)
        floor, _ = best_of(1, lambda: filtered.mapInArrow(drain, "rows long").collect())
        time_fit("any other DataFrame", 1, filtered)
        spark.conf.set(BATCH_BYTES, str(2**31 - 1))
        unlimited, _ = best_of(1, lambda: Census().fit(filtered))
        about = f"{sys.argv[2]}, {len(rows):,} rows of Parquet (Spark {spark.version})"

    print_table(
        f"`fit` on Spark: {about}",
        ["Input", "sinter", "StandardScaler and StringIndexer", "Ratio", "Target"],
        table,
    )
    print(
        "\nThe other DataFrame has a filter that keeps every row, and goes through `mapInArrow`.\n"
        f"One that does nothing takes {show_time(floor)}. With no limit in `{BATCH_BYTES}`,\n"
        f"the fit takes {show_time(unlimited)}, which is {peer_seconds / unlimited:.2f}x."
    )


if __name__ == "__main__":
    main()

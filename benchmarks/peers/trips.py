"""The rows of formats.py, and what Polars, pyarrow and NumPy take to read and write them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow.csv
import pyarrow.parquet as pq

from races import Race, best_of

LONG = ", long strings and gaps"
NUMBERS = ["fare", "miles", "start", "seconds"]


def synthetic(rows: int, kind: str) -> pl.DataFrame:
    """Two floats, two integers, and text with 7 and with 100,000 values, from a fresh seed.

    One integer has gaps. In the long kind, it and a text of 40 to 300 bytes are half missing.
    """
    random = np.random.default_rng()
    payments = pl.Series(["cash", "credit card", "voucher", "none", "app", "dispute", "unknown"])
    riders = [f"r-{number * 7919}" for number in range(100_000)]
    if kind == LONG:
        words = np.array([f"w{number:x}" for number in random.integers(0, 2**20, 5000)])
        tails = [" ".join(random.choice(words, random.integers(5, 43))) for _ in range(10_000)]
        riders = [f"{name} {tails[i % len(tails)]}" for i, name in enumerate(riders)]
    frame = pl.DataFrame(
        {
            "fare": random.lognormal(2, 1, rows).astype(np.float32),
            "miles": random.exponential(3, rows).astype(np.float32),
            "start": np.sort(random.integers(0, 10_000, rows)),
            "seconds": random.integers(0, 9000, rows),
            "payment": payments.gather(random.integers(0, 7, rows)),
            "rider": pl.Series(riders).gather(random.integers(0, len(riders), rows)),
        }
    )
    gaps = {"seconds": 0.5, "rider": 0.5} if kind == LONG else {"seconds": 0.1}
    return frame.with_columns(
        pl.when(pl.Series(random.random(rows) >= share)).then(name).alias(name)
        for name, share in gaps.items()
    )


def checksum_of(table: Any) -> float:
    numbers = pl.DataFrame(table).with_columns(pl.col(pl.String).str.len_bytes()).cast(pl.Float64)
    return float(numbers.sum().sum_horizontal().item())


def checksum_of_written(folder: Path, prefix: str, name: str, like: pl.DataFrame) -> float:
    if name == "npy":
        return float(np.nansum(np.load(folder / f"{prefix}.npy")))
    return checksum_of(scan(folder / f"{prefix}-{name}", like).collect())


def scan(path: Path, like: pl.DataFrame) -> pl.LazyFrame:
    return pl.scan_parquet(path) if is_parquet(path) else pl.scan_csv(path, schema=like.schema)


def is_parquet(path: Path) -> bool:
    return path.suffix == ".parquet"


def time_summaries(frame: Callable[[], pl.LazyFrame]) -> Race:
    def summarize(engine: Any) -> float:
        means = pl.col("fare", "seconds").mean()
        summary = frame().select(means, pl.col.miles.max(), pl.col.payment.n_unique())
        return float(sum(summary.collect(engine=engine).row(0)))

    ways = [best_of(partial(summarize, engine), float) for engine in ("in-memory", "streaming")]
    return {"Polars": min(ways, key=lambda timing: timing.seconds)}


def ways_of(frame: pl.DataFrame, table: Any, path: Path) -> dict[str, tuple[Any, Any]]:
    """Each peer's reader and writer. Each reader is told the types, as sinter is."""
    if is_parquet(path):
        return {
            "Polars": (pl.read_parquet, partial(frame.write_parquet, compression="snappy")),
            "pyarrow": (pq.read_table, partial(pq.write_table, table)),
        }
    read = partial(pl.read_csv, schema=frame.schema)
    types = pyarrow.csv.ConvertOptions(column_types=table.schema, strings_can_be_null=True)
    # pyarrow's gzip has one level, which is slow.
    packing: dict[str, Any] = {"compression": "gzip", "compression_level": 1}
    return {
        "Polars": (read, partial(frame.write_csv, **(packing if path.suffix == ".gz" else {}))),
        "pyarrow": (
            partial(pyarrow.csv.read_csv, convert_options=types),
            None if path.suffix == ".gz" else partial(pyarrow.csv.write_csv, table),
        ),
    }


def time_peers(frame: pl.DataFrame, folder: Path, files: list[str]) -> dict[str, Race]:
    """Leaves the inputs as Polars wrote them. pyarrow is slower, and runs less often."""
    table, whole = frame.to_arrow(), checksum_of(frame)
    timed: dict[str, Race] = {}
    for file in files:
        path, spare = folder / file, folder / f"spare-{file}"
        for peer, (read, write) in ways_of(frame, table, path).items():
            most = 200 if peer == "Polars" or len(frame) < 10**6 else 2
            if write:
                target = path if peer == "Polars" else spare
                written = best_of(partial(write, target), lambda _: whole, most)
                timed.setdefault(f"write {file}", {})[peer] = written
            read_back = best_of(partial(read, path), checksum_of, most)
            timed.setdefault(f"read {file}", {})[peer] = read_back
        timed[f"refill {file}"] = timed[f"read {file}"]
        spare.unlink(missing_ok=True)
        timed[f"summarise {file}"] = time_summaries(partial(scan, path, frame))

    used = table.select(["fare", "miles", "seconds", "payment"])
    timed["summarise arrow"] = time_summaries(lambda: pl.LazyFrame(used))
    timed["write arrow"] = {"Polars": best_of(frame.to_arrow, checksum_of)}

    numbers, matrix = frame.select(NUMBERS), folder / "peer.npy"
    arrays = [column.to_numpy() for column in numbers]
    ways = {
        "Polars": lambda: np.save(matrix, numbers.to_numpy(order="c")),
        "NumPy": lambda: np.save(matrix, np.column_stack(arrays)),
    }
    timed["write npy"] = {
        peer: best_of(work, lambda _: checksum_of_written(folder, "peer", "npy", frame))
        for peer, work in ways.items()
    }
    return timed

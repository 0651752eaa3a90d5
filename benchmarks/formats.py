"""Times the Arrow, Parquet and TFRecord readers and writers beside Polars, pyarrow and TensorFlow.

    python benchmarks/binary_formats.py BUILD_DIR [SCALE]

SINTER_TENSORFLOW_PYTHON names a Python that has TensorFlow; without it TFRecord is left out. So is
Parquet, if the program was built without Python_EXECUTABLE. SCALE multiplies every size.
"""

import json
import math
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow.parquet as pq

from measure import Timing, print_table, run, show_time, time_sinter

COLUMNAR_ROWS = 1_000_000
RECORD_ROWS = 100_000
DIGIT_THOUSANDS = 10
HEADER = ["Work", "Rows", "sinter", "Fastest peer", "Ratio", "Target"]

SYNTHETIC_DIGITS = """
import random, sys, tensorflow as tf
with tf.io.TFRecordWriter(sys.argv[1]) as writer:
    for row in range(1000):
        example = tf.train.Example()
        features = example.features.feature
        features["image_floats"].float_list.value.extend(random.random() for _ in range(784))
        features["image_class"].int64_list.value.append(row % 10)
        writer.write(example.SerializeToString())
"""


def synthetic_trips(rows: int) -> pl.DataFrame:
    """Two floats, two integers of which one has gaps, and text with 7 and with 100,000 values."""
    random = np.random.default_rng(5)
    payments = pl.Series(["cash", "credit card", "voucher", "none", "app", "dispute", "unknown"])
    return pl.DataFrame(
        {
            "fare": random.lognormal(2, 1, rows).astype(np.float32),
            "miles": random.exponential(3, rows).astype(np.float32),
            "start": np.sort(random.integers(0, 10_000, rows)),
            "seconds": random.integers(-900, 9000, rows),
            "payment": payments.gather(random.integers(0, 7, rows)),
            "rider": random.integers(0, 100_000, rows) * 7919,
        }
    ).with_columns(
        seconds=pl.when(pl.col.seconds >= 0).then("seconds"), rider=pl.format("r-{}", "rider")
    )


def checksum_of(table: Any) -> float:
    numbers = pl.DataFrame(table).with_columns(pl.col(pl.String).str.len_bytes()).cast(pl.Float64)
    return float(numbers.sum().sum_horizontal().item())


def summarize(frame: pl.LazyFrame, engine: Any) -> float:
    means = pl.col("fare", "seconds").mean()
    summary = frame.select(means, pl.col.miles.max(), pl.col.payment.value_counts().len())
    return float(sum(summary.collect(engine=engine).row(0)))


def best_of(work: Callable[[], Any], checksum: Callable[[Any], float]) -> Timing:
    best, result = math.inf, None
    for _ in range(5):
        result = None  # the last one is freed off the clock
        start = time.perf_counter()
        result = work()
        best = min(best, time.perf_counter() - start)
    return Timing(best, checksum(result))


def compare(
    work: str, rows: int, ours: Timing, peers: dict[str, Timing], target: str = ""
) -> list[str]:
    for name, peer in peers.items():
        if not math.isclose(ours.checksum, peer.checksum, rel_tol=1e-6):
            sys.exit(f"{work}: sinter gives {ours.checksum}, but {name} gives {peer.checksum}")
    name, peer = min(peers.items(), key=lambda entry: entry[1].seconds)
    theirs, ratio = f"{name} {show_time(peer.seconds)}", f"{peer.seconds / ours.seconds:.2f}x"
    return [work, f"{rows:,}", show_time(ours.seconds), theirs, ratio, target or "1x"]


def time_summaries(frame: Callable[[], pl.LazyFrame]) -> dict[str, Timing]:
    return {
        "Polars": best_of(lambda: summarize(frame(), "in-memory"), float),
        "Polars, streaming": best_of(lambda: summarize(frame(), "streaming"), float),
    }


def time_columnar(program: Path, folder: Path, rows: int) -> list[list[str]]:
    frame, file, copy = synthetic_trips(rows), folder / "trips.parquet", folder / "copy.parquet"
    table = frame.to_arrow()
    frame.write_csv(folder / "trips.csv")
    pq.write_table(table, file)
    ours, _ = time_sinter(program, folder, "arrow|parquet")

    used = table.select(["fare", "miles", "seconds", "payment"])
    exported = {"Polars": best_of(frame.to_arrow, checksum_of)}
    lines = [
        compare(
            "Arrow, summarise",
            rows,
            ours["arrow_summarize"],
            time_summaries(lambda: pl.LazyFrame(used)),
        ),
        compare("Arrow, export with large strings", rows, ours["arrow_write"], exported),
    ]
    if "parquet_read" not in ours:
        print("Parquet is left out: the program was built without Python_EXECUTABLE.")
        return lines

    def time_writer(write: Callable[[], None]) -> Timing:
        def write_and_sync() -> None:
            write()
            with copy.open("rb") as written:
                os.fsync(written.fileno())

        return best_of(write_and_sync, lambda _: checksum_of(pl.read_parquet(copy)))

    readers = {
        "Polars": best_of(lambda: pl.read_parquet(file), checksum_of),
        "pyarrow": best_of(lambda: pq.read_table(file), checksum_of),
    }
    writers = {
        "Polars": time_writer(lambda: frame.write_parquet(copy, compression="snappy")),
        "pyarrow": time_writer(lambda: pq.write_table(table, copy)),
    }
    written = checksum_of(pl.read_parquet(folder / "written-trips.parquet"))
    return [
        *lines,
        compare(
            "Parquet, summarise",
            rows,
            ours["parquet_summarize"],
            time_summaries(lambda: pl.scan_parquet(file)),
        ),
        compare("Parquet, read into a new table", rows, ours["parquet_read"], readers),
        compare("Parquet, read into a reused table", rows, ours["parquet_refill"], readers),
        compare("Parquet, write", rows, Timing(ours["parquet_write"].seconds, written), writers),
    ]


def thousand_digits(python: str, folder: Path) -> tuple[bytes, str]:
    if data := os.environ.get("SINTER_DATA"):
        return (Path(data) / "tfrecord" / "mnist.tfrecord").read_bytes(), "MNIST"
    run([python, "-c", SYNTHETIC_DIGITS, folder / "digits"])
    return (folder / "digits").read_bytes(), "synthetic digits"


def time_records(
    program: Path, python: str, folder: Path, rows: int, thousands: int
) -> list[list[str]]:
    """Each side reads what TensorFlow wrote, and TensorFlow checks what sinter wrote."""
    digits, name = thousand_digits(python, folder)
    (folder / "digits.tfrecord").write_bytes(digits * thousands)
    frame = synthetic_trips(rows)
    frame.write_csv(folder / "trips.csv")
    arrays: dict[str, Any] = {
        column.name: column.to_numpy().astype("S")
        if column.dtype == pl.String
        else column.to_numpy()
        for column in frame.fill_null(-1)
    }
    np.savez(folder / "trips.npz", **arrays)

    ours, _ = time_sinter(program, folder, "(tfrecord|gzip)_write")
    output = run([python, "-m", "peers.tf_records", folder]).output
    theirs = {work: Timing(**entry) for work, entry in json.loads(output).items()}
    ours |= time_sinter(program, folder, "(tfrecord|gzip)_read|digits")[0]

    peer = {"tf.data": theirs["digits"]}
    lines = [compare(f"tfrecord: {name}, batch 256", 1000 * thousands, ours["digits"], peer, "2x")]
    for key, title in ("tfrecord", "TFRecord"), ("gzip", "TFRecord with gzip"):
        reader = theirs[f"{key}_read"]
        written = Timing(ours[f"{key}_write"].seconds, theirs[f"{key}_written"].checksum)
        writer = Timing(theirs[f"{key}_write"].seconds, reader.checksum)
        lines.append(compare(f"{title}, read", rows, ours[f"{key}_read"], {"tf.data": reader}))
        lines.append(compare(f"{title}, write", rows, written, {"TensorFlow": writer}))
    return lines


def main() -> None:
    program = Path(sys.argv[1]).resolve() / "bench-native" / "benchmarks" / "bench_binary_formats"
    scale = float(sys.argv[2]) if len(sys.argv) > 2 else 1
    python = os.environ.get("SINTER_TENSORFLOW_PYTHON")
    columnar, records = [], []
    for factor in scale, 10 * scale:
        with tempfile.TemporaryDirectory() as folder:
            columnar += time_columnar(program, Path(folder), math.ceil(COLUMNAR_ROWS * factor))
            if python:
                sizes = math.ceil(RECORD_ROWS * factor), math.ceil(DIGIT_THOUSANDS * factor)
                records += time_records(program, python, Path(folder), *sizes)

    print_table("Arrow and Parquet, on synthetic trips", HEADER, columnar)
    print("\nA summary takes four of the six columns. Files use Snappy, and every writer syncs.")
    if not python:
        print("\nTFRecord is left out: SINTER_TENSORFLOW_PYTHON is not set.")
        return
    print_table("TFRecord", HEADER, records)
    print("\nTensorFlow encodes one record at a time, so its writing mostly measures Python.")


if __name__ == "__main__":
    main()

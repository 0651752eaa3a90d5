"""TensorFlow's side of formats.py: `python -m peers.tf_records FOLDER...`.

It prints the best time and the checksum of each work as JSON, with one line for each folder. It
runs in a virtual environment that has TensorFlow and no Polars.
"""

import json
import os
import pickle
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
import tensorflow as tf  # type: ignore[import-not-found,import-untyped,unused-ignore]

TRIPS = {
    "fare": tf.io.FixedLenFeature([], tf.float32),
    "miles": tf.io.FixedLenFeature([], tf.float32),
    "start": tf.io.FixedLenFeature([], tf.int64),
    "seconds": tf.io.FixedLenFeature([], tf.int64, default_value=0),
    "payment": tf.io.FixedLenFeature([], tf.string),
    "rider": tf.io.FixedLenFeature([], tf.string, default_value=""),
}
DIGITS = {
    "image_floats": tf.io.FixedLenFeature([784], tf.float32),
    "image_class": tf.io.FixedLenFeature([], tf.int64),
}


def best_of(runs: int, work: Callable[[], Any]) -> dict[str, float]:
    best = float("inf")
    for _ in range(runs):
        start = time.perf_counter()
        checksum = float(work())
        best = min(best, time.perf_counter() - start)
    return {"seconds": best, "checksum": checksum}


def compression_of(path: Path) -> str:
    return "GZIP" if path.suffix == ".gz" else ""


def total_of(values: Any) -> Any:
    numbers = tf.strings.length(values) if values.dtype == tf.string else values
    return tf.reduce_sum(tf.cast(numbers, tf.float64))


def reading(path: Path, features: Any, batch: int, checksum: Callable[[Any], Any]) -> Any:
    """Batches are parsed whole and in parallel, and consumed without a return to Python."""
    batches = (
        tf.data.TFRecordDataset(str(path), compression_of(path))
        .batch(batch)
        .map(lambda records: tf.io.parse_example(records, features), tf.data.AUTOTUNE)
        .prefetch(tf.data.AUTOTUNE)
    )
    zero = tf.constant(0, tf.float64)
    return tf.function(lambda: batches.reduce(zero, lambda total, each: total + checksum(each)))


def read_trips(path: Path) -> Any:
    return reading(path, TRIPS, 4096, lambda batch: sum(map(total_of, batch.values())))


def read_digits(path: Path) -> Any:
    def checksum(batch: Any) -> Any:
        return total_of(batch["image_class"]) + total_of(batch["image_floats"][:, 400])

    return reading(path, DIGITS, 256, checksum)


def write_trips(columns: list[list[Any]], path: Path) -> float:
    """One message is reused. TensorFlow has no way to encode a batch, so this is mostly Python."""
    example = tf.train.Example()
    kinds = {tf.float32: "float_list", tf.int64: "int64_list", tf.string: "bytes_list"}
    features = example.features.feature
    slots = [(features[name], kinds[each.dtype]) for name, each in TRIPS.items()]
    with tf.io.TFRecordWriter(str(path), compression_of(path)) as writer:
        for row in zip(*columns, strict=True):
            for (feature, kind), value in zip(slots, row, strict=True):
                feature.Clear()
                if value not in (-1, b""):
                    getattr(feature, kind).value.append(value)
            writer.write(example.SerializeToString())
    with path.open("rb") as written:
        os.fsync(written.fileno())
    return 0


def time_folder(folder: Path) -> dict[str, dict[str, float]]:
    if (folder / "digits.tfrecord").exists():
        return {"digits": best_of(5, read_digits(folder / "digits.tfrecord"))}
    columns = pickle.loads((folder / "columns.pickle").read_bytes())
    runs = 10 if len(columns[0]) < 10_000 else 1
    timings = {}
    for file in "trips.tfrecord", "trips.tfrecord.gz":
        timings[f"write {file}"] = best_of(runs, partial(write_trips, columns, folder / file))
        timings[f"read {file}"] = best_of(runs + 1, read_trips(folder / file))
        timings[f"check {file}"] = best_of(1, read_trips(folder / f"written-{file}"))
    return timings


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        print(json.dumps(time_folder(Path(argument))))

"""Compares sinter's streams with the real tf.data, on seeded random parameters.

    pip install tensorflow-cpu
    python test/upstream/tf_data.py [--cxx g++] [--cases 40] [--seed 0]

It builds tf_data.cpp, which has a stream for each name in PIPELINES, and gives both sides the same
parameters. Elements, failures and cardinalities must agree, except in the cases listed in
DIFFERENCES, which must differ just as stated. Shuffles are compared with a model instead, because
tf.data has another generator.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
import tensorflow as tf  # type: ignore[import-not-found,import-untyped,unused-ignore]

HERE = Path(__file__).resolve().parent
Dataset = tf.data.Dataset
Bounds = tuple[int, int]

COUNT: Bounds = (0, 24)
SIZE: Bounds = (1, 6)
FLAG: Bounds = (0, 1)
LIMIT: Bounds = (-1, 12)


def failing(count: int, bad: int, threads: int | None = None) -> Any:
    def check(x: Any) -> Any:
        with tf.control_dependencies([tf.debugging.assert_none_equal(x, tf.cast(bad, tf.int64))]):
            return tf.identity(x)

    return Dataset.range(count).map(check, num_parallel_calls=threads)


def copies(x: Any) -> Any:
    return tf.fill([x * 7 % 5], x)


def counting(x: Any) -> Any:
    return Dataset.range(10 * x, 10 * x + x * 7 % 5)


def windows(count: int, size: int, shift: int, stride: int, drop: int) -> Any:
    nested = Dataset.range(count).window(size, shift, stride, bool(drop))
    flat = nested.flat_map(lambda window: window.batch(size))
    return flat.apply(tf.data.experimental.assert_cardinality(nested.cardinality()))


def buckets(count: int, first: int, gap: int, size: int, drop: int) -> Any:
    return (
        Dataset.range(count)
        .map(copies)
        .bucket_by_sequence_length(
            lambda x: tf.shape(x)[0],
            [first, first + gap],
            [size, size + 1, 2],
            drop_remainder=bool(drop),
        )
    )


def text_file(lines: int, windows_ends: int, last_ended: int) -> bytes:
    end = b"\r\n" if windows_ends else b"\n"
    return end.join(b"x" * (i % 3) for i in range(lines)) + (end if last_ended else b"")


@dataclass
class Pipeline:
    parameters: list[Bounds]
    build: Callable[..., Any]
    # If set, `build` takes the path of a file with these contents first.
    contents: Callable[..., bytes] | None = None


PIPELINES: dict[str, Pipeline] = {
    "range": Pipeline([(-9, 9), (-9, 9), (-3, 3)], Dataset.range),
    "counter": Pipeline([(-9, 9), SIZE, COUNT], lambda a, b, n: Dataset.counter(a, b).take(n)),
    "map_filter_batch": Pipeline(
        [COUNT, (2, 4), (0, 6), FLAG],
        lambda n, k, size, drop: (
            Dataset.range(n)
            .map(lambda x: 3 * x + 1)
            .filter(lambda x: x % k != 0)
            .batch(size, bool(drop))
        ),
    ),
    "parallel_map_batch_prefetch": Pipeline(
        [COUNT, (1, 4), SIZE, FLAG, (0, 3)],
        lambda n, threads, size, drop, ahead: (
            Dataset.range(n)
            .map(lambda x: x * x, num_parallel_calls=threads)
            .batch(size, bool(drop))
            .prefetch(ahead)
        ),
    ),
    "skip_take": Pipeline([COUNT, LIMIT, LIMIT], lambda n, a, b: Dataset.range(n).skip(a).take(b)),
    "shard": Pipeline([COUNT, (0, 5), (-1, 3)], lambda n, a, b: Dataset.range(n).shard(a, b)),
    "take_while": Pipeline(
        [COUNT, LIMIT], lambda n, k: Dataset.range(n).take_while(lambda x: x < k)
    ),
    "repeat_batch": Pipeline(
        [(0, 5), (-1, 3), SIZE], lambda n, k, size: Dataset.range(n).repeat(k).batch(size).take(9)
    ),
    "batch_unbatch": Pipeline(
        [COUNT, SIZE], lambda n, size: Dataset.range(n).batch(size).unbatch()
    ),
    "zip_enumerate": Pipeline(
        [COUNT, COUNT, (-3, 3)],
        lambda n, m, start: Dataset.zip(Dataset.range(n), Dataset.range(m).enumerate(start)),
    ),
    "concatenate": Pipeline(
        [COUNT, COUNT], lambda n, m: Dataset.range(n).concatenate(Dataset.range(m))
    ),
    "flat_map": Pipeline([COUNT], lambda n: Dataset.range(n).flat_map(counting)),
    "interleave": Pipeline(
        [COUNT, SIZE, (1, 3)],
        lambda n, cycle, block: Dataset.range(n).interleave(counting, cycle, block),
    ),
    "window": Pipeline([COUNT, SIZE, SIZE, (1, 3), FLAG], windows),
    "group_by_window": Pipeline(
        [COUNT, SIZE, SIZE],
        lambda n, k, size: Dataset.range(n).group_by_window(
            lambda x: x * x % k, lambda _, window: window.batch(size), size
        ),
    ),
    "padded_batch": Pipeline(
        [COUNT, SIZE, (0, 5), FLAG],
        lambda n, size, length, drop: (
            Dataset.range(n)
            .map(copies)
            .padded_batch(size, [length + 3 if length else None], tf.cast(-1, tf.int64), bool(drop))
        ),
    ),
    "bucket_by_sequence_length": Pipeline([COUNT, (1, 3), (1, 2), (1, 3), FLAG], buckets),
    "unique": Pipeline(
        [COUNT, (1, 12)], lambda n, k: Dataset.range(n).map(lambda x: x * x % k).unique()
    ),
    "scan": Pipeline(
        [COUNT, LIMIT],
        lambda n, start: Dataset.range(n).scan(
            tf.cast(start, tf.int64), lambda s, x: (s + x, s * x)
        ),
    ),
    "reduce": Pipeline(
        [COUNT, LIMIT],
        lambda n, start: Dataset.from_tensors(
            Dataset.range(n).reduce(tf.cast(start, tf.int64), lambda s, x: 2 * s + x)
        ),
    ),
    "cache_repeat": Pipeline([COUNT, (0, 3)], lambda n, k: Dataset.range(n).cache().repeat(k)),
    "sample_from_one": Pipeline(
        [COUNT, COUNT, FLAG],
        lambda n, m, which: Dataset.sample_from_datasets(
            [Dataset.range(n), Dataset.range(-m, 0)], [1.0 - which, 1.0 * which]
        ),
    ),
    "failure_batch": Pipeline(
        [COUNT, COUNT, SIZE], lambda n, bad, size: failing(n, bad).batch(size)
    ),
    "failure_threads": Pipeline(
        [COUNT, COUNT, (1, 4)], lambda n, bad, threads: failing(n, bad, threads).prefetch(3)
    ),
    "ignore_batch": Pipeline(
        [COUNT, COUNT, SIZE], lambda n, bad, size: failing(n, bad).ignore_errors().batch(size)
    ),
    "zip_ignore": Pipeline(
        [COUNT, COUNT, COUNT],
        lambda n, bad, m: Dataset.zip(failing(n, bad), Dataset.range(m)).ignore_errors(),
    ),
    "text_lines": Pipeline(
        [(0, 8), FLAG, FLAG], lambda path, *_: tf.data.TextLineDataset([path, path]), text_file
    ),
    "fixed_length_records": Pipeline(
        [(4, 24), (1, 3), (0, 2), (0, 2)],
        lambda path, _, *layout: tf.data.FixedLengthRecordDataset([path, path], *layout),
        lambda size, *_: bytes(range(97, 97 + size)),
    ),
}


@dataclass
class Difference:
    name: str
    pipeline: Pipeline
    upstream: str
    ours: str


DIFFERENCES = [
    # A skipped failure costs one element, and keeps its position.
    Difference(
        "batch_ignore",
        Pipeline([], lambda: failing(6, 1).batch(3).ignore_errors()),
        "[3,4,5]",
        "[0,2,3] [4,5]",
    ),
    Difference(
        "take_ignore", Pipeline([], lambda: failing(6, 1).take(3).ignore_errors()), "0 2 3", "0 2"
    ),
    Difference(
        "skip_ignore", Pipeline([], lambda: failing(6, 1).skip(3).ignore_errors()), "5", "3 4 5"
    ),
    Difference(
        "shard_ignore",
        Pipeline([], lambda: failing(6, 1).shard(2, 0).ignore_errors()),
        "0 3 5",
        "0 2 4",
    ),
    # A lone CR ends a line, where tf.data deletes it.
    Difference(
        "text_lines",
        Pipeline([], lambda path: tf.data.TextLineDataset([path, path]), lambda: b"a\rb"),
        "'ab' 'ab'",
        "'a' 'b' 'a' 'b'",
    ),
]

MASK = 2**64 - 1


def mix(seed: int, value: int) -> int:
    seed = ((seed * 0x9E3779B97F4A7C15 + 0xD1B54A32D192ED03) & MASK) ^ value
    seed = ((seed ^ (seed >> 32)) * 0xBF58476D1CE4E5B9) & MASK
    return seed ^ (seed >> 29)


def modelled_shuffle(count: int, capacity: int, seed: int, epoch: int) -> list[int]:
    """The order that sinter promises. It leaves out the redraw, whose chance is below 2**-59."""
    state = mix(mix(mix(1, seed), epoch), 0)
    waiting = list(range(count))
    buffer: list[int] = []
    order = []
    while waiting or buffer:
        while waiting and len(buffer) < capacity:
            buffer.append(waiting.pop(0))
        state = (state + 0x9E3779B97F4A7C15) & MASK
        bits = ((state ^ (state >> 30)) * 0xBF58476D1CE4E5B9) & MASK
        bits = ((bits ^ (bits >> 27)) * 0x94D049BB133111EB) & MASK
        chosen = (bits ^ (bits >> 31)) * len(buffer) >> 64
        order.append(buffer[chosen])
        buffer[chosen] = buffer[-1]
        buffer.pop()
    return order


def written(value: Any) -> str:
    if isinstance(value, tuple):
        return "(" + ",".join(map(written, value)) + ")"
    if isinstance(value, bytes):
        return f"'{value.decode()}'"
    if getattr(value, "ndim", 0) > 0:
        return "[" + ",".join(map(written, value)) + "]"
    return str(value)


@dataclass
class Outcome:
    elements: str
    cardinality: int

    def agrees_with(self, upstream: "Outcome") -> bool:
        """Either side may know a count that the other does not; tf_data.cpp checks its own."""
        unknown = tf.data.UNKNOWN_CARDINALITY in (self.cardinality, upstream.cardinality)
        return self.elements == upstream.elements and (
            unknown or self.cardinality == upstream.cardinality
        )


REFUSED = Outcome("refused", 0)


def run_upstream(build: Callable[..., Any], arguments: list[Any]) -> Outcome:
    try:
        dataset = build(*arguments)
    except (tf.errors.OpError, ValueError):
        return REFUSED
    elements = []
    try:
        for element in dataset.as_numpy_iterator():
            elements.append(written(element))
    except tf.errors.OpError:
        elements.append("E")
    return Outcome(" ".join(elements), int(dataset.cardinality()))


class Comparison:
    def __init__(self, compiler: str, folder: Path) -> None:
        self.program = folder / "tf_data"
        self.file = folder / "input"
        include = HERE.parents[1] / "include"
        subprocess.run(
            [compiler, "-std=c++20", "-I", include, HERE / "tf_data.cpp", "-o", self.program],
            check=True,
        )

    def ours(self, name: str, parameters: list[int]) -> Outcome:
        command = [str(self.program), name, str(self.file), *map(str, parameters)]
        output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        elements, cardinality = output.splitlines()
        return Outcome(elements.strip(), int(cardinality))

    def both(self, name: str, pipeline: Pipeline, parameters: list[int]) -> tuple[Outcome, Outcome]:
        arguments: list[Any] = list(parameters)
        if pipeline.contents is not None:
            self.file.write_bytes(pipeline.contents(*parameters))
            arguments.insert(0, str(self.file))
        return self.ours(name, parameters), run_upstream(pipeline.build, arguments)


def find_disagreements(comparison: Comparison, cases: int, draw: random.Random) -> list[str]:
    found = []
    for name, pipeline in PIPELINES.items():
        for _ in range(cases):
            parameters = [draw.randint(*bounds) for bounds in pipeline.parameters]
            ours, upstream = comparison.both(name, pipeline, parameters)
            if not ours.agrees_with(upstream):
                found.append(f"{name}{parameters}: sinter {ours}, tf.data {upstream}")
    for known in DIFFERENCES:
        ours, upstream = comparison.both(known.name, known.pipeline, [])
        if (ours.elements, upstream.elements) != (known.ours, known.upstream):
            found.append(f"{known.name}, a known difference: sinter {ours}, tf.data {upstream}")
    for _ in range(cases):
        count, capacity, seed = draw.randint(*COUNT), draw.randint(1, 30), draw.getrandbits(62)
        epochs = modelled_shuffle(count, capacity, seed, 0) + modelled_shuffle(
            count, capacity, seed, 1
        )
        ours = comparison.ours("shuffle_repeat", [count, capacity, seed])
        if ours.elements != " ".join(map(str, epochs)):
            found.append(f"shuffle{[count, capacity, seed]}: sinter {ours}, the model {epochs}")
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description="Compares sinter's streams with tf.data.")
    parser.add_argument("--cxx", default=os.environ.get("CXX", "c++"))
    parser.add_argument("--cases", type=int, default=40, help="for each pipeline")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        comparison = Comparison(options.cxx, Path(folder))
        disagreements = find_disagreements(comparison, options.cases, random.Random(options.seed))
    for line in disagreements:
        print(line)
    print(
        f"TensorFlow {tf.__version__}: {len(PIPELINES) * options.cases} cases of {len(PIPELINES)} "
        f"pipelines, {len(DIFFERENCES)} known differences, {options.cases} modelled shuffles; "
        f"{len(disagreements)} disagree"
    )
    return 1 if disagreements else 0


if __name__ == "__main__":
    sys.exit(main())

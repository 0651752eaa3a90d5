"""Checks the order of a cross's operands against the real TensorFlow.

    pip install tensorflow-cpu
    python test/upstream/tf_cross.py [--cxx g++] [--rows 2000] [--seed 0]

It prints TensorFlow's results for the first row, which test/text/ids.cpp records.
"""

import argparse
import os
import random
import subprocess
import tempfile
from pathlib import Path
from typing import Any

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
import tensorflow as tf  # type: ignore[import-not-found,import-untyped,unused-ignore]

HERE = Path(__file__).resolve().parent
Row = tuple[str, int, list[str]]


def random_rows(count: int, seed: int) -> list[Row]:
    source = random.Random(seed)

    def word() -> str:
        return "".join(source.choices("abcXYZ_é中", k=source.randint(1, 40)))

    return [
        (word(), source.randint(-(2**40), 2**40), [word() for _ in range(source.randint(0, 4))])
        for _ in range(count)
    ]


def sinter_crosses(rows: list[Row], cxx: str) -> list[list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "cross"
        build = [cxx, "-std=c++20", f"-I{HERE.parents[1]}/include", str(HERE / "tf_cross.cpp")]
        subprocess.run([*build, "-lfarmhash", "-o", program], check=True)
        given = "".join(f"{name} {number} {' '.join(words)}\n" for name, number, words in rows)
        printed = subprocess.check_output([program], input=given, encoding="utf-8")
    return [line.split() for line in printed.splitlines()]


def as_text(crossed: Any) -> list[list[str]]:
    ragged = (
        crossed if isinstance(crossed, tf.RaggedTensor) else tf.RaggedTensor.from_sparse(crossed)
    )
    return [
        [item.decode() if isinstance(item, bytes) else str(item) for item in row]
        for row in ragged.to_list()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cxx", default="g++")
    parser.add_argument("--rows", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    rows = [("UK", 7, ["tea", "milk"]), *random_rows(options.rows, options.seed)]
    lines = sinter_crosses(rows, options.cxx)
    list_first, list_second = (lines[0::4], lines[1::4]), (lines[2::4], lines[3::4])

    country = tf.constant([[row[0]] for row in rows])
    number = tf.constant([[row[1]] for row in rows], tf.int64)
    words = tf.ragged.constant([row[2] for row in rows], tf.string)
    cases = [
        ("sparse words", tf.sparse, [country, words.to_sparse(), number], list_first),
        (
            "sparse country and words",
            tf.sparse,
            [tf.sparse.from_dense(country), words.to_sparse(), number],
            list_second,
        ),
        ("ragged words", tf.ragged, [country, words, number], list_second),
    ]
    for name, module, inputs, (ours_text, ours_ids) in cases:
        text, ids = as_text(module.cross(inputs)), as_text(module.cross_hashed(inputs, 1000))
        assert text == ours_text, name
        assert ids == ours_ids, name
        print(f"{name}: {len(rows)} rows agree; the first gives {text[0]} and {ids[0]}")


if __name__ == "__main__":
    main()

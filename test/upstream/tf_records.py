"""Checks sinter's TFRecord reader and writer against the real TensorFlow and protobuf.

    pip install tensorflow-cpu
    python test/upstream/tf_records.py [--cxx g++] [--records 20000] [--seed 0] [--fixtures]

TensorFlow writes random records, tf_records.cpp copies them, and TensorFlow reads the copy. The
records use every freedom of protobuf's encoding, and protobuf's own parser says what they mean.
With SINTER_DATA set, the real files are copied too. --fixtures rewrites the files in test/formats.
"""

import argparse
import os
import random
import struct
import subprocess
import tempfile
from pathlib import Path
from typing import Any

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
import tensorflow as tf  # type: ignore[import-not-found,import-untyped,unused-ignore]

HERE = Path(__file__).resolve().parent
BYTES, FLOATS, INTEGERS = 1, 2, 3
KINDS = {"words": BYTES, "floats": FLOATS, "integers": INTEGERS}
TYPES = {"string": tf.string, "float": tf.float32, "int64": tf.int64}


def varint(value: int) -> bytes:
    value %= 2**64
    return bytes([value]) if value < 128 else bytes([value % 128 + 128]) + varint(value // 128)


def field(number: int, payload: bytes) -> bytes:
    return varint(number * 8 + 2) + varint(len(payload)) + payload


class OddEncoder:
    """Valid tf.Examples that no ordinary writer would make."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)

    def some(self, most: int) -> range:
        return range(self.random.randint(0, most))

    def joined(self, fields: list[bytes]) -> bytes:
        if self.random.random() < 0.2:
            fields.append(self.random.choice([field(9, b"?"), b"\x20\x01", b"\x09" + bytes(8)]))
        self.random.shuffle(fields)
        return b"".join(fields)

    def number(self, kind: int) -> bytes:
        if kind == FLOATS:
            return struct.pack("<f", self.random.gauss(0, 1))
        return varint(self.random.getrandbits(self.random.choice([1, 7, 8, 33, 64])))

    def values(self, kind: int) -> bytes:
        if kind == BYTES:
            return field(1, self.random.randbytes(self.random.choice([0, 3, 200])))
        if self.random.random() < 0.5:
            return field(1, b"".join(self.number(kind) for _ in self.some(40)))
        return (b"\x0d" if kind == FLOATS else b"\x08") + self.number(kind)

    def feature(self, kind: int) -> bytes:
        lists = [
            field(kind, self.joined([self.values(kind) for _ in self.some(3)]))
            for _ in self.some(2)
        ]
        replaced = [field(kind % 3 + 1, self.values(kind % 3 + 1)) for _ in self.some(1) if lists]
        return b"".join(replaced) + self.joined(lists)

    def entry(self) -> bytes:
        """It has no unknown field, since Python's protobuf would drop the whole entry."""
        name = self.random.choice([*KINDS, "other"])
        fields = [field(2, self.feature(KINDS.get(name, BYTES))) for _ in self.some(2)]
        fields.insert(self.random.randint(0, len(fields)), field(1, name.encode()))
        return field(1, b"".join(fields))

    def example(self) -> bytes:
        features = [self.joined([self.entry() for _ in self.some(4)]) for _ in self.some(2)]
        return self.joined([field(1, each) for each in features])


def compression_of(path: Path) -> str:
    return {".gz": "GZIP", ".zlib": "ZLIB"}.get(path.suffix, "")


def write(path: Path, records: list[bytes]) -> None:
    with tf.io.TFRecordWriter(str(path), compression_of(path)) as writer:
        for record in records:
            writer.write(record)


def read(path: Path) -> list[bytes]:
    batches = tf.data.TFRecordDataset(str(path), compression_of(path)).batch(4096)
    return [record for batch in batches.as_numpy_iterator() for record in batch]


def meaning(record: bytes, names: list[str]) -> list[list[Any] | None]:
    features = tf.train.Example.FromString(record).features.feature
    kinds = [features[name].WhichOneof("kind") for name in names]
    pairs = zip(names, kinds, strict=True)
    return [list(getattr(features[name], kind).value) if kind else None for name, kind in pairs]


def check_copy(program: Path, source: Path, copy: Path, columns: dict[str, str]) -> None:
    words = [word for pair in columns.items() for word in pair]
    subprocess.run([program, source, copy, *words], check=True)
    records, names = read(copy), list(columns)
    wanted = [meaning(record, names) for record in read(source)]
    assert [meaning(record, names) for record in records] == wanted

    # tf.io.parse_example has a parser of its own, which is stricter than protobuf's.
    types = {name: TYPES[kind.rstrip(">").split("<")[-1]] for name, kind in columns.items()}
    parsed = tf.io.parse_example(records, {n: tf.io.RaggedFeature(t) for n, t in types.items()})
    for index, name in enumerate(names):
        assert parsed[name].to_list() == [row[index] or [] for row in wanted], name
    print(f"{source.name} to {copy.name}: {len(records)} records agree")


def write_fixtures() -> None:
    """test/formats/tfrecord.cpp states the same values."""
    rows: list[dict[str, Any]] = [
        {"n": [-1], "x": [0.5], "word": [b"a\0b"], "ids": [1, 300, 2**40], "tags": [b"p", b""]},
        {"n": [7], "x": [], "word": None, "ids": [], "tags": None},
        {"n": [2**63 - 1], "word": [b""], "ids": [5], "tags": []},
    ]
    kinds = {"n": "int64", "ids": "int64", "x": "float", "point": "float"}
    records = []
    for number, row in enumerate(rows):
        example = tf.train.Example()
        for name, values in {**row, "point": [number, 0.25]}.items():
            feature = example.features.feature[name]
            if values is not None:
                holder = getattr(feature, kinds.get(name, "bytes") + "_list")
                holder.SetInParent()
                holder.value.extend(values)
        records.append(example.SerializeToString(deterministic=True))
    for suffix in "tfrecord", "gz", "zlib":
        write(HERE.parent / "formats" / f"tensorflow.{suffix}", records)


def check_real_files(program: Path, folder: Path, data: Path) -> None:
    digits = {"image_floats": "vec<float>", "image_class": "int64"}
    check_copy(program, data / "mnist.tfrecord", folder / "digits", digits)
    trips = {"fare": "float", "trip_seconds": "float", "trip_start_timestamp": "int64"}
    trips |= {"company": "string", "pickup_census_tract": "int64"}
    check_copy(program, data / "data_tfrecord-00000-of-00002.gz", folder / "trips.gz", trips)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cxx", default="g++")
    parser.add_argument("--records", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--fixtures", action="store_true")
    options = parser.parse_args()
    if options.fixtures:
        write_fixtures()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        program, includes = folder / "copy", [f"-I{HERE.parents[1]}/include", f"-I{HERE.parent}"]
        build = [options.cxx, "-std=c++20", *includes, HERE / "tf_records.cpp", "-lisal"]
        subprocess.run([*build, "-o", program], check=True)

        encoder = OddEncoder(options.seed)
        records = [encoder.example() for _ in range(options.records)]
        columns = {"words": "list<string>", "floats": "list<float>", "integers": "list<int64>"}
        for source, copy in ("odd", "copy.gz"), ("odd.gz", "copy.tfrecord"):
            write(folder / source, records)
            check_copy(program, folder / source, folder / copy, columns)
        if data := os.environ.get("SINTER_DATA"):
            check_real_files(program, folder, Path(data) / "tfrecord")


if __name__ == "__main__":
    main()

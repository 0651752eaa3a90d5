"""`formats.py BUILD_DIR [SCALE]` times every format, read and written, as tables and in streams.

SINTER_TENSORFLOW_PYTHON names a Python that has TensorFlow; without it TFRecord is left out. SCALE
multiplies the larger sizes. Files are kept in /dev/shm, so that the disk is not what is timed.
"""

import json
import os
import pickle
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import polars as pl

import races
from measure import Timing, print_table, run, show_time
from peers import trips
from scoreboard import at_least

SMALL = 1000
# gzip, TFRecord and streams stop at the middle size, since their peers take microseconds a row.
MIDDLE = 300_000
LARGE = {"": 10_000_000, trips.LONG: 2_000_000}
COLUMNS = ("1,000 rows", "middle", "large")
DIGIT_THOUSANDS = (1, 100)

TABLES = {"trips.csv": "CSV", "trips.parquet": "Parquet"}
PACKED = {"trips.csv.gz": "CSV with gzip"}
RECORDS = {"trips.tfrecord": "TFRecord", "trips.tfrecord.gz": "TFRecord with gzip"}
TITLES = {**TABLES, **PACKED, **RECORDS, "arrow": "Arrow", "npy": ".npy"}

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


@dataclass(frozen=True)
class Case:
    kind: str
    column: str
    folder: Path


class Report:
    def __init__(self, program: Path, root: Path) -> None:
        self.program = program
        self.root = root
        self.tables = races.WidthTable("Formats, a table at a time", COLUMNS)
        self.streams = races.WidthTable("Formats in streams", COLUMNS[:2])
        self.waiting_for_tensorflow: list[Case] = []

    def time(self, folder: Path, *works: str) -> dict[str, races.Race]:
        return races.read(run([self.program, folder, *works]).output)

    def add(self, table: races.WidthTable, case: Case, work: str, race: races.Race) -> None:
        named = " ".join(TITLES.get(word, word) for word in work.split())
        table.add(named + case.kind, case.column, race)

    def time_tables(self, case: Case, frame: pl.DataFrame, files: list[str]) -> None:
        peers = trips.time_peers(frame, case.folder, files)
        works = [f"{way}:{file}" for file in files for way in ("read", "write")]
        for work, ours in self.time(case.folder, *works, "arrow", "npy").items():
            if work.startswith("write") and work != "write arrow":
                written = trips.checksum_of_written(case.folder, "written", work.split()[1], frame)
                ours = {"sinter": Timing(ours["sinter"].seconds, written)}
            self.add(self.tables, case, work, ours | peers[work])

    def time_streams(self, case: Case, files: list[str], *more: str) -> None:
        works = [f"{way}:{file}" for file in files for way in ("rows-from", "rows-to")]
        for work, race in self.time(case.folder, *works, *more).items():
            self.add(self.streams, case, work, race)
        for file in files:
            made = {
                (case.folder / f"{way}-{file}").read_bytes() for way in ("streamed", "gathered")
            }
            if len(made) != 1:
                sys.exit(f"{file}: a stream and a vector of the same rows give different files")

    def time_case(self, kind: str, column: str, rows: int) -> None:
        frame = trips.synthetic(rows, kind)
        if column == "large":
            with tempfile.TemporaryDirectory(dir=self.root) as folder:
                return self.time_tables(Case(kind, column, Path(folder)), frame, [*TABLES])
        case = Case(kind, column, Path(tempfile.mkdtemp(dir=self.root)))
        self.time_tables(case, frame, [*TABLES, *PACKED])
        self.time_streams(case, [*TABLES, *PACKED], "rows-from:arrow", "stages")
        as_bytes = frame.with_columns(pl.col(pl.String).fill_null("").cast(pl.Binary))
        columns = [column.to_list() for column in as_bytes.fill_null(-1)]
        (case.folder / "columns.pickle").write_bytes(pickle.dumps(columns))
        self.waiting_for_tensorflow.append(case)

    def write_digits(self, python: str, scale: float) -> tuple[dict[int, Path], str]:
        if data := os.environ.get("SINTER_DATA"):
            source, name = Path(data) / "tfrecord" / "mnist.tfrecord", "MNIST"
        else:
            source, name = self.root / "digits", "synthetic digits"
            run([python, "-c", SYNTHETIC_DIGITS, source])
        folders = {}
        for thousands in {max(1, round(each * scale)) for each in DIGIT_THOUSANDS}:
            folders[1000 * thousands] = folder = Path(tempfile.mkdtemp(dir=self.root))
            (folder / "digits.tfrecord").write_bytes(source.read_bytes() * thousands)
        return dict(sorted(folders.items())), name

    def time_records(self, python: str, scale: float) -> None:
        """Each side reads what TensorFlow wrote, and TensorFlow checks what sinter wrote."""
        cases = self.waiting_for_tensorflow
        digits, name = self.write_digits(python, scale)
        writes = [self.time(case.folder, *(f"write:{file}" for file in RECORDS)) for case in cases]
        folders = [*(case.folder for case in cases), *digits.values()]
        lines = run([python, "-m", "peers.tf_records", *folders]).output.splitlines()
        theirs = {
            folder: {work: Timing(**entry) for work, entry in json.loads(line).items()}
            for folder, line in zip(folders, lines, strict=True)
        }

        for case, written in zip(cases, writes, strict=True):
            peer = theirs[case.folder]
            read = self.time(case.folder, *(f"read:{file}" for file in RECORDS), "records")
            for file in RECORDS:
                reader = {"tf.data": peer[f"read {file}"]}
                self.add(self.tables, case, f"read {file}", read[f"read {file}"] | reader)
                self.add(self.streams, case, f"parse {file}", read[f"parse {file}"] | reader)
                ours = written[f"write {file}"]["sinter"].seconds, peer[f"check {file}"].checksum
                writer = peer[f"write {file}"].seconds, peer[f"read {file}"].checksum
                race = {"sinter": Timing(*ours), "TensorFlow": Timing(*writer)}
                self.add(self.tables, case, f"write {file}", race)
            self.time_streams(case, [*RECORDS])

        rows = []
        for count, folder in digits.items():
            race = self.time(folder, "digits")["digits"] | {"tf.data": theirs[folder]["digits"]}
            races.require_same("digits", race)
            seconds = [each.seconds for each in race.values()]
            ratio = at_least(f"tfrecord, {count:,} records", seconds[1] / seconds[0], 2)
            rows.append([f"{count:,}", *map(show_time, seconds), ratio, "2x"])
        header = ["Records", "sinter", "tf.data", "Ratio", "Target"]
        print_table(f"tfrecord: read, check and parse {name}, in batches of 256", header, rows)


def main() -> None:
    program = Path(sys.argv[1]).resolve() / "bench-native" / "benchmarks" / "bench_formats"
    scale = float(sys.argv[2]) if len(sys.argv) > 2 else 1
    middle = round(MIDDLE * scale)
    large = {kind: round(rows * scale) for kind, rows in LARGE.items()}
    with tempfile.TemporaryDirectory(dir="/dev/shm") as root:
        report = Report(program, Path(root))
        for kind, most in large.items():
            for column, rows in zip(COLUMNS, (SMALL, middle, most), strict=True):
                report.time_case(kind, column, rows)
        if python := os.environ.get("SINTER_TENSORFLOW_PYTHON"):
            report.time_records(python, scale)
        else:
            print("\nTFRecord is left out: SINTER_TENSORFLOW_PYTHON is not set.")

    report.tables.report("formats")
    print(
        f"\nThe middle size is {middle:,} synthetic trips, and the large one {large['']:,}, or"
        f" {large[trips.LONG]:,} with long strings.\n"
        "To refill is to read into a table that has its memory. A summary reads four of the six\n"
        "columns. Polars wrote the inputs, Parquet with Snappy and gzip at its fastest level.\n"
        "Arrow is exported with large strings. TensorFlow encodes one record at a time, so its\n"
        "writing mostly measures Python."
    )
    report.streams.report("formats in streams")
    print(
        "\nA loop that reads has sinter fill a table on one thread, and then makes each row.\n"
        "A loop that writes gathers the rows in a vector, and has sinter write that.\n"
        "To parse is `tfrecords`, `batch` and `parse_examples`."
    )


if __name__ == "__main__":
    main()

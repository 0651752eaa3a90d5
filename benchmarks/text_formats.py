"""Times kinds of CSV beside Polars and pyarrow, and how long a fit takes to stop.

Usage: text_formats.py BUILD_DIR [ROWS]. Each kind runs on 1,000 synthetic rows, and on ROWS.
Files are kept in /dev/shm, so that the disk is not what is timed.
"""

import gzip
import math
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.csv

from measure import print_table, show_time, time_sinter
from races import WidthTable, best_of
from scoreboard import at_most

LARGE_ROWS = 3_000_000
STOP_SECONDS = 0.1


@dataclass(frozen=True)
class Data:
    work: str
    file: str
    frame: pl.DataFrame


def make_data(rows: int) -> list[Data]:
    random = np.random.default_rng()
    ids = pl.Series("id", random.integers(0, 10**11, rows))
    counts = pl.Series("count", random.lognormal(3, 2, rows).astype(np.int32))
    cities = pl.Series("city", [f"{'Saint-' * (i % 3)}Town{i}" for i in range(1000)])
    orders = pl.DataFrame(
        [
            ids,
            counts.scatter(np.flatnonzero(random.random(rows) < 0.2), None),
            pl.Series("price", random.lognormal(3, 1, rows).round(2).astype(np.float32)),
            pl.Series("score", random.normal(0, 1, rows)),
            cities.gather(random.integers(0, len(cities), rows)),
        ]
    )

    words = ["my", "card", "was", "declined", "transfer", "when", "please,", '"why"', "help\n"]
    shares = [0.16] * 6 + [0.03, 0.005, 0.005]
    sentences = [
        " ".join(random.choice(words, random.integers(3, 22), p=shares)) + "?" for _ in range(5000)
    ]
    texts = pl.Series("text", sentences).gather(random.integers(0, len(sentences), rows))

    starts = random.integers(1_500_000_000 * 10**6, 1_800_000_000 * 10**6, rows)
    times = {"start": starts, "end": starts + random.integers(0, 10**10, rows)}
    moments = [pl.Series(name, each).cast(pl.Datetime("us")) for name, each in times.items()]
    return [
        Data("numbers", "orders.csv", orders),
        Data("quoted text", "notes.csv", pl.DataFrame([ids, texts])),
        Data("timestamps", "visits.csv", pl.DataFrame([ids, *moments])),
    ]


def checksum_of(table: Any) -> float:
    """As in text_formats.cpp."""
    frame = pl.DataFrame(table)
    weights = np.arange(len(frame)) % 7 + 1.0
    total = 0.0
    for column in frame:
        values = column.str.len_bytes() if column.dtype == pl.String else column.to_physical()
        total += math.log(np.abs(values.fill_null(0).cast(pl.Float64).to_numpy()) @ weights)
    return total


def read_with_polars(path: Path, schema: pl.Schema) -> pl.DataFrame:
    """It parses times much faster from text with a stated format than inside its reader."""
    times = [name for name, kind in schema.items() if kind == pl.Datetime]
    if not times:
        return pl.read_csv(path, schema=schema)
    text = pl.scan_csv(path, schema={**schema, **dict.fromkeys(times, pl.String)})
    parsed = pl.col(times).str.to_datetime("%Y-%m-%dT%H:%M:%S%.6f", time_unit="us", cache=False)
    return text.with_columns(parsed).collect(engine="streaming")


def readers(data: Data, path: Path) -> dict[str, Callable[[], Any]]:
    """Each is told the types, as sinter is."""
    types = pyarrow.csv.ConvertOptions(column_types=data.frame.head(0).to_arrow().schema)
    quoting = pyarrow.csv.ParseOptions(newlines_in_values=data.work == "quoted text")
    return {
        "Polars": partial(read_with_polars, path, data.frame.schema),
        "pyarrow": partial(
            pyarrow.csv.read_csv, path, parse_options=quoting, convert_options=types
        ),
    }


def compare(table: WidthTable, program: Path, folder: Path, rows: int) -> None:
    everything = make_data(rows)
    for data in everything:
        data.frame.write_csv(folder / data.file)
    timings, _ = time_sinter(program, folder, "read|write")
    output = folder / "peer.csv"

    for data in everything:
        work = f"read {data.work}"
        peers = readers(data, folder / data.file)
        race = {name: best_of(read, checksum_of) for name, read in peers.items()}
        table.add(work, f"{rows:,} rows", {"sinter": timings[work], **race})

        work = f"write {data.work}"
        written = pl.read_csv(folder / f"sinter-{data.file}", schema=data.frame.schema)
        if not written.equals(data.frame):
            sys.exit(f"{work}: the results differ")
        peers = {
            "Polars": partial(data.frame.write_csv, output),
            "pyarrow": partial(pyarrow.csv.write_csv, data.frame.to_arrow(), output),
        }
        race = {name: best_of(write, lambda _: 0) for name, write in peers.items()}
        table.add(work, f"{rows:,} rows", {"sinter": timings[work], **race})


def time_stopping(program: Path, folder: Path, tokens: int) -> None:
    """The plain file is the one that `compare` left."""
    (folder / "orders.csv.gz").write_bytes(gzip.compress((folder / "orders.csv").read_bytes(), 1))
    distinct = np.random.default_rng(7).permutation(tokens) * 2654435761
    pl.DataFrame({"city": distinct}).write_csv(folder / "tokens.csv")
    field = b'"' + b'a ""b"" c,\n' * 1_400_000 + b'"'
    row = gzip.compress(b",".join([field] * 4) + b"\n", 1)
    (folder / "long.csv.gz").write_bytes(gzip.compress(b"city,b,c,d\n") + row * 4)

    timings, _ = time_sinter(program, folder, "stop")
    names = {
        "stop plain": "a plain file",
        "stop gzip": "a gzip file",
        "stop long rows": "rows of 62 MB, in gzip",
        "stop vocabulary": f"a vocabulary of {tokens:,} tokens",
    }
    target = show_time(STOP_SECONDS)
    table = [
        [work, show_time(timings[name].checksum), show_time(timings[name].seconds), target]
        for name, work in names.items()
    ]
    title = "The longest wait for a fit to stop, of 16 requests spread over its run"
    print_table(title, ["fit of", "whole run", "wait", "target"], table)
    longest = max(timings[name].seconds for name in names)
    at_most("the longest wait for a fit to stop", 1000 * longest, 1000 * STOP_SECONDS, " ms")


def main() -> None:
    program = Path(sys.argv[1]).resolve() / "bench-native" / "benchmarks" / "bench_text_formats"
    rows = int(sys.argv[2]) if len(sys.argv) > 2 else LARGE_ROWS
    print(f"Polars {pl.__version__}, pyarrow {pa.__version__}, NumPy {np.__version__}")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as name:
        table = WidthTable("Kinds of CSV", ["1,000 rows", f"{rows:,} rows"], tolerance=1e-11)
        for size in 1000, rows:
            compare(table, program, Path(name), size)
        table.report("CSV")
        time_stopping(program, Path(name), 2 * rows)


if __name__ == "__main__":
    main()

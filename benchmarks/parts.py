"""`parts.py BUILD_DIR [SECTION...]` times fitting in parts, and prints Markdown.

The sections are cache, states, python and spark; all but the last run by default. The last two need
the packages in test/interop/requirements.txt, and build the example module with pip.
SINTER_SCALE=0.1 runs them on a tenth of the rows.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import inputs
from measure import HERE, print_table, run, show_time
from peers.categories import CENSUS_COLUMNS
from scoreboard import at_least

SCALE = float(os.environ.get("SINTER_SCALE", "1"))
DAYS = 31
WORKER_ROWS = round(1_000_000 * SCALE)
BYTES_PER_SECOND = 1e9 / 8


def show_size(size: float) -> str:
    for unit, step in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if size >= step:
            return f"{size / step:.3g} {unit}"
    return f"{size:.0f} B"


class Report:
    def __init__(self, build: Path, folder: Path) -> None:
        self.programs = build / "bench-native" / "benchmarks"
        self.site = build / "python-module"
        self.folder = folder
        is_real = inputs.write_census(folder, self.programs / "bench_write_census")
        self.census = "census" if is_real else "synthetic census"
        self.rows = (folder / "census-once.csv").read_bytes()

    def refit(self, work: str, pipeline: str, day: bytes | None, target: int) -> list[str]:
        """Without `day`, each day has its own Zipf tokens."""
        random = np.random.default_rng(3)
        days = [self.folder / f"day{index}.csv" for index in range(DAYS)]
        for path in days:
            path.write_bytes(day or zipf_tokens(random, round(325_000 * SCALE)))
        command: list[str | Path] = [self.programs / "bench_parts", pipeline, self.folder / "cache"]
        timed = json.loads(run([*command, *days]).output)
        for path in days:
            path.unlink()
        times = [show_time(timed[step]) for step in ("scratch", "filling", "refit")]
        ratio = at_least(f"cached refit of {work}", timed["scratch"] / timed["refit"], target)
        return [work, *times, ratio, f"{target}x"]

    def cache(self) -> None:
        rows = self.rows * max(1, round(10 * SCALE))
        count = rows.count(b"\n")
        day = ",".join(CENSUS_COLUMNS).encode() + b"\n" + rows
        print_table(
            f"One new day in {DAYS}, each a CSV file of about {count:,} rows",
            ["Work", "From scratch", "Filling the cache", "Refit", "Ratio", "Target"],
            [
                self.refit(self.census, "census", day, 15),
                self.refit("one vocabulary, Zipf over 4M tokens", "tokens", None, 1),
            ],
        )

    def states(self) -> None:
        done = run([self.programs / "bench_parts", "states", str(WORKER_ROWS)])
        rows = []
        for each in map(json.loads, done.output.splitlines()):
            sizes, seconds = each["bytes"], each["seconds"]
            sending = 10 * sum(sizes) / BYTES_PER_SECOND
            rows.append(
                [
                    each["name"],
                    show_time(each["accumulate"]),
                    " / ".join(map(show_size, sizes)),
                    " / ".join(map(show_time, seconds)),
                    show_size(1000 * sizes[0] + 100 * sizes[1] + 10 * sizes[2]),
                    show_time(sum(seconds) + sending),
                ]
            )
        print_table(
            f"What 1,000 workers of {WORKER_ROWS:,} rows would cost, for one column and one phase",
            [
                *["Statistic", "Accumulate", "State of 1 / 10 / 100 workers"],
                *["Write / merge 10 / 100 / 1,000", "All traffic", "Added time"],
            ],
            rows,
        )
        print(
            "\nStates are merged ten at a time, as on Spark, so 1,000 workers need three levels.\n"
            "One branch of 100 workers was run, on one thread, and the root was given ten copies\n"
            "of its state. A merge includes reading its ten states and writing the result or, at\n"
            "the root, extracting the statistic. The last two columns are estimates. A level's\n"
            "merges run side by side, so the added time is one write, one merge a level, and\n"
            "receiving ten states a level at an assumed 1 Gbit/s. It leaves out the scheduler.\n"
            "Only an exact vocabulary grows with the data, up to its number of distinct tokens."
        )

    def with_module(self, rows: int, *scripts: str) -> None:
        """The module is built as pip builds it, with no -march."""
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        alone = ["--no-build-isolation", "--no-deps", "--upgrade", "--target", str(self.site)]
        keep = f"--config-settings=build-dir={self.site}-build"
        subprocess.run([*pip, *alone, keep, HERE.parent / "docs/examples/python"], check=True)

        path = self.folder / "census.csv"
        path.write_bytes(self.rows * max(1, round(rows * SCALE / self.rows.count(b"\n"))))
        environment = os.environ | {"PYTHONPATH": f"{self.site}{os.pathsep}{HERE}"}
        for script in scripts:
            sys.stdout.flush()
            command = [sys.executable, "-m", script, str(path), self.census]
            subprocess.run(command, env=environment, check=True)

    def python(self) -> None:
        self.with_module(3_256_100, "peers.frames", "peers.python_formats")

    def spark(self) -> None:
        self.with_module(10_000_000, "peers.spark_ml")


def zipf_tokens(random: np.random.Generator, rows: int) -> bytes:
    ranks = np.exp(random.random(rows) * np.log(4e6)).astype(np.uint32) * np.uint32(2654435761)
    digits = np.frombuffer(b"0123456789abcdef\n", np.uint8)
    places = (ranks[:, None] >> np.arange(0, 32, 4)) & 15
    return b"token\n" + bytes(digits[np.column_stack([places, np.full(rows, 16)])])


def main() -> None:
    sections = sys.argv[2:] or ["cache", "states", "python"]
    if len(sys.argv) < 2 or not set(sections) <= {"cache", "states", "python", "spark"}:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        report = Report(Path(sys.argv[1]).resolve(), Path(folder))
        for section in sections:
            getattr(report, section)()


if __name__ == "__main__":
    main()

"""Runs programs, and reports their time and memory."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Finished:
    output: str
    cpu_seconds: float
    peak_megabytes: float


@dataclass(frozen=True)
class Timing:
    seconds: float
    checksum: float
    counters: dict[str, Any] = field(default_factory=dict)


def run(command: Sequence[str | Path]) -> Finished:
    """GNU time measures the memory, because a child of this process would inherit its peak."""
    timed = ["/usr/bin/time", "--format", "%U %S %M", *command]
    done = subprocess.run(timed, cwd=HERE, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{done.stderr}")
    user, system, kilobytes = map(float, done.stderr.splitlines()[-1].split())
    return Finished(done.stdout, user + system, kilobytes / 1024)


def time_sinter(program: Path, inputs: Path, only: str = "all") -> tuple[dict[str, Timing], float]:
    """The best repetition of each benchmark, and the program's peak memory."""
    done = run([program, inputs, "--benchmark_format=json", f"--benchmark_filter={only}"])
    best: dict[str, Timing] = {}
    for entry in json.loads(done.output)["benchmarks"]:
        name, seconds = entry["name"].split("/")[0], entry["real_time"] * 1e-9
        if entry["run_type"] == "iteration" and (name not in best or seconds < best[name].seconds):
            best[name] = Timing(seconds, entry["checksum"], entry)
    return best, done.peak_megabytes


def free_numpy() -> None:
    """For processes yet to start. Settings that hold NumPy back would flatter sinter."""
    for setting in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(setting, None)


@contextmanager
def fastest_numpy_sort() -> Iterator[None]:
    """For processes that start meanwhile. On Zen 4, NumPy sorts far faster without AVX-512."""
    setting, wide = "NPY_DISABLE_CPU_FEATURES", "X86_V4 AVX512_ICL AVX512_SPR"
    probe = (
        "import numpy as np, timeit; x = np.random.rand(10**6).astype('f');"
        "print(min(timeit.repeat(lambda: np.sort(x), number=1)))"
    )

    def seconds_without(features: str) -> float:
        os.environ[setting] = features
        return float(run([sys.executable, "-c", probe]).output)

    os.environ[setting] = min("", wide, key=seconds_without)
    try:
        yield
    finally:
        del os.environ[setting]


def time_peers(workload: str, inputs: Path, *only: str) -> tuple[dict[str, Timing], float]:
    free_numpy()
    done = run([sys.executable, "-m", "peers", workload, inputs, *only])
    timings = {name: Timing(**entry) for name, entry in json.loads(done.output).items()}
    return timings, done.peak_megabytes


def show_time(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3), ("us", 1e-6)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e9:.3g} ns"


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """As Markdown."""
    widths = [max(len(row[i]) for row in [header, *rows]) for i in range(len(header))]
    print(f"\n{title}\n")
    for row in [header, ["-" * width for width in widths], *rows]:
        cells = (cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        print("|", " | ".join(cells), "|", flush=True)

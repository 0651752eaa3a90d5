"""Writes the inputs that sinter and its peers both read."""

import os
import subprocess
from pathlib import Path

import numpy as np
import numpy.typing as npt

FLOAT_COLUMNS = 32
FLOAT_ROWS = 4_000_000
COUNT_COLUMNS = 13
TOKEN_COLUMNS = 26
CLICK_ROWS = 2_000_000
DISTINCT_IDS = 50_000_000


def write_floats(folder: Path) -> None:
    random = np.random.default_rng(1)
    for index in range(FLOAT_COLUMNS):
        values = random.normal(index, 1 + index % 5, FLOAT_ROWS)
        values.astype(np.float32).tofile(folder / f"float{index}")


def write_tokens(ranks: npt.NDArray[np.int64], salt: int, path: Path) -> None:
    """Eight hexadecimal digits for each rank, which differ if the ranks do."""
    digits = np.frombuffer(b"0123456789abcdef", np.uint8)
    scrambled = ((ranks + 1) * 2654435761 + salt).astype(np.uint32)
    digits[(scrambled[:, None] >> np.arange(0, 32, 4, dtype=np.uint32)) & 15].tofile(path)


def write_clicks(folder: Path) -> None:
    """A synthetic log: counts with 20% missing (-1), and Zipf tokens over 4 to 4M values."""
    random = np.random.default_rng(2)
    for index in range(COUNT_COLUMNS):
        counts = random.lognormal(2, 1.5, CLICK_ROWS).astype(np.int32)
        counts[random.random(CLICK_ROWS) < 0.2] = -1
        counts.tofile(folder / f"count{index}")

    for index, values in enumerate(np.geomspace(4, 4_000_000, TOKEN_COLUMNS).round()):
        shares = np.cumsum(1 / np.arange(1, values + 1))
        ranks = np.searchsorted(shares, random.random(CLICK_ROWS) * shares[-1])
        write_tokens(ranks, index, folder / f"token{index}")


def write_ids(folder: Path) -> None:
    """Every id once, and 10M of them again, in random order."""
    random = np.random.default_rng(3)
    ranks = np.concatenate([np.arange(DISTINCT_IDS), random.integers(0, DISTINCT_IDS, 10_000_000)])
    random.shuffle(ranks)
    write_tokens(ranks, 0, folder / "id0")


def write_census(folder: Path, generator: Path) -> bool:
    """The rows once, 100 times, and the first 1,000. Returns whether they are the real ones."""
    once = folder / "census-once.csv"
    data = os.environ.get("SINTER_DATA")
    if data:
        text = (Path(data) / "census" / "adult.data").read_bytes()
    else:
        subprocess.run([generator, once], check=True)
        text = once.read_bytes()
    rows = text.replace(b", ", b",").strip() + b"\n"
    once.write_bytes(rows)
    (folder / "census.csv").write_bytes(rows * 100)
    (folder / "census-small.csv").write_bytes(b"".join(rows.splitlines(True)[:1000]))
    return bool(data)

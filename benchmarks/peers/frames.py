"""`python -m peers.frames CSV NAME`: census through the Python module, Polars and scikit-learn."""

import sys
import time
from collections.abc import Callable, Mapping
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from census_features import Census, csv
from sklearn.compose import ColumnTransformer
from sklearn.preprocessing import OrdinalEncoder, StandardScaler

from measure import print_table, show_time
from scoreboard import at_least

from . import categories
from .categories import CENSUS_CATEGORIES, CENSUS_COLUMNS, CENSUS_NUMBERS


def best_of(runs: int, work: Callable[[], Any]) -> tuple[float, Any]:
    best = float("inf")
    for _ in range(runs):
        result = None  # frees the last one off the clock
        start = time.perf_counter()
        result = work()
        best = min(best, time.perf_counter() - start)
    return best, result


def compared(
    work: str, ours: Callable[[], Any], peers: Mapping[str, Callable[[], Any]], target: int
) -> list[str]:
    """Results are columns, as a table or a list."""
    seconds, table = best_of(5, ours)
    times = {}
    for name, peer in peers.items():
        times[name], columns = best_of(3, peer)
        for mine, theirs in zip(table, columns, strict=True):
            np.testing.assert_allclose(mine.to_numpy(), theirs.to_numpy(), atol=1e-3)
    fastest = min(times, key=times.__getitem__)
    peer_time = f"{fastest} {show_time(times[fastest])}"
    ratio = at_least(f"Python, {work}", times[fastest] / seconds, target)
    return [work, show_time(seconds), peer_time, ratio, f"{target}x"]


def beside_scikit_learn(frame: pl.DataFrame) -> list[str]:
    rows = frame.to_pandas()
    seconds, ours = best_of(5, lambda: Census(output="numpy").fit_transform(rows))
    steps = [
        ("numbers", StandardScaler(), CENSUS_NUMBERS),
        ("ids", OrdinalEncoder(dtype=np.float32), CENSUS_CATEGORIES),
    ]
    peer = ColumnTransformer(steps)
    peer_seconds, theirs = best_of(1, lambda: peer.fit_transform(rows))

    # Its ids are in alphabetical order, so they are renumbered before they are compared.
    for index, tokens in enumerate(peer.named_transformers_["ids"].categories_):
        ranked = categories.ranked(frame[CENSUS_CATEGORIES[index]]).to_list()
        column = theirs[:, len(CENSUS_NUMBERS) + index]
        column[:] = np.array([ranked.index(token) for token in tokens])[column.astype(int)]
    np.testing.assert_allclose(ours, theirs, atol=1e-3)
    times = [show_time(seconds), f"scikit-learn {show_time(peer_seconds)}"]
    work = "pandas frame to matrix"
    return [work, *times, at_least(f"Python, {work}", peer_seconds / seconds, 10), "10x"]


def main() -> None:
    path = Path(sys.argv[1])
    schema = {c: pl.Float32() if c in CENSUS_NUMBERS else pl.String() for c in CENSUS_COLUMNS}
    frame = pl.read_csv(path, has_header=False, schema=schema)
    frame = frame.select(*CENSUS_NUMBERS, *CENSUS_CATEGORIES).rechunk()
    numbers = categories.z_score(pl.col(CENSUS_NUMBERS))
    ways = {
        "Enum": categories.ids_by_enum,
        "replace_strict": categories.ids_by_replace,
        "Categorical": categories.ids_by_categorical,
    }
    in_memory = {
        f"Polars, {name}": partial(categories.encode, frame, numbers, ids)
        for name, ids in ways.items()
    }
    from_file = {name: peer.work for name, peer in categories.census(path.parent).items()}
    features, file = Census(output="polars"), csv(path, names=CENSUS_COLUMNS)

    versions = ", ".join(f"{name} {version(name)}" for name in ("polars", "scikit-learn", "pandas"))
    print_table(
        f"`fit_transform` through Python: {sys.argv[2]}, {len(frame):,} rows ({versions})",
        ["Work", "sinter", "Fastest peer", "Ratio", "Target"],
        [
            compared("Polars frame to frame", lambda: features.fit_transform(frame), in_memory, 2),
            compared("CSV file to frame", lambda: features.fit_transform(file), from_file, 2),
            beside_scikit_learn(frame),
        ],
    )


if __name__ == "__main__":
    main()

"""Times every analyzer and mapper through each interface, beside a library or a plain loop.

    python benchmarks/width.py BUILD_DIR [SCALE] [FILTER]

A SCALE below 1 makes the large inputs smaller, to try the script. FILTER is a regular expression
that picks cases, as in "tokens/" or "z_score". width/ has the cases, and peers/ their peers.
"""

import ctypes
import importlib
import inspect
import math
import re
import secrets
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

import scoreboard
from measure import fastest_numpy_sort, print_table, show_time
from peers.width_case import Case
from peers.width_data import Data
from races import LOOP_ALLOWANCE

FAMILIES = {
    "statistics": "Analyzers",
    "scalers": "Mappers of numbers",
    "tokens": "Mappers of tokens, text and lists",
    "row_work": "Row work",
}
INTERFACES = ("batch", "Python", "stream", "row")
LOOP = "a plain loop"
LEGEND = """
Width, with seed {seed}. Each ratio is the peer's time over sinter's, and misses are bold.

- Small is 1,000 rows. Large is {size:,} values: rows, or the items of lists, vecs and text.
- Batch and Python fit and transform an Arrow table, and must beat the faster of Polars and NumPy.
  Batch reuses its output, and NumPy its memory, as Polars always does. Python makes a new table
  each time, and beside it NumPy takes and gives an Arrow table. Where neither library has the
  function, the peer is the plain loop, on one thread.
- A mapper's stream and row path serve up to a twentieth of the large rows. They must come within
  1.3x of a plain loop, which is a ratio of 0.77.
- An analyzer's stream is a fit from rows: beside a plain loop for moments, else beside the library.
"""

# Seconds for so many repeats.
Timer = Callable[[int], float]


@dataclass(frozen=True)
class Cell:
    ours: float
    theirs: float
    peer: str

    def ratio(self) -> float:
        return self.theirs / self.ours

    def target(self) -> float:
        return 1 / LOOP_ALLOWANCE if self.peer == LOOP else 1

    def is_miss(self) -> bool:
        return self.ratio() < self.target()

    def __str__(self) -> str:
        shown = f"{self.ratio():.{2 if self.ratio() < 10 else 0}f}"
        return f"**{shown}**" if self.is_miss() else shown


# For each case, by interface and size.
Results = dict[str, dict[tuple[str, str], Cell]]


def timer(work: Callable[[], Any]) -> Timer:
    def seconds(repeats: int) -> float:
        start = time.perf_counter()
        for _ in range(repeats):
            work()
        return time.perf_counter() - start

    return seconds


def best_time(seconds: Timer, first: float | None = None) -> float:
    """The best of up to five tries, of at least a millisecond each. Slow work gets fewer."""
    best = spent = seconds(1) if first is None else first
    for tried in range(5):
        if spent > (0.2 if tried else 0.4):
            break
        repeats = math.ceil(1e-3 / best)
        spent += (took := seconds(repeats))
        best = min(best, took / repeats)
    return best


def to_numpy(column: Any) -> Any:
    array = column.chunk(0)
    if pa.types.is_fixed_size_list(array.type):
        return array.values.to_numpy().reshape(len(array), -1)
    return array.to_numpy()


def through_arrow(peer: Callable[..., Any], table: Any, gives_table: bool) -> Any:
    result = peer(**{name: to_numpy(table[name]) for name in table.column_names})
    if not gives_table:
        return result
    if result.ndim == 2:
        result = pa.FixedSizeListArray.from_arrays(result.ravel(), result.shape[1])
    return pa.table({"out": result})


def peers_of(case: Case, table: Any) -> dict[str, Callable[[], Any]]:
    peers: dict[str, Callable[[], Any]] = {}
    if case.polars is not None:
        frame = pl.DataFrame(table).rechunk().lazy()
        query = (
            frame.select(case.polars) if isinstance(case.polars, pl.Expr) else case.polars(frame)
        )
        peers["Polars"] = partial(query.collect, engine="in-memory")
        peers["Polars, streaming"] = partial(query.collect, engine="streaming")
    if case.numpy is not None:
        names = inspect.signature(case.numpy).parameters
        peers["NumPy"] = partial(case.numpy, **{name: to_numpy(table[name]) for name in names})
    return peers


def flattened(result: Any) -> Any:
    """Any result's values, as a Polars series of strings or a NumPy array."""
    if type(result).__name__ == "PyCapsule":
        result = SimpleNamespace(__arrow_c_stream__=lambda *_, capsule=result: capsule)
    if not hasattr(result, "__arrow_c_stream__"):
        values = np.ravel(result)
        return values.astype("datetime64[s]").view(np.int64) if values.dtype.kind == "M" else values
    column = pl.DataFrame(result).to_series(-1)
    column = column.explode() if column.dtype.is_nested() else column
    if column.dtype == pl.String:
        return column
    return flattened((column.fill_null(-1) if column.has_nulls() else column).to_numpy())


def require_same(case: Case, ours: Any, theirs: Any, who: str) -> None:
    theirs = flattened(theirs)
    if case.compared:
        ours, theirs = np.ravel(case.compared(ours)), np.ravel(case.compared(theirs))
    if isinstance(ours, pl.Series):
        same = ours.equals(theirs)
    else:
        # A sample of a prime stride keeps the run short.
        stride = 1 if len(ours) < 10**6 else 13
        a, b = ours[::stride].astype(float), theirs[::stride].astype(float)
        same = len(ours) == len(theirs) and abs(a - b).sum() <= case.tolerance * abs(b).sum()
    if not same:
        sys.exit(f"{case.title()}: {who} gives {theirs[:5]}, and the batch path {ours[:5]}")


@contextmanager
def recycled_memory() -> Iterator[None]:
    """Has malloc keep what NumPy frees, as Polars' allocator does, to save it the page faults."""
    libc, trim_threshold, mmap_threshold, most_mmaps = ctypes.CDLL(None), -1, -3, -4
    libc.mallopt(most_mmaps, 0)
    libc.mallopt(trim_threshold, 2**31 - 1)
    yield
    # The values that glibc itself reaches in a program with large blocks.
    libc.mallopt(most_mmaps, 2**16)
    libc.mallopt(mmap_threshold, 2**25)
    libc.mallopt(trim_threshold, 2**26)
    libc.malloc_trim(0)


def time_peers(case: Case, table: Any, ours: Any) -> dict[str, float]:
    """A peer that is far behind is run only once."""
    peers, times = peers_of(case, table), {}
    for name, work in peers.items():
        start = time.perf_counter()
        result = work()
        times[name] = time.perf_counter() - start
        require_same(case, ours, result, name)
        del result
    for name, first in sorted(times.items(), key=lambda each: each[1]):
        if first < 0.02 or first < 2 * min(times.values()):
            times[name] = best_time(timer(peers[name]), first)
    return times


def beside_fastest(seconds: float, peers: Mapping[str, float]) -> Cell:
    fastest = min(peers, key=lambda name: peers[name])
    return Cell(seconds, peers[fastest], fastest)


def served_rows(table: Any) -> int:
    return max(1000, len(table) // 20)


def time_beside_library(case: Case, estimator: Any, trial: Any, table: Any) -> dict[str, Cell]:
    result = trial.batch_result()
    is_analyzer = isinstance(result, list)
    ours = flattened(result)
    python = partial(estimator.fit if is_analyzer else estimator.fit_transform, table)
    result = python()
    if estimator.digest() != trial.digest:
        sys.exit(f"{case.title()}: Python fits other statistics")
    if not is_analyzer:
        require_same(case, ours, result, "Python")

    del result

    # These come first, since BLAS leaves threads spinning.
    mine = {"batch": best_time(partial(trial.seconds, "batch")), "Python": best_time(timer(python))}
    if trial.has("stream") and not trial.has("stream by hand"):
        mine["stream"] = best_time(partial(trial.seconds, "stream"))
    if case.polars is None and case.numpy is None:
        loop = best_time(partial(trial.seconds, "row by hand")) * len(table) / served_rows(table)
        return {interface: Cell(seconds, loop, LOOP) for interface, seconds in mine.items()}
    with recycled_memory():
        times = time_peers(case, table, ours)
    cells = {interface: beside_fastest(seconds, times) for interface, seconds in mine.items()}
    if case.numpy and cells["batch"].peer == "NumPy":
        gives_table = not is_analyzer and not case.settings
        times["NumPy"] = best_time(timer(partial(through_arrow, case.numpy, table, gives_table)))
    return cells | {"Python": beside_fastest(mine["Python"], times)}


def time_case(module: Any, case: Case, data: Data) -> dict[str, Cell]:
    columns, start = module.cases[case.name]
    table = data.table({name: case.instead.get(name, name) for name in sorted(columns)})
    trial = start(table.__arrow_c_stream__(), served_rows(table))
    cells = {}
    if trial.has("batch"):
        cells = time_beside_library(case, getattr(module, case.name)(**case.settings), trial, table)
    for run in ("stream", "row"):
        if trial.has(f"{run} by hand"):
            times = (best_time(partial(trial.seconds, name)) for name in (run, f"{run} by hand"))
            cells[run] = Cell(next(times), next(times), LOOP)
    return cells


def print_family(title: str, results: Results) -> None:
    places = [(interface, size) for interface in INTERFACES for size in ("small", "large")]
    places = [place for place in places if any(place in cells for cells in results.values())]
    rows = []
    for name, cells in results.items():
        large = cells.get(("batch", "large"))
        peer = f"{large.peer.partition(',')[0]} {show_time(large.theirs)}" if large else ""
        rows.append([name, *(str(cells.get(place, "")) for place in places), peer])
    header = [f"{interface.capitalize()}, {size}" for interface, size in places]
    print_table(title, ["Case", *header, "Peer, large"], rows)


def record_scores(results: Results) -> None:
    rows = []
    for place in [(interface, size) for interface in INTERFACES for size in ("small", "large")]:
        cells = {name: found[place] for name, found in results.items() if place in found}
        if not cells:
            continue
        name, worst = min(cells.items(), key=lambda each: each[1].ratio() / each[1].target())
        work = f"width, {', '.join(place)}"
        misses = sum(cell.is_miss() for cell in cells.values())
        ratio = scoreboard.at_least(f"{work}: {name}", worst.ratio(), round(worst.target(), 2))
        count = scoreboard.at_most(f"{work}: misses among {len(cells)}", misses, 0, unit="")
        rows.append([", ".join(place), str(len(cells)), count, name, ratio])
    print_table("Width, in all", ["Interface", "Cases", "Misses", "Worst", "Its ratio"], rows)


def cases_of(family: str, wanted: str) -> list[Case]:
    cases = importlib.import_module(f"peers.width_{family}").CASES
    return [case for case in cases if re.search(wanted, f"{family}/{case.title()}")]


def time_all(size: int, seed: int, wanted: str, sorts: bool) -> Results:
    """The cases in which NumPy sorts, or the others."""
    inputs = {"small": Data(1000, seed, rows=1000), "large": Data(size, seed)}
    results: Results = {}
    for family in FAMILIES:
        for case in (each for each in cases_of(family, wanted) if each.sorts == sorts):
            module = importlib.import_module(f"bench_width_{family}")
            results[case.title()] = {
                (interface, label): cell
                for label, data in inputs.items()
                for interface, cell in time_case(module, case, data).items()
            }
    return results


def main() -> None:
    sys.path.append(str(Path(sys.argv[1]) / "bench-native" / "benchmarks" / "width"))
    size = round(10_000_000 * float(sys.argv[2] if len(sys.argv) > 2 else 1))
    wanted = sys.argv[3] if len(sys.argv) > 3 else ""
    seed = secrets.randbelow(10**6)
    print(LEGEND.format(seed=seed, size=size), end="")

    with fastest_numpy_sort(), ProcessPoolExecutor(1, get_context("spawn")) as apart:
        results = apart.submit(time_all, size, seed, wanted, True).result()
    results |= time_all(size, seed, wanted, False)
    for family, title in FAMILIES.items():
        if titles := [case.title() for case in cases_of(family, wanted)]:
            print_family(title, {name: results[name] for name in titles})
    record_scores(results)


if __name__ == "__main__":
    main()

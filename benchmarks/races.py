"""Reads what support/race.hpp prints, times peers in the same way, and makes tables of ratios."""

import json
import math
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from measure import Timing, print_table
from scoreboard import at_least, at_most

# A plain loop may be this much faster. A library may not be faster at all.
LOOP_ALLOWANCE = 1.3

Race = dict[str, Timing]


def read(output: str) -> dict[str, Race]:
    """For each piece of work, each contender's timing."""
    races: dict[str, Race] = {}
    for line in map(json.loads, output.splitlines()):
        races.setdefault(line["work"], {})[line["who"]] = Timing(line["seconds"], line["checksum"])
    return races


def best_of(work: Callable[[], Any], checksum: Callable[[Any], float], most: int = 200) -> Timing:
    """At least three runs, and as many more as fit in a tenth of a second."""
    times: list[float] = []
    while len(times) < min(3, most) or (sum(times) < 0.1 and len(times) < most):
        result = None  # the last one is freed off the clock
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return Timing(min(times), checksum(result))


def require_same(work: str, race: Race, tolerance: float = 1e-6) -> None:
    (first, expected), *others = race.items()
    for name, other in others:
        if not math.isclose(expected.checksum, other.checksum, rel_tol=tolerance):
            sys.exit(f"{work}: {first} gives {expected.checksum}, but {name} {other.checksum}")


@dataclass
class WidthTable:
    """Each cell is the fastest peer's time over sinter's."""

    title: str
    columns: Sequence[str]
    tolerance: float = 1e-6
    cells: dict[str, dict[str, str]] = field(default_factory=dict)
    # Each ratio over its target, with the ratio, the target and the case.
    margins: list[tuple[float, float, float, str]] = field(default_factory=list)

    def add(self, work: str, column: str, race: Mapping[str, Timing]) -> None:
        require_same(f"{work}, {column}", dict(race), self.tolerance)
        peer = min((name for name in race if name != "sinter"), key=lambda name: race[name].seconds)
        ratio = race[peer].seconds / race["sinter"].seconds
        target = round(1 / LOOP_ALLOWANCE, 2) if peer == "loop" else 1
        self.margins.append((ratio / target, ratio, target, f"{work}, {column}"))
        shown = f"{ratio:.2f}x {peer}"
        self.cells.setdefault(work, {})[column] = shown if ratio >= target else f"**{shown}**"

    def report(self, subject: str) -> None:
        rows = [
            [work, *(found.get(column, "") for column in self.columns)]
            for work, found in self.cells.items()
        ]
        print_table(f"{self.title}. Misses are bold.", ["Work", *self.columns], rows)
        _, ratio, target, case = min(self.margins)
        at_least(f"width of {subject}: the worst ({case})", ratio, target)
        misses = sum(margin < 1 for margin, *_ in self.margins)
        at_most(f"width of {subject}: misses in {len(self.margins)}", misses, 0, unit="")

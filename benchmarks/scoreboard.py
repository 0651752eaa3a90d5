"""Collects each ratio that has a target, so that a run can end with all of them in one table.

Sections run in processes of their own, so the scores meet in the file that SINTER_SCORES names.
"""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

from measure import print_table


@dataclass(frozen=True)
class Score:
    work: str
    value: float
    target: float
    is_limit: bool
    unit: str

    def is_met(self) -> bool:
        return self.value <= self.target if self.is_limit else self.value >= self.target

    def shown(self) -> str:
        return (
            f"{self.value:,.0f}{self.unit}" if self.value >= 100 else f"{self.value:.3g}{self.unit}"
        )


def record(score: Score) -> str:
    if path := os.environ.get("SINTER_SCORES"):
        with Path(path).open("a") as file:
            print(json.dumps(asdict(score)), file=file)
    return score.shown()


def at_least(work: str, value: float, target: float, unit: str = "x") -> str:
    """Records the value, and returns it as a table's cell."""
    return record(Score(work, value, target, is_limit=False, unit=unit))


def at_most(work: str, value: float, target: float, unit: str = "x") -> str:
    return record(Score(work, value, target, is_limit=True, unit=unit))


def start(path: Path) -> None:
    path.write_text("")
    os.environ["SINTER_SCORES"] = str(path)


def read(path: Path) -> list[Score]:
    return [Score(**json.loads(line)) for line in path.read_text().splitlines()]


def report(scores: list[Score]) -> None:
    rows = []
    for score in scores:
        target = f"at {'most' if score.is_limit else 'least'} {score.target:g}{score.unit}"
        rows.append([score.work, score.shown(), target, "" if score.is_met() else "missed"])
    met = sum(score.is_met() for score in scores)
    print_table(f"Targets: {met} of {len(scores)} met", ["Work", "Measured", "Target", ""], rows)

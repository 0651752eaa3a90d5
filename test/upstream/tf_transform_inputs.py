"""The inputs that tf_transform.py gives both sides. Every data set is put into one schema."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

# For each name, a list of rows, and for each row its values. A statistic is one row.
Results = dict[str, list[list[Any]]]

EDGES = [-4.0, 0.0, 2.5, 8.0, 30.0, 60.0]
EVEN_EDGES = [-20.0, 0.0, 20.0, 40.0, 60.0]


class Row(NamedTuple):
    x: float
    y: float
    weight: float
    number: int
    label: int
    token: str
    key: str
    text: str


@dataclass(frozen=True)
class Case:
    """Both sides fit on `train` and transform `test`."""

    name: str
    train: list[Row]
    test: list[Row]


def single(value: str | float) -> float:
    return float(np.float32(value))


def seeded(seed: int, train_rows: int, test_rows: int) -> Case:
    random = np.random.default_rng(seed)
    words = ["The", "the", "a", "card", "Card", "top-up", "fee,", "é", "why?", "my", "IS", "no"]
    words += [f"w{index}" for index in range(12)]
    spaces = [" ", " ", " ", "  ", "\t", "\n"]

    def row(is_test: bool) -> Row:
        rank = min(int(random.geometric(0.12)), 40)
        token = f"{'abc'[rank % 3]}{rank}" if rank % 7 else f"d {rank}"
        is_new = is_test and random.random() < 0.2
        group = int(random.integers(3))
        picks = random.zipf(1.3, random.integers(7)) % len(words)
        x = random.standard_t(3) * (2 + group) + group + 2
        return Row(
            x=single(round(x, 3)),
            y=single(round(random.lognormal(1, 0.6) + abs(x) / 4, 3)),
            weight=int(random.integers(1, 17)) / 8,
            number=int(random.poisson(9)) - 3,
            label=rank % 3 if random.random() < 0.6 else int(random.integers(3)),
            token=f"new{rank}" if is_new else token,
            key="new" if is_new and rank % 2 else ["north", "south", "west"][group],
            text="".join(random.choice(spaces) + words[pick] for pick in picks),
        )

    train = [row(False) for _ in range(train_rows)]
    return Case(f"random-{seed}", train, [row(True) for _ in range(test_rows)])


def census(data: Path) -> Case:
    def rows(name: str) -> Iterator[Row]:
        with (data / "census" / name).open() as file:
            for field in csv.reader(file, skipinitialspace=True):
                if len(field) == 15:
                    yield Row(
                        x=single(field[0]),
                        y=single(field[12]),
                        weight=single(int(field[2]) / 2**17),
                        number=int(field[10]),
                        label=int(field[14].startswith(">")),
                        token=field[13],
                        key=field[1],
                        text=" ".join([field[3], field[5], field[6], field[7]]),
                    )

    return Case("census", list(rows("adult.data")), list(rows("adult.test")))


def taxi(data: Path) -> Case:
    with (data / "taxi" / "data.csv").open() as file:
        rows = [
            Row(
                x=single(trip["fare"]),
                y=single(trip["trip_miles"]),
                weight=int(trip["trip_start_day"]) / 4,
                number=int(trip["trip_seconds"] or 0),
                label=int(float(trip["tips"]) > 0.2 * float(trip["fare"])),
                token=trip["dropoff_census_tract"] or "none",
                key=trip["payment_type"],
                text=trip["company"],
            )
            for trip in csv.DictReader(file)
        ]
    return Case("taxi", rows[0::3] + rows[1::3], rows[2::3])


def text(data: Path) -> Case:
    def queries(name: str) -> list[dict[str, str]]:
        with (data / "text" / name).open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    train, test = queries("train.csv"), queries("test.csv")
    intents = sorted({query["category"] for query in train})

    def row(query: dict[str, str]) -> Row:
        words = query["text"].split()
        return Row(
            x=len(query["text"]),
            y=len(words),
            weight=len(words[0]) / 4,
            number=len(words[-1]),
            label=intents.index(query["category"]),
            token=words[-1],
            key=query["category"],
            text=query["text"],
        )

    return Case("text", [row(query) for query in train], [row(query) for query in test])

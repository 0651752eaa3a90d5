"""Synthetic columns for the width table. width/columns.hpp declares their types."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

WIDTH = 32
LABELS = 20
LONGEST_LIST = 23


class Data:
    """Each column is made when it is first asked for. Lists and vecs have `values` items in all."""

    def __init__(self, values: int, seed: int, rows: int | None = None) -> None:
        self.random = np.random.default_rng(seed)
        self.size = values
        self.lists = rows or values // (1 + LONGEST_LIST // 2)
        self.points = rows or values // WIDTH
        self.made: dict[str, Any] = {}

    def column(self, name: str) -> Any:
        if name not in self.made:
            made = self.makers()[name]()
            self.made[name] = made.to_arrow() if isinstance(made, pl.Series) else pa.array(made)
        return self.made[name]

    def table(self, columns: Mapping[str, str]) -> Any:
        """`columns` gives, for each column of the table, the one that fills it."""
        return pa.table({name: self.column(source) for name, source in columns.items()})

    def makers(self) -> dict[str, Callable[[], Any]]:
        random, size = self.random, self.size
        return {
            "x": lambda: random.lognormal(0.5, 1, size).astype(np.float32),
            "y": lambda: 0.1 + 4 * random.random(size, np.float32),
            "sorted": lambda: np.sort(self.column("x")),
            "constant": lambda: np.full(size, 14.62, np.float32),
            "precise": lambda: random.lognormal(0.5, 1, size),
            "sparse": lambda: self.without("x", 0.5),
            "mostly_missing": lambda: self.without("x", 0.95),
            "weight": lambda: random.random(size),
            "whole": lambda: random.lognormal(5, 2, size).astype(np.int64),
            "label": lambda: random.integers(LABELS, size=size, dtype=np.int32),
            "one_hot_label": lambda: self.column("label")[: max(1000, size // LABELS)],
            "moment": lambda: random.integers(2 * 10**12, size=size).view("datetime64[ms]"),
            "key": lambda: self.dictionary.unique(maintain_order=True)[self.keys(200)],
            "word": lambda: self.dictionary[self.zipf(size, len(self.dictionary))],
            "link": lambda: self.links[self.zipf(size, len(self.links))],
            "sparse_word": lambda: self.without("word", 0.5),
            "ids": lambda: self.in_lists(self.terms),
            "words": lambda: self.in_lists(self.dictionary[self.terms].to_arrow()),
            "text": lambda: pl.Series(self.column("words")).list.join(" "),
            "padded_text": lambda: "  " + pl.Series(self.column("text")) + " \n",
            "readings": lambda: self.in_lists(random.random(len(self.terms), np.float32)),
            "point": self.correlated_points,
        }

    def keys(self, count: int) -> Any:
        return self.random.integers(count, size=self.size)

    def without(self, name: str, share: float) -> pl.Series:
        kept = pl.Series(self.random.random(self.size) >= share)
        return pl.select(pl.when(kept).then(pl.Series(self.column(name)))).to_series()

    def zipf(self, size: int, distinct: int) -> Any:
        """Rank r comes about as often as 1 / r."""
        return np.exp(self.random.random(size) * np.log(distinct)).astype(np.int32) - 1

    def in_lists(self, items: Any) -> Any:
        return pa.LargeListArray.from_arrays(self.offsets, items)

    def correlated_points(self) -> Any:
        mixing = np.linalg.qr(self.random.normal(size=(WIDTH, WIDTH)))[0] / np.arange(1, WIDTH + 1)
        points = self.random.normal(size=(self.points, WIDTH)) @ mixing.T + 1
        return pa.FixedSizeListArray.from_arrays(points.astype(np.float32).ravel(), WIDTH)

    @cached_property
    def dictionary(self) -> pl.Series:
        """200,000 words of 2 to 11 letters."""
        alphabet = np.frombuffer(b"aaaeeioubcdfghlmnprstAT", np.uint8)
        letters = self.random.choice(alphabet, (200_000, 12))
        letters[np.arange(12) >= self.random.integers(2, 12, (len(letters), 1))] = 0
        return pl.Series(letters.view("S12").ravel()).cast(pl.String)

    @cached_property
    def links(self) -> pl.Series:
        return "https://example.org/catalogue/department/item/" + self.dictionary

    @cached_property
    def offsets(self) -> Any:
        return np.r_[0, np.cumsum(self.random.integers(1, LONGEST_LIST + 1, self.lists))]

    @cached_property
    def terms(self) -> Any:
        return self.zipf(self.offsets[-1], len(self.dictionary))

"""One row of the width table: a case of a C++ module, its data, and its peers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl

Query = Callable[[pl.LazyFrame], pl.LazyFrame]


@dataclass(frozen=True)
class Case:
    """Each peer fits and transforms, as sinter does, and has its result in its last column."""

    name: str
    polars: pl.Expr | Query | None = None
    # Its parameters are named for columns. A vec comes as a matrix.
    numpy: Callable[..., Any] | None = None
    # The mean difference that is allowed, as a share of the mean size of the results.
    tolerance: float = 1e-5
    # What is compared, where the results themselves cannot be.
    compared: Callable[[Any], Any] | None = None
    # Other data for some of the columns, and what to call it.
    instead: Mapping[str, str] = field(default_factory=dict)
    variant: str = ""
    # Most of NumPy's work is a sort or a selection.
    sorts: bool = False
    # Settings of the Python class.
    settings: Mapping[str, str] = field(default_factory=dict)

    def title(self) -> str:
        return f"{self.name}, {self.variant}" if self.variant else self.name


def with_variants(case: Case, column: str, *others: str) -> list[Case]:
    """The case, and then the same on other data."""
    names = {"link": "long strings", "padded_text": "padded"}
    return [case] + [
        replace(case, instead={column: other}, variant=names.get(other, other.replace("_", " ")))
        for other in others
    ]

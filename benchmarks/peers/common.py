"""What the peers share."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt


@dataclass(frozen=True)
class Peer:
    """One way to do a workload. Only `work` is timed."""

    work: Callable[[], Any]
    checksum: Callable[[Any], float]
    runs: int = 7


def checksum_of(columns: Iterable[npt.ArrayLike]) -> float:
    """The same sum as support/harness.hpp."""
    total = 0.0
    for column in columns:
        values = np.abs(np.asarray(column, dtype=np.float64))
        total += float(values @ (np.arange(len(values)) % 7 + 1.0))
    return total


def read_floats(folder: Path, count: int) -> dict[str, npt.NDArray[np.float32]]:
    return {f"f{i}": np.fromfile(folder / f"float{i}", np.float32) for i in range(count)}

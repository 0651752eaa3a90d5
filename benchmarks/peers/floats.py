"""Peers for the workloads on float columns."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import numpy.typing as npt
import polars as pl
import pyarrow as pa
from datasketches import kll_floats_sketch as kll

from inputs import FLOAT_COLUMNS

from .common import Peer, checksum_of, read_floats

Floats = npt.NDArray[np.float32]


def on_all_cores(work: Callable[[Floats], Any], columns: dict[str, Floats]) -> list[Any]:
    """NumPy releases the GIL, so its columns can run side by side."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(work, columns.values()))


def moments(folder: Path) -> dict[str, Peer]:
    columns = read_floats(folder, FLOAT_COLUMNS)
    frame = pl.DataFrame(columns).lazy()
    query = frame.select(
        pl.all().mean().name.suffix("mean"),
        pl.all().var(ddof=0).name.suffix("var"),
        pl.all().max().name.suffix("max"),
        (-pl.all().min()).name.suffix("min"),
    )
    database = duckdb.connect()
    database.register("floats", pa.table(columns))
    sql = ", ".join(f"avg({c}), var_pop({c}), max({c}), -min({c})" for c in columns)

    def total(values: npt.ArrayLike) -> float:
        return float(np.sum(values, dtype=np.float64))

    return {
        "Polars, in memory": Peer(lambda: query.collect(engine="in-memory").row(0), total),
        "Polars, streaming": Peer(lambda: query.collect(engine="streaming").row(0), total),
        "NumPy": Peer(
            lambda: on_all_cores(lambda x: (x.mean(), x.var(), x.max(), -x.min()), columns), total
        ),
        "DuckDB": Peer(lambda: database.execute(f"select {sql} from floats").fetchall(), total),
    }


def zscore_of(columns: dict[str, Floats], checksum: Callable[[Any], float]) -> dict[str, Peer]:
    scaled = (pl.all() - pl.all().mean()) / pl.all().std(ddof=0)
    query = pl.DataFrame(columns).lazy().select(scaled)

    def with_numpy(values: Floats) -> Floats:
        centred: Floats = values - values.mean()
        centred /= np.sqrt(np.einsum("i,i", centred, centred) / len(centred))
        return centred

    return {
        "Polars, in memory": Peer(lambda: query.collect(engine="in-memory"), checksum),
        "Polars, streaming": Peer(lambda: query.collect(engine="streaming"), checksum),
        "NumPy": Peer(lambda: on_all_cores(with_numpy, columns), checksum),
    }


def zscore(folder: Path) -> dict[str, Peer]:
    return zscore_of(read_floats(folder, FLOAT_COLUMNS), checksum_of)


def wide(folder: Path) -> dict[str, Peer]:
    pieces = [part for whole in read_floats(folder, 25).values() for part in np.split(whole, 40)]
    columns = {f"f{index}": piece for index, piece in enumerate(pieces)}
    return zscore_of(columns, lambda result: checksum_of(list(result)[0:8:7]))


def quantiles(folder: Path) -> dict[str, Peer]:
    """The sorts are exact. KLL's k is the least whose stated rank error is within 0.001."""
    columns = read_floats(folder, 8)
    ranks = np.arange(1, 100) * len(columns["f0"]) // 100
    query = pl.DataFrame(columns).lazy().select(pl.all().sort().gather(ranks))
    k = next(k for k in range(8, 65536) if kll.get_normalized_rank_error(k, False) <= 0.001)

    def with_kll(values: Floats) -> Any:
        sketch = kll(k)
        sketch.update(values)
        return sketch.get_quantiles([r / 100 for r in range(1, 100)])

    return {
        "DataSketches KLL": Peer(lambda: on_all_cores(with_kll, columns), lambda _: 0),
        "NumPy": Peer(lambda: on_all_cores(lambda x: np.sort(x)[ranks], columns), lambda _: 0),
        "Polars": Peer(query.collect, lambda _: 0),
    }

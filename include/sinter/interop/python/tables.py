R"""(Tables on their way in and out. Each library is imported only when its tables are used."""

from __future__ import annotations

import copy
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

Path = str | bytes | os.PathLike[str]

FEW_ROWS = 50_000


def by_column(setting: Any) -> list[tuple[str, str]]:
    """From one text, several, or a mapping of columns to either. "" stands for every column."""
    columns = setting if isinstance(setting, Mapping) else {"": setting}
    return [
        (column, text)
        for column, texts in columns.items()
        for text in ([texts] if isinstance(texts, str) else texts)
    ]


class csv:
    """One or several CSV files, which sinter's own reader reads in place of a table.

    The options are those of C++'s `csv`. `missing` and `time_formats` apply to every column, or map
    columns to what applies to them.
    """

    def __init__(
        self,
        paths: Path | Sequence[Path],
        *,
        names: Sequence[str] = (),
        skip: int = 0,
        missing: str | Sequence[str] | Mapping[str, str | Sequence[str]] = (),
        separator: str | None = None,
        decimal: str | None = None,
        time_formats: str | Mapping[str, str] | None = None,
    ) -> None:
        several = [paths] if isinstance(paths, str | bytes | os.PathLike) else paths
        self.paths = [os.fsencode(path) for path in several]
        if skip < 0:
            raise ValueError(f"skip is {skip}; give a count of lines")
        for name, mark in {"separator": separator, "decimal": decimal}.items():
            if mark is not None and not (len(mark) == 1 and mark.isascii()):
                raise ValueError(f"{name} is {mark!r}; give one ASCII character")
        self.names = list(names)
        self.skip = skip
        self.missing = by_column(missing)
        self.separator = separator or "\0"
        self.decimal = decimal or "\0"
        self.time_formats = by_column(time_formats or ())


def is_pandas(table: Any) -> bool:
    return "pandas" in sys.modules and isinstance(table, sys.modules["pandas"].DataFrame)


@lru_cache
def is_in_memory(kind: type) -> bool:
    """Other libraries may run a query to tell their length."""
    library = kind.__module__.partition(".")[0]
    return library in ("pandas", "polars", "pyarrow") and hasattr(kind, "__len__")


def is_dataset(table: Any) -> bool:
    """Not by its class: an executor that has unpickled one has not imported pyarrow.dataset."""
    return hasattr(type(table), "get_fragments") and hasattr(type(table), "scanner")


def anchored(fragment: Any) -> Any:
    """The same file of a dataset, by a path that does not depend on the current folder."""
    if fragment.filesystem.type_name != "local" or os.path.isabs(fragment.path):
        return fragment
    groups = getattr(fragment, "row_groups", None)
    subset = {} if groups is None else {"row_groups": [group.id for group in groups]}
    path = os.path.join(os.getcwd(), fragment.path)
    return fragment.format.make_fragment(
        path, fragment.filesystem, fragment.partition_expression, **subset
    )


def files_of(files: Any) -> list[Any]:
    """One source for each file of a `csv` or a pyarrow dataset, for a process in any folder."""
    if isinstance(files, csv):
        each = [copy.copy(files) for _ in files.paths]
        for part, path in zip(each, files.paths, strict=True):
            part.paths = [os.path.join(os.getcwdb(), path)]
        return each
    if is_dataset(files) and hasattr(files, "files"):
        about = (files.schema, files.format, files.filesystem)
        return [type(files)([anchored(fragment)], *about) for fragment in files.get_fragments()]
    raise TypeError("only files can be shared out; pass csv(paths) or pyarrow.dataset.dataset(...)")


def narrowed(table: Any, needed: Sequence[str]) -> Any:
    """pandas converts all that it exports, which takes time and fails on arbitrary objects."""
    if not is_pandas(table):
        return table
    if len(table) <= FEW_ROWS and table.columns.is_unique:
        import pyarrow as pa

        # pandas' own export takes half a millisecond to describe a frame, but names what fails.
        with suppress(pa.ArrowException):
            present = [name for name in dict.fromkeys(needed) if name in table.columns]
            if present:
                return pa.table({name: pa.array(table[name], from_pandas=True) for name in present})
    return table.loc[:, table.columns.isin(needed)].reset_index(drop=True)


def source_of(table: Any, needed: Sequence[str]) -> Any:
    """CSV files as they are, and anything else as the capsule of an Arrow stream.

    That of a table in memory comes with its number of rows.
    """
    if isinstance(table, csv):
        return table
    in_memory = is_in_memory(table.__class__)
    # If a column is absent, the message should show all those that are there.
    if not in_memory and is_dataset(table):
        columns = list(dict.fromkeys(needed)) if set(needed) <= set(table.schema.names) else None
        return table.scanner(columns=columns).to_reader().__arrow_c_stream__()
    if not hasattr(table, "__arrow_c_stream__"):
        raise TypeError(
            f"a {type(table).__name__} is not a table; pass a pandas or Polars DataFrame, a "
            "pyarrow Table or Dataset, anything with __arrow_c_stream__, or csv(path)"
        )
    narrows = is_pandas(table) and set(needed) <= set(table.columns)
    capsule = (narrowed(table, needed) if narrows else table).__arrow_c_stream__()
    return (capsule, len(table)) if in_memory else capsule


def with_label(table: Any, needed: Sequence[str], name: str, label: Any) -> Any:
    """The table with `label` as its column `name`, unless it has one."""
    import pyarrow as pa

    table = pa.table(narrowed(table, needed))
    if name in table.column_names:
        return table
    if len(label) != table.num_rows:
        raise ValueError(f"X has {table.num_rows} rows, but y has {len(label)}")
    return table.append_column(name, pa.array(label, from_pandas=True))


def to_arrow(outputs: Any, given: Any) -> Any:
    import pyarrow as pa

    return pa.RecordBatchReader.from_stream(outputs).read_all()


def to_polars(outputs: Any, given: Any) -> Any:
    import polars as pl

    return pl.DataFrame(outputs)


def to_pandas(outputs: Any, given: Any) -> Any:
    frame = to_arrow(outputs, given).to_pandas()
    if is_pandas(given):
        frame.index = given.index  # pandas aligns rows by it
    return frame


CONVERTERS = {"arrow": to_arrow, "pandas": to_pandas, "polars": to_polars}


def is_float(dtype: Any) -> bool:
    import numpy as np

    return np.dtype(dtype) in (np.float32, np.float64)


def to_numpy(outputs: Any, dtype: Any, threads: int) -> Any:
    import numpy as np

    matrix = np.empty((outputs.rows(), sum(outputs.widths())), dtype)
    outputs.stack_into(matrix, threads)
    return matrix


# )"""

R"""(Tables on their way in and out. Each library is imported only when its tables are used."""

from __future__ import annotations

import copy
import os
import sys
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from numbers import Number
from typing import Any, NamedTuple

Path = str | bytes | os.PathLike[str]

FEW_ROWS = 50_000


def by_column(setting: Any) -> list[tuple[str, str]]:
    """From one value, several, or a mapping of columns to either. "" stands for every column."""
    columns = setting if isinstance(setting, Mapping) else {"": setting}
    return [
        (column, str(text))
        for column, texts in columns.items()
        for text in ([texts] if isinstance(texts, str | Number) else texts)
    ]


Markers = str | float | Sequence[str | float]


def mark_of(name: str, mark: str | None) -> str:
    """One character as C++ takes it, with NUL for none."""
    if mark is not None and not (len(mark) == 1 and mark.isascii()):
        raise ValueError(f"{name} is {mark!r}; give one ASCII character")
    return mark or "\0"


class bad_rows:
    """Lets a `csv` skip the rows that the pipeline cannot read.

    `count` and `first_message` tell of the last call that read it. With `path`, each call also
    writes its skipped rows to that file, with their reasons.
    """

    def __init__(self, path: Path | None = None) -> None:
        self.path = None if path is None else os.fsencode(path)
        self.count = 0
        self.first_message = ""


class csv:
    """CSV files, folders or patterns, which sinter's own reader reads in place of a table.

    The options are those of C++'s `csv`. `missing` and `time_formats` apply to every column, or map
    columns to what applies to them. `quote=""` is C++'s `no_quote`.
    """

    def __init__(
        self,
        paths: Path | Sequence[Path],
        *,
        names: Sequence[str] = (),
        skip: int = 0,
        missing: Markers | Mapping[str, Markers] = (),
        separator: str | None = None,
        decimal: str | None = None,
        time_formats: str | Mapping[str, str] | None = None,
        skip_bad_rows: bad_rows | None = None,
        limits: Mapping[str, int] | None = None,
        encoding: str | None = None,
        quote: str | None = None,
        escape: str | None = None,
        comment: str | None = None,
        thousands: str | None = None,
        currency: str | None = None,
        trim: bool = True,
        short_rows: bool = False,
        keep_trailing_rows: bool = False,
        skip_footer: int | None = None,
        skip_repeated_headers: bool | None = None,
    ) -> None:
        several = [paths] if isinstance(paths, str | bytes | os.PathLike) else paths
        self.paths = [os.fsencode(path) for path in several]
        self.found: list[tuple[bytes, int]] | None = None
        self.limits = dict(limits or {})
        if unknown := self.limits.keys() - {"field_bytes", "row_bytes", "columns"}:
            raise ValueError(f"limits has {min(unknown)!r}; give field_bytes, row_bytes or columns")
        for name, count in {"skip": skip, "skip_footer": skip_footer or 0, **self.limits}.items():
            if count < 0:
                raise ValueError(f"{name} is {count}; give a count")
        if not isinstance(skip_bad_rows, bad_rows | None):
            raise TypeError("skip_bad_rows takes bad_rows(), which counts the rows")
        self.names = list(names)
        self.skip = skip
        self.missing = by_column(missing)
        self.separator = mark_of("separator", separator)
        self.decimal = mark_of("decimal", decimal)
        self.time_formats = by_column(time_formats or ())
        self.skip_bad_rows = skip_bad_rows
        self.encoding = encoding or ""
        self.quote = None if quote is None else mark_of("quote", quote or None)
        self.escape = mark_of("escape", escape)
        self.comment = mark_of("comment", comment)
        self.thousands = mark_of("thousands", thousands)
        self.currency = currency
        self.trim = trim
        self.short_rows = short_rows
        self.keep_trailing_rows = keep_trailing_rows
        self.skip_footer = skip_footer
        self.skip_repeated_headers = skip_repeated_headers


class Stream(NamedTuple):
    """An Arrow stream, as the native half takes it."""

    capsule: Any
    # The rows of a table in memory; None for any other stream.
    length: int | None
    drop_null_items: bool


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


def with_files(source: csv, found: list[tuple[bytes, int]]) -> csv:
    """The same options for files that `list_files` has found, which keep their partitions."""
    narrower = copy.copy(source)
    narrower.paths, narrower.found = [path for path, _ in found], found
    return narrower


def files_of(files: Any, native: Any) -> list[Any]:
    """One source for each file of a `csv` or a pyarrow dataset, for a process in any folder."""
    if isinstance(files, csv):
        if files.skip_bad_rows is not None:
            raise ValueError(
                "other processes could not report the rows that they skip; leave out skip_bad_rows"
            )
        each = []
        for path, given in native.list_files(files):
            whole = os.path.join(os.getcwdb(), path)
            each.append(with_files(files, [(whole, given + len(whole) - len(path))]))
        return each
    if is_dataset(files) and hasattr(files, "files"):
        about = (files.schema, files.format, files.filesystem)
        return [type(files)([anchored(fragment)], *about) for fragment in files.get_fragments()]
    raise TypeError("only files can be shared out; pass csv(paths) or pyarrow.dataset.dataset(...)")


def holders(name: str, columns: Container[str]) -> list[str]:
    """The column of that name, or else those of which it may be a field."""
    if name in columns:
        return [name]
    return [name[:end] for end, mark in enumerate(name) if mark == "." and name[:end] in columns]


def stored_names(needed: Sequence[str], columns: Container[str]) -> list[str] | None:
    """The columns that hold those needed. None if one is absent: the message should show all."""
    each = [holders(name, columns) for name in needed]
    return list(dict.fromkeys(name for names in each for name in names)) if all(each) else None


def available(table: Any, names: Sequence[str]) -> list[str]:
    """Those that a table has, if it is of a kind that hands over only the columns asked for."""
    if names and is_pandas(table):
        return [name for name in names if holders(name, table.columns) or name in table.index.names]
    if names and is_dataset(table):
        return [name for name in names if holders(name, table.schema.names)]
    return []


def narrowed(table: Any, needed: Sequence[str]) -> Any:
    """pandas converts all that it exports, which takes time and fails on arbitrary objects."""
    if not is_pandas(table):
        return table
    levels = [name for name in table.index.names if name in needed and name not in table.columns]
    if levels:
        table = table.reset_index(levels)
    names = stored_names(needed, table.columns)
    if names is None:
        return table
    if names and len(table) <= FEW_ROWS and table.columns.is_unique:
        import pyarrow as pa

        # pandas' own export takes half a millisecond to describe a frame, but names what fails.
        with suppress(pa.ArrowException):
            return pa.table({name: pa.array(table[name], from_pandas=True) for name in names})
    return table.loc[:, table.columns.isin(names)].reset_index(drop=True)


def source_of(table: Any, needed: Sequence[str], drop_null_items: bool) -> csv | Stream:
    if isinstance(table, csv):
        return table
    in_memory = is_in_memory(table.__class__)
    if not in_memory and is_dataset(table):
        table = table.scanner(columns=stored_names(needed, set(table.schema.names))).to_reader()
    if not hasattr(table, "__arrow_c_stream__"):
        raise TypeError(
            f"a {type(table).__name__} is not a table; pass a pandas or Polars DataFrame, a "
            "pyarrow Table or Dataset, anything with __arrow_c_stream__, or csv(path)"
        )
    capsule = narrowed(table, needed).__arrow_c_stream__()
    return Stream(capsule, len(table) if in_memory else None, drop_null_items)


def is_reader(table: Any) -> bool:
    return "pyarrow" in sys.modules and isinstance(table, sys.modules["pyarrow"].RecordBatchReader)


@contextmanager
def interruptible(reader: Any) -> Iterator[Any]:
    """Ctrl-C may be raised inside a reader's generator, and Arrow would pass on only its text."""
    raised: list[BaseException] = []

    def batches() -> Iterator[Any]:
        try:
            yield from reader
        except (KeyboardInterrupt, SystemExit) as request:
            raised.append(request)
            raise

    try:
        yield sys.modules["pyarrow"].RecordBatchReader.from_batches(reader.schema, batches())
    except Exception:
        if raised:
            raise raised.pop() from None
        raise


def with_label(table: Any, needed: Sequence[str], name: str, label: Any) -> Any:
    """The table with `label` as its column `name`, unless it has one."""
    import pyarrow as pa

    if is_pandas(table):
        if available(table, [name]):
            return table
        table = narrowed(table, [other for other in needed if other != name])
    table = pa.table(table)
    if holders(name, table.column_names):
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
    import pandas as pd
    import pyarrow as pa

    table = to_arrow(outputs, given)
    frame = table.to_pandas()
    # Integers with gaps become doubles, which would round these.
    exact = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
    for name, column in zip(table.column_names, table.columns, strict=True):
        if column.null_count and column.type in exact:
            frame[name] = column.to_pandas(types_mapper=exact.get)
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

"""Calls the library that bridge.cpp makes, whose path is in SINTER_BRIDGE."""

import ctypes
import os
import tempfile
import unittest
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa


class SinterError(Exception):
    pass


class Request(ctypes.Structure):
    _fields_ = (
        ("source", ctypes.c_char_p),
        ("paths", ctypes.c_char_p),
        ("stream", ctypes.c_void_p),
        ("schema", ctypes.c_void_p),
        ("array", ctypes.c_void_p),
        ("columns", ctypes.c_char_p),
        ("target", ctypes.c_char_p),
        ("target_path", ctypes.c_char_p),
        ("threads", ctypes.c_size_t),
        ("most_columns", ctypes.c_size_t),
        ("drop_null_items", ctypes.c_bool),
        ("text_as_binary", ctypes.c_bool),
    )


LIBRARY = ctypes.CDLL(os.environ["SINTER_BRIDGE"])
LIBRARY.copy_columns.restype = LIBRARY.fit_trips.restype = ctypes.c_char_p
LIBRARY.describe_columns.restype = ctypes.c_char_p

capsule_pointer = ctypes.pythonapi.PyCapsule_GetPointer
capsule_pointer.restype = ctypes.c_void_p
capsule_pointer.argtypes = (ctypes.py_object, ctypes.c_char_p)
new_capsule = ctypes.pythonapi.PyCapsule_New
new_capsule.restype = ctypes.py_object
new_capsule.argtypes = (ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)
STREAM = b"arrow_array_stream"


class Call:
    """One request. `data` is a path, a list of them, or has Arrow's PyCapsule interface."""

    def __init__(self, data: Any, source: str = "stream", **options: Any) -> None:
        self.request = Request(**{"threads": 2, "most_columns": 1000, **options})
        self.structs = [(ctypes.c_uint64 * 10)() for _ in range(3)]
        stream, schema, array = map(ctypes.addressof, self.structs)
        if isinstance(data, Path | list):
            paths = data if isinstance(data, list) else [data]
            source = paths[0].suffix[1:].replace("gz", "tfrecord")
            self.request.paths = "\n".join(map(str, paths)).encode()
        elif source == "array":
            self.capsules = data.__arrow_c_array__()
            schema = capsule_pointer(self.capsules[0], b"arrow_schema")
            array = capsule_pointer(self.capsules[1], b"arrow_array")
        else:
            self.capsules = data.__arrow_c_stream__()
            stream = capsule_pointer(self.capsules, STREAM)
        self.request.source = source.encode()
        self.request.stream, self.request.schema, self.request.array = stream, schema, array

    def run(self, function: Any) -> str:
        outcome: str = function(ctypes.byref(self.request)).decode(errors="replace")
        if not outcome.startswith("ok "):
            raise SinterError(outcome)
        return outcome[3:]

    def copy(self, columns: dict[str, str], target: str | Path = "stream") -> "Call":
        self.request.columns = "\n".join(f"{k}\n{v}" for k, v in columns.items()).encode()
        self.request.target = (target.suffix[1:] if isinstance(target, Path) else target).encode()
        self.request.target_path = bytes(target) if isinstance(target, Path) else b""
        self.run(LIBRARY.copy_columns)
        return self

    def __arrow_c_stream__(self, requested_schema: object = None) -> Any:
        return new_capsule(self.request.stream, STREAM, None)

    def table(self) -> Any:
        table = pa.table(self)
        table.validate(full=True)
        return table


def read(data: Any, columns: dict[str, str], **options: Any) -> Any:
    """The columns as sinter reads them, in a pyarrow table."""
    return Call(data, **options).copy(columns).table()


def read_column(values: Any, declared: str, **options: Any) -> list[Any]:
    return list(read(pa.table({"x": values}), {"x": declared}, **options)["x"].to_pylist())


def fit_trips(data: Any, **options: Any) -> tuple[str, Any]:
    call = Call(data, **options)
    return call.run(LIBRARY.fit_trips), call.table()


def recut(table: Any, sizes: Sequence[int]) -> Any:
    """The same rows in batches of these sizes, over and over."""
    whole, first = table.combine_chunks().to_batches()[0], 0
    batches: list[Any] = []
    while first < len(table):
        batches.append(whole.slice(first, sizes[len(batches) % len(sizes)]))
        first += len(batches[-1])
    return pa.RecordBatchReader.from_batches(table.schema, batches)


class TestCase(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def fails_with(self, message: str) -> Any:
        return self.assertRaisesRegex(SinterError, message)

    def real_file(self, name: str) -> Path:
        if not os.environ.get("SINTER_DATA"):
            self.skipTest("SINTER_DATA is not set")
        return Path(os.environ["SINTER_DATA"]) / name

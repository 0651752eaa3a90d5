"""Seeded tables of every type that sinter has."""

from typing import Any

import numpy as np
import pyarrow as pa

NUMBERS = {
    "bool": pa.bool_(),
    **{f"{u}int{b}": pa.type_for_alias(f"{u}int{b}") for u in ("", "u") for b in (8, 16, 32, 64)},
    "float": pa.float32(),
    "double": pa.float64(),
}
WORDS = ["", "a", "twelve bytes", "thirteen byte", "naïve €\U0001f600", "x" * 300, "line\nbreak"]


STORED = [
    *NUMBERS.values(),
    *(pa.float16(), pa.decimal128(9, 2), pa.decimal256(50, 2), pa.string(), pa.binary(3)),
    *(pa.date32(), pa.timestamp("us"), pa.duration("s"), pa.time64("us")),
    *(pa.list_(pa.string()), pa.large_list(pa.float64()), pa.list_(pa.list_(pa.int8()))),
    *(pa.struct({"a": pa.int8()}), pa.map_(pa.string(), pa.int8())),
    pa.dictionary(pa.int32(), pa.string()),
]


def values_of(name: str, count: int, random: Any, mask: Any = None) -> Any:
    if name == "string":
        words = np.array(WORDS, object)[random.integers(0, len(WORDS), count)]
        return pa.array(words, pa.large_string(), mask=mask)
    if name.startswith("time"):
        counts = random.integers(-(10**9), 10**9, count)
        return pa.array(counts, pa.timestamp(name[6:-1], "UTC"), mask=mask)
    if name in ("float", "double"):
        return pa.array(random.normal(size=count), NUMBERS[name], mask=mask)
    if name == "bool":
        return pa.array(random.random(count) < 0.5, mask=mask)
    limits = np.iinfo(name)
    return pa.array(random.integers(limits.min, limits.max, count, name, True), mask=mask)


def column_of(declared: str, rows: int, random: Any) -> Any:
    mask = random.random(rows) < 0.2 if declared.endswith("?") else None
    shape, _, item = declared.rstrip("?>").partition("<")
    if not item:
        return values_of(shape, rows, random, mask)
    nulls = None if mask is None else pa.array(mask)
    if shape == "vec":
        return pa.FixedSizeListArray.from_arrays(values_of(item, 3 * rows, random), 3, mask=nulls)
    offsets = np.concatenate([[0], random.integers(0, 4, rows).cumsum()])
    return pa.LargeListArray.from_arrays(offsets, values_of(item, offsets[-1], random), mask=nulls)


def every_type(rows: int, seed: int = 1) -> tuple[Any, dict[str, str]]:
    """A table in the types that sinter gives back, and its declarations."""
    random = np.random.default_rng(seed)
    types = [*NUMBERS, "string", *(f"time ({unit})" for unit in ("s", "ms", "us", "ns"))]
    items = ("bool", "int8", "int64", "float", "string")
    types += [f"{shape}<{item}>" for shape in ("list", "vec") for item in items]
    declared = {name + mark: name + mark for name in types for mark in ("", "?")}
    return pa.table({name: column_of(name, rows, random) for name in declared}), declared


def structs(rows: int) -> tuple[Any, dict[str, str]]:
    """Structs in structs, with nulls at each level, and declarations for some of their fields."""
    random = np.random.default_rng(6)

    def struct(fields: dict[str, Any]) -> Any:
        nulls = pa.array(random.random(rows) < 0.1)
        return pa.StructArray.from_arrays(list(fields.values()), list(fields), mask=nulls)

    kinds = {"lat": "double?", "unused": "int8", "city": "string?", "tags": "list<string>?"}
    home = struct({name: column_of(kind, rows, random) for name, kind in kinds.items()})
    user = struct({"age": column_of("int32", rows, random), "home": home})
    table = pa.table({"first": column_of("list<int8>", rows, random), "user": user})
    declared = {f"user.home.{name}": kind for name, kind in kinds.items() if name != "unused"}
    return table, {**declared, "user.age": "int32?"}


def flattened(table: Any) -> Any:
    return table.flatten().flatten()


def trips(rows: int) -> Any:
    """Synthetic, with the columns that fit_trips reads, in the types that pandas would give."""
    random = np.random.default_rng(2)
    return pa.table(
        {
            "trip_seconds": pa.array(
                random.integers(0, 9000, rows), mask=random.random(rows) < 0.1
            ),
            "unused": random.normal(size=rows),
            "fare": random.lognormal(2, 1, rows).round(2),
            "payment_type": [f"card {n}" for n in random.zipf(1.5, rows) % 500],
        }
    )

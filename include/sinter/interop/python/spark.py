R"""(Fits and transforms Spark DataFrames. Tasks have no effects, so Spark may retry any of them.

`pipeline` is always the class of a pipeline, which reaches executors by name.
"""

from __future__ import annotations

import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

from . import spark_scan, tables

# The most states that one task, or the driver, merges.
FAN_IN = 10

# In place of a state, a task that was to read files itself may give its reason not to.
State = bytes | str
Numbered = tuple[int, State]


def is_frame(table: Any) -> bool:
    return "pyspark.sql" in sys.modules and isinstance(table, sys.modules["pyspark.sql"].DataFrame)


def select(frame: Any, names: Iterable[str]) -> Any:
    """The columns as c0, c1 and so on: `mapInArrow` cannot take a name with a dot in it."""
    quoted = ("`" + name.replace("`", "``") + "`" for name in names)
    return frame.select(*(frame[name].alias(f"c{index}") for index, name in enumerate(quoted)))


def this_task() -> Any:
    from pyspark import TaskContext

    return TaskContext.get()


def task_threads() -> int:
    return max(1, int(this_task().cpus()))


def accumulate_batches(
    pipeline: Any, known: bytes, names: list[str], batches: Iterator[Any]
) -> list[Numbered]:
    """The state of this task's partition, unless that is empty."""
    import pyarrow as pa

    batches = (batch.rename_columns(names) for batch in batches)
    first = next(batches, None)
    if first is None:
        return []
    rows = pa.RecordBatchReader.from_batches(first.schema, chain([first], batches))
    state = pipeline._native.accumulate(known, rows.__arrow_c_stream__(), task_threads())
    return [(this_task().partitionId(), state)]


def accumulate_partition(
    accumulate: Callable[[Iterator[Any]], list[Numbered]], batches: Iterator[Any]
) -> Iterator[Any]:
    import pyarrow as pa

    for part, state in accumulate(batches):
        yield pa.record_batch({"part": [part], "state": [state]})


def accumulate_splits(
    accumulate: Callable[[Iterator[Any]], list[Numbered]], columns: Any, splits: Any
) -> list[Numbered]:
    """Bad files and bad data are declined too, since Spark has its own ways with them."""
    try:
        return accumulate(spark_scan.read(columns, splits))
    except Exception as reason:
        return [(this_task().partitionId(), str(reason))]


def in_order(states: Iterable[Numbered]) -> list[bytes] | str:
    """The order is that of the partitions, so no bit depends on which task finished first."""
    ordered = []
    for _, state in sorted(states, key=lambda numbered: numbered[0]):
        if isinstance(state, str):
            return state
        ordered.append(bytes(state))
    return ordered


def merge_group(pipeline: Any, phase: int, states: Iterable[Numbered]) -> Any:
    ordered = in_order(states)
    if isinstance(ordered, str):
        return ordered
    return pipeline._native.merge(phase, ordered, task_threads())


def group_of(numbered: Numbered, fan_in: int) -> int:
    return numbered[0] // fan_in


def merge_tree(pipeline: Any, phase: int, states: Any) -> list[bytes] | str:
    """Merges an RDD of numbered states, one shuffle a level, until the driver can take the rest."""
    merge = partial(merge_group, pipeline, phase)
    while (parts := states.getNumPartitions()) > FAN_IN:
        groups = -(-parts // FAN_IN)
        states = states.groupBy(partial(group_of, fan_in=FAN_IN), groups, int).mapValues(merge)
    return in_order(states.collect())


def fit_phases(
    pipeline: Any,
    states_of: Callable[[int, bytes, list[str]], list[bytes] | str],
    params: dict[str, Any],
    threads: int,
) -> Any:
    """`states_of(phase, known, columns)` runs the job of one phase."""
    native = pipeline._native
    known = native.begin(params)
    for phase, columns in enumerate(pipeline._facts.phase_inputs):
        known = native.finish_phase(known, states_of(phase, known, columns), threads)
    return native.finish(known)


def scan_directly(
    rows: Any, accumulate: Any, merge: Callable[[Any], list[bytes] | str]
) -> list[bytes] | str:
    """The partitions are Spark's own, so the states have the same bits as through `mapInArrow`."""
    from py4j.protocol import Py4JError

    try:
        columns, partitions = spark_scan.plan_of(rows)
    except (spark_scan.Declined, Py4JError) as reason:  # the plan's classes are not a stable API
        return str(reason)
    splits = rows.sparkSession.sparkContext.parallelize(partitions, max(1, len(partitions)))
    return merge(splits.flatMap(partial(accumulate_splits, accumulate, columns)))


def fit_frame(pipeline: Any, frame: Any, params: dict[str, Any], threads: int) -> Any:
    def states_of(phase: int, known: bytes, columns: list[str]) -> list[bytes] | str:
        rows = select(frame, columns)
        accumulate = partial(accumulate_batches, pipeline, known, columns)
        merge = partial(merge_tree, pipeline, phase)
        states = scan_directly(rows, accumulate, merge)
        if not isinstance(states, str):
            return states
        logging.getLogger("sinter").info("phase %d goes through mapInArrow: %s", phase, states)
        work = partial(accumulate_partition, accumulate)
        return merge(rows.mapInArrow(work, "part long, state binary").rdd)

    return fit_phases(pipeline, states_of, params, threads)


def accumulate_file(pipeline: Any, known: bytes, columns: list[str], file: Any) -> Any:
    return pipeline._native.accumulate(known, tables.source_of(file, columns), task_threads())


def fit_files(pipeline: Any, session: Any, files: Any, params: dict[str, Any], threads: int) -> Any:
    """Each task reads one file itself, so no row goes through the JVM."""
    parts = list(enumerate(tables.files_of(files)))

    def states_of(phase: int, known: bytes, columns: list[str]) -> list[bytes] | str:
        numbered = session.sparkContext.parallelize(parts, max(1, len(parts)))
        states = numbered.mapValues(partial(accumulate_file, pipeline, known, columns))
        return merge_tree(pipeline, phase, states)

    return fit_phases(pipeline, states_of, params, threads)


def for_spark(kind: Any) -> Any:
    """The Arrow type that holds these values in Spark, which has no unsigned integers."""
    import pyarrow as pa

    if hasattr(kind, "value_type"):
        return pa.list_(for_spark(kind.value_type))
    if pa.types.is_timestamp(kind):
        return pa.timestamp("us", "UTC")
    return {
        pa.uint8(): pa.int16(),
        pa.uint16(): pa.int32(),
        pa.uint32(): pa.int64(),
        pa.uint64(): pa.decimal128(20, 0),
        pa.large_string(): pa.string(),
    }.get(kind, kind)


def transform_partition(
    pipeline: Any, saved: bytes, names: list[str], kept: int, schema: Any, batches: Iterator[Any]
) -> Iterator[Any]:
    import pyarrow as pa

    fitted = pipeline._native.from_bytes(saved)
    for numbered in batches:
        batch = numbered.rename_columns(names)
        outputs = pa.table(fitted.transform(batch.__arrow_c_stream__(), 1)).cast(schema)
        for position, name in enumerate(names[:kept]):
            outputs = outputs.add_column(position, batch.field(name), batch[name])
        yield from outputs.to_batches()


def transform(pipeline: Any, saved: bytes, frame: Any, keep: Sequence[str]) -> Any:
    import pyarrow as pa
    from pyspark.sql.pandas.types import from_arrow_schema
    from pyspark.sql.types import StructField, StructType

    keep = [keep] if isinstance(keep, str) else list(dict.fromkeys(keep))
    outputs = pa.table(pipeline._native.no_outputs()).schema
    for name in set(keep) & set(outputs.names):
        raise ValueError(f"{name!r} is an output too; rename the column that is to be kept")
    schema = pa.schema(field.with_type(for_spark(field.type)) for field in outputs)
    names = list(dict.fromkeys([*keep, *pipeline._facts.inputs]))
    rows = select(frame, names)
    kept = [
        StructField(name, field.dataType, field.nullable)
        for name, field in zip(keep, rows.schema, strict=False)
    ]
    work = partial(transform_partition, pipeline, saved, names, len(keep), schema)
    return rows.mapInArrow(work, StructType([*kept, *from_arrow_schema(schema).fields]))


# )"""

R"""(Fits and transforms Spark DataFrames. Tasks have no effects, so Spark may retry any of them."""

from __future__ import annotations

import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from . import spark_scan, tables

# The most states that one task, or the driver, merges.
FAN_IN = 10

# In place of a state, a task that was to read files itself may give its reason not to.
State = bytes | str
Numbered = tuple[int, State]


class Job(NamedTuple):
    # The class of a pipeline, which reaches executors by name.
    pipeline: Any
    drop_null_items: bool
    witnesses: bool

    @property
    def native(self) -> Any:
        return self.pipeline._native.with_witnesses(self.witnesses)

    @property
    def facts(self) -> Any:
        return self.pipeline._facts

    def source_of(self, table: Any, columns: Sequence[str]) -> Any:
        return tables.source_of(table, columns, self.drop_null_items)


def is_frame(table: Any) -> bool:
    return "pyspark.sql" in sys.modules and isinstance(table, sys.modules["pyspark.sql"].DataFrame)


def path_to(name: str, schema: Any) -> list[str] | None:
    """The names that lead to a column, or to `parent.field` through structs."""
    for holder in tables.holders(name, getattr(schema, "names", ())):
        if holder == name:
            return [name]
        if rest := path_to(name[len(holder) + 1 :], schema[holder].dataType):
            return [holder, *rest]
    return None


def select(frame: Any, names: Iterable[str]) -> Any:
    """The columns as c0, c1 and so on: `mapInArrow` cannot take a name with a dot in it."""
    paths = (path_to(name, frame.schema) or [name] for name in names)
    quoted = (".".join("`" + step.replace("`", "``") + "`" for step in path) for path in paths)
    return frame.select(*(frame[name].alias(f"c{index}") for index, name in enumerate(quoted)))


def this_task() -> Any:
    from pyspark import TaskContext

    return TaskContext.get()


def task_threads() -> int:
    return max(1, int(this_task().cpus()))


def accumulate_batches(
    job: Job, known: bytes, names: list[str], batches: Iterator[Any]
) -> list[Numbered]:
    """The state of this task's partition, unless that is empty."""
    import pyarrow as pa

    batches = (batch.rename_columns(names) for batch in batches)
    first = next(batches, None)
    if first is None:
        return []
    rows = pa.RecordBatchReader.from_batches(first.schema, chain([first], batches))
    state = job.native.accumulate(known, job.source_of(rows, names), task_threads())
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


def merge_group(job: Job, phase: int, states: Iterable[Numbered]) -> Any:
    ordered = in_order(states)
    if isinstance(ordered, str):
        return ordered
    return job.native.merge(phase, ordered, task_threads())


def group_of(numbered: Numbered, fan_in: int) -> int:
    return numbered[0] // fan_in


def merge_tree(job: Job, phase: int, states: Any) -> list[bytes] | str:
    """Merges an RDD of numbered states, one shuffle a level, until the driver can take the rest."""
    merge = partial(merge_group, job, phase)
    while (parts := states.getNumPartitions()) > FAN_IN:
        groups = -(-parts // FAN_IN)
        states = states.groupBy(partial(group_of, fan_in=FAN_IN), groups, int).mapValues(merge)
    return in_order(states.collect())


def fit_phases(
    job: Job,
    states_of: Callable[[int, bytes, list[str]], list[bytes] | str],
    params: dict[str, Any],
    threads: int,
) -> Any:
    """`states_of(phase, known, columns)` runs the job of one phase."""
    native = job.native
    known = native.begin(params)
    for phase, columns in enumerate(job.facts.phase_inputs):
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


def held(frame: Any, names: list[str], cleanup: ExitStack) -> Any:
    """The columns of a frame, evaluated once. Random or changing rows would differ by phase."""
    rows = select(frame, names)
    if not any(each.storageLevel.useMemory or each.storageLevel.useDisk for each in (frame, rows)):
        cleanup.callback(rows.persist().unpersist)
    return rows.toDF(*names)


def fit_frame(job: Job, frame: Any, params: dict[str, Any], threads: int) -> Any:
    is_held = False

    def states_of(phase: int, known: bytes, columns: list[str]) -> list[bytes] | str:
        nonlocal frame, is_held
        accumulate = partial(accumulate_batches, job, known, columns)
        merge = partial(merge_tree, job, phase)
        states = scan_directly(select(frame, columns), accumulate, merge)
        if not isinstance(states, str):
            return states
        logging.getLogger("sinter").info("phase %d goes through mapInArrow: %s", phase, states)
        if not is_held and phase + 1 < len(job.facts.phase_inputs):
            frame, is_held = held(frame, job.facts.fit_inputs, cleanup), True
        work = partial(accumulate_partition, accumulate)
        return merge(select(frame, columns).mapInArrow(work, "part long, state binary").rdd)

    with ExitStack() as cleanup:
        return fit_phases(job, states_of, params, threads)


def accumulate_file(job: Job, known: bytes, columns: list[str], file: Any) -> Any:
    return job.native.accumulate(known, job.source_of(file, columns), task_threads())


def fit_files(job: Job, session: Any, files: Any, params: dict[str, Any], threads: int) -> Any:
    """Each task reads one file itself, so no row goes through the JVM."""
    parts = list(enumerate(tables.files_of(files, job.native)))

    def states_of(phase: int, known: bytes, columns: list[str]) -> list[bytes] | str:
        numbered = session.sparkContext.parallelize(parts, max(1, len(parts)))
        states = numbered.mapValues(partial(accumulate_file, job, known, columns))
        return merge_tree(job, phase, states)

    return fit_phases(job, states_of, params, threads)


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
    job: Job, saved: bytes, names: list[str], kept: int, schema: Any, batches: Iterator[Any]
) -> Iterator[Any]:
    import pyarrow as pa

    fitted = job.native.from_bytes(saved)
    for numbered in batches:
        batch = numbered.rename_columns(names)
        outputs = pa.table(fitted.transform(job.source_of(batch, names), 1, True)).cast(schema)
        for position, name in enumerate(names[:kept]):
            outputs = outputs.add_column(position, batch.field(name), batch[name])
        yield from outputs.to_batches()


def transform(job: Job, saved: bytes, frame: Any, keep: Sequence[str]) -> Any:
    import pyarrow as pa
    from pyspark.sql.pandas.types import from_arrow_schema
    from pyspark.sql.types import StructField, StructType

    keep = [keep] if isinstance(keep, str) else list(dict.fromkeys(keep))
    outputs = pa.table(job.native.no_outputs()).schema
    for name in set(keep) & set(outputs.names):
        raise ValueError(f"{name!r} is an output too; rename the column that is to be kept")
    schema = pa.schema(field.with_type(for_spark(field.type)) for field in outputs)
    names = list(dict.fromkeys([*keep, *job.facts.inputs]))
    rows = select(frame, names)
    kept = [
        StructField(name, field.dataType, field.nullable)
        for name, field in zip(keep, rows.schema, strict=False)
    ]
    work = partial(transform_partition, job, saved, names, len(keep), schema)
    return rows.mapInArrow(work, StructType([*kept, *from_arrow_schema(schema).fields]))


# )"""

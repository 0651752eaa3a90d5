R"""(Reads a DataFrame's Parquet files in its tasks, if that gives the rows that Spark would.

Spark hands rows to Python one value at a time, which takes ten times as long as fitting them. The
driver checks that the plan is a bare scan, and each task that its files hold what Spark expects.
Whatever is not known to be the same is declined, and left to Spark.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from datetime import date
from typing import Any

PARQUET = "org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat"
# These options only choose the files and the schema, and both are taken from the plan.
LISTING_OPTIONS = {
    *("path", "paths", "basepath", "mergeschema", "recursivefilelookup"),
    *("pathglobfilter", "modifiedbefore", "modifiedafter"),
}
SETTINGS_THAT_CHANGE_ROWS = (
    "spark.sql.files.ignoreCorruptFiles",
    "spark.sql.parquet.fieldId.read.enabled",
    "spark.sql.parquet.int96TimestampConversion",
)
# Arrow's name for a stored type, and that of the type which Spark reads it as, unchanged.
SAME_TYPES = {
    **{"bool": "boolean", "float": "float", "double": "double", "date32[day]": "date"},
    **{"int8": "tinyint", "int16": "smallint", "int32": "int", "int64": "bigint"},
    **dict.fromkeys(("string", "large_string", "string_view"), "string"),
    **dict.fromkeys(("binary", "large_binary", "binary_view"), "binary"),
}
# Spark may move an earlier date or time from the Julian calendar.
FIRST_PLAIN_DAY = date(1900, 1, 2)
SMALL_DICTIONARY_BYTES = 1 << 16
BATCH_ROWS = 1 << 15

# A file's path, size and time of modification in milliseconds, and a range of its bytes.
Split = tuple[str, int, int, range]
# The name of each in the files, and its type in Spark.
Columns = list[tuple[str, str]]


class Declined(Exception):
    """Spark might read other rows."""


def require(holds: Any, otherwise: str) -> None:
    if not holds:
        raise Declined(otherwise)


def items(sequence: Any) -> list[Any]:
    """Those of a Scala sequence."""
    return [sequence.apply(index) for index in range(sequence.size())]


def stored_names(project: Any, scan: Any) -> list[str]:
    """The columns of the files that a projection renames."""
    in_files = set(scan.requiredSchema().fieldNames())
    scanned = {column.exprId().id(): column.name() for column in items(scan.output())}
    names = []
    for alias in items(project.projectList()):
        column = alias.child()
        require(column.nodeName() == "AttributeReference", "a column is computed")
        names.append(scanned[column.exprId().id()])
        require(names[-1] in in_files, f"{names[-1]!r} is not stored in the files")
    return names


def split_of(file: Any) -> Split:
    """pyarrow would not reach a remote store with the address and rights that Spark has."""
    address, start = file.pathUri(), file.start()
    require(address.getScheme() == "file", "the files are not on a mounted file system")
    stamp = file.fileSize(), file.modificationTime()
    return address.getPath(), *stamp, range(start, start + file.length())


def plan_of(renamed: Any) -> tuple[Columns, list[list[Split]]]:
    """The columns that a DataFrame reads, and the splits of each of its partitions."""
    project = renamed._jdf.queryExecution().sparkPlan()
    require(project.nodeName() == "Project", "the plan is more than a scan")
    scan = project.child()
    require(scan.getClass().getSimpleName() == "FileSourceScanExec", "the plan is more than a scan")
    files = scan.relation()
    require(files.fileFormat().getClass().getName() == PARQUET, "the files are not plain Parquet")
    require(scan.dataFilters().isEmpty() and not scan.bucketedScan(), "the scan is not plain")
    for option in items(files.options().keys().toSeq()):
        require(option.lower() in LISTING_OPTIONS, f"the option {option!r} is given")
    for setting in SETTINGS_THAT_CHANGE_ROWS:
        require(renamed.sparkSession.conf.get(setting).lower() == "false", f"{setting} is set")

    types = [kind for _, kind in renamed.dtypes]
    columns = list(zip(stored_names(project, scan), types, strict=True))
    partitions = items(scan.inputRDD().filePartitions())
    return columns, [[split_of(file) for file in part.files()] for part in partitions]


def spark_type(stored: Any, leaf: Any) -> str | None:
    import pyarrow as pa

    if pa.types.is_dictionary(stored):
        stored = stored.value_type
    if leaf.physical_type == "INT96":
        return "timestamp"
    if pa.types.is_timestamp(stored) and stored.unit in ("ms", "us"):
        return "timestamp" if stored.tz else "timestamp_ntz"
    if pa.types.is_decimal128(stored):
        return f"decimal({stored.precision},{stored.scale})"
    return SAME_TYPES.get(str(stored))


def check_column(schema: Any, leaves: dict[str, Any], name: str, expected: str) -> None:
    """Spark ignores case, fills in a column that is absent, and widens or reinterprets others."""
    alike = [other for other in schema.names if other.lower() == name.lower()]
    require(alike == [name], f"a file does not have exactly one column {name!r}")
    stored, leaf = schema.field(name).type, leaves.get(name)
    if expected.startswith("array<"):
        # Older writers nested lists in ways that readers take differently.
        leaf = leaves.get(f"{name}.list.element") or leaves.get(f"{name}.list.item")
        require(leaf and hasattr(stored, "value_type"), f"{name!r} is not a standard list")
        stored, expected = stored.value_type, expected[len("array<") : -1]
        require(not expected.startswith(("date", "time")), f"{name!r} is a list of times")
    require(leaf and spark_type(stored, leaf) == expected, f"a file stores {name!r} as {stored}")


def first_byte(chunk: Any) -> int:
    return int(min(chunk.data_page_offset, chunk.dictionary_page_offset or chunk.data_page_offset))


def groups_in(metadata: Any, span: range) -> dict[int, list[Any]]:
    """The column chunks of a split's row groups, which for Spark are those centred in it."""
    groups = {}
    for number in range(metadata.num_row_groups):
        group = metadata.row_group(number)
        chunks = [group.column(index) for index in range(group.num_columns)]
        middle = first_byte(chunks[0]) + sum(chunk.total_compressed_size for chunk in chunks) // 2
        if group.num_rows and middle in span:
            groups[number] = chunks
    return groups


def with_small_dictionaries(groups: dict[int, list[Any]]) -> list[str]:
    """Text that stays in a dictionary is never copied, but a large one is slow to hand over."""
    return [
        chunks[0].path_in_schema
        for chunks in zip(*groups.values(), strict=True)
        if chunks[0].physical_type == "BYTE_ARRAY"
        and all(
            0 < each.data_page_offset - first_byte(each) < SMALL_DICTIONARY_BYTES for each in chunks
        )
    ]


def check_times(batch: Any) -> None:
    import pyarrow as pa

    for column in batch.columns:
        if pa.types.is_date(column.type) or pa.types.is_timestamp(column.type):
            import pyarrow.compute as compute

            is_early = compute.less(column, pa.scalar(FIRST_PLAIN_DAY).cast(column.type))
            require(not is_early.true_count, f"a date or time is before {FIRST_PLAIN_DAY}")


def read_split(columns: Columns, split: Split) -> Iterator[Any]:
    import pyarrow as pa
    import pyarrow.parquet as parquet

    path, size, modified, span = split
    names = [name for name, _ in columns]
    with pa.OSFile(path) as source:
        metadata = parquet.read_metadata(source)
        groups = groups_in(metadata, span)
        file = parquet.ParquetFile(
            source,
            metadata=metadata,
            read_dictionary=with_small_dictionaries(groups),
            buffer_size=1 << 16,
            pre_buffer=False,
            coerce_int96_timestamp_unit="us",
            page_checksum_verification=True,
        )
        leaves = {leaf.path: leaf for leaf in map(file.schema.column, range(len(file.schema)))}
        schema = file.schema_arrow
        for name, expected in columns:
            check_column(schema, leaves, name, expected)
        for number in groups:
            for batch in file.iter_batches(BATCH_ROWS, [number], names, use_threads=False):
                check_times(batch)
                yield batch.select(names)
        now = os.fstat(source.fileno())
        is_unchanged = (now.st_size, now.st_mtime_ns // 10**6) == (size, modified)
        require(is_unchanged, "a file has changed since Spark listed it")


def read(columns: Columns, splits: list[Split]) -> Iterator[Any]:
    """The batches of one partition, all laid out as the first is."""
    schema = None
    for split in splits:
        for batch in read_split(columns, split):
            schema = schema or batch.schema
            yield batch if batch.schema == schema else batch.cast(schema)


# )"""

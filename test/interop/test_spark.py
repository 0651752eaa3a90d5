"""Real Spark, with two executors that are processes of their own."""

import logging
import os
import sys
import time
from contextlib import contextmanager
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import census_features
import pyarrow as pa
import pyarrow.dataset as datasets
import pyarrow.parquet as parquet
import pyspark
import pytest
import variant_one
from census_features import Census, Error, Income, Trips, csv
from people import assert_close, expected_census, expected_income, people, run_example, with_gaps
from pyspark.errors import PythonException
from pyspark.sql import SparkSession
from pyspark.sql import functions as sql

ROWS = people(6000).assign(key=range(6000))
scan = census_features._sinter.spark_scan


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("spark")
    # A local cluster keeps its logs under SPARK_HOME, so it gets one of its own.
    for folder in ("bin", "jars", "python"):
        (scratch / folder).symlink_to(Path(pyspark.__file__).parent / folder)
    (scratch / "RELEASE").touch()
    os.environ.update(
        SPARK_HOME=str(scratch),
        SPARK_LOCAL_IP="127.0.0.1",
        SPARK_LOCAL_HOSTNAME="127.0.0.1",
        SPARK_SCALA_VERSION="2.13",
        PYSPARK_PYTHON=sys.executable,
    )
    settings = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.master.rest.enabled": "false",
        "spark.executor.memory": "512m",
        "spark.executor.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        "spark.task.maxFailures": "2",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.warehouse.dir": str(scratch / "warehouse"),
        "spark.sql.execution.arrow.maxRecordsPerBatch": "500",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
    }
    session = SparkSession.builder.master("local-cluster[2,1,512]").config(map=settings)
    with session.getOrCreate() as started:
        tracker = started.sparkContext._jsc.sc().statusTracker()
        deadline = time.monotonic() + 60  # the tracker hears of an executor after it has joined
        while len(tracker.getExecutorInfos()) != 3:
            assert time.monotonic() < deadline, "a driver and two executors"
            time.sleep(0.1)
        yield started


def in_spark(spark, rows, partitions):
    return spark.createDataFrame(pa.Table.from_pandas(rows)).repartition(partitions)


def local(features, rows):
    return features.transform(rows, new_rows=True).to_pandas()


def test_fit_transform_equals_that_of_one_process(spark):
    frame = Census().fit_transform(in_spark(spark, ROWS, 3), keep=["key"])
    assert frame.dtypes[:2] == [("key", "bigint"), ("age", "float")]
    result = frame.toArrow().sort_by("key").drop_columns("key").to_pandas()
    assert_close(result, expected_census(ROWS, ROWS))
    assert_close(result, Census().fit_transform(ROWS).to_pandas())


def test_two_phases_with_empty_partitions_and_a_tree_of_three_levels(spark, monkeypatch):
    monkeypatch.setattr(census_features._sinter.spark, "FAN_IN", 2)
    rows = with_gaps(ROWS)
    frame = in_spark(spark, rows, 1).repartition(5, sql.col("key") % 3)
    fitted = Income(full_time=40).fit(frame)
    assert_close(local(fitted, rows), expected_income(rows, rows, 40))
    assert_close(local(fitted, rows), local(Income(full_time=40).fit(rows), rows))

    for refused in fitted.fit_transform, fitted.transform:
        with pytest.raises(Error, match="so that no label leaks.* new_rows=True"):
            refused(frame)
    others = with_gaps(people(50, seed=2)).assign(key=range(50))
    result = fitted.transform(in_spark(spark, others, 2), keep=["key"], new_rows=True).toArrow()
    encoded = result.sort_by("key").drop_columns("key").to_pandas()
    assert_close(encoded, expected_income(rows, others, 40))


def test_a_task_that_fails_halfway_is_retried_and_counted_once(spark, tmp_path):
    def flaky(batches):
        task = pyspark.TaskContext.get()
        for count, batch in enumerate(batches):
            if count == 3 and task.partitionId() == 1:
                (tmp_path / f"attempt-{task.attemptNumber()}").touch()
                if task.attemptNumber() == 0:
                    raise OSError("the machine is gone")
            yield batch

    frame = in_spark(spark, ROWS, 2).cache()
    fitted = Census().fit(frame.mapInArrow(flaky, frame.schema))
    assert sorted(path.name for path in tmp_path.glob("attempt-*")) == ["attempt-0", "attempt-1"]
    assert fitted.digest() == Census().fit(frame).digest()
    assert_close(local(fitted, ROWS), expected_census(ROWS, ROWS))


def test_tasks_read_files_themselves(spark, tmp_path):
    rows = with_gaps(ROWS)
    rows.to_parquet(tmp_path / "by-country", partition_cols=["native-country"])
    files = datasets.dataset(tmp_path / "by-country", partitioning="hive")
    assert len(files.files) > census_features._sinter.spark.FAN_IN
    fitted = Income(full_time=40).fit(files, spark=spark)
    assert_close(local(fitted, rows), expected_income(rows, rows, 40))

    # Each task must take the value of a partition from its folder, not the one that is stored.
    days = tmp_path / "days"
    for sex, part in (*ROWS.groupby("sex"), ("none", ROWS[:0])):
        (days / f"sex={sex}").mkdir(parents=True)
        part.assign(sex="stale").to_csv(days / f"sex={sex}/part.csv", index=False)
    assert_close(local(Census().fit(csv(days), spark=spark), ROWS), expected_census(ROWS, ROWS))

    with pytest.raises(TypeError, match="only files can be shared out"):
        Census().fit(ROWS, spark=spark)
    with pytest.raises(ValueError, match="filtered"):
        Census().fit(files.filter(datasets.field("age") > 30), spark=spark)


@contextmanager
def setting(spark, name, value):
    spark.conf.set(name, value)
    yield
    spark.conf.unset(name)


def scanned(frame):
    """The rows of each partition, as its task would read them."""
    columns, partitions = scan.plan_of(census_features._sinter.spark.select(frame, frame.columns))
    return [
        [tuple(row.values()) for batch in scan.read(columns, splits) for row in batch.to_pylist()]
        for splits in partitions
    ]


def through_spark(features, frame, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(scan, "PARQUET", "no format")
        return features.fit(frame)


def test_a_scan_of_parquet_gives_the_same_bits_without_the_jvm(
    spark, tmp_path, monkeypatch, caplog
):
    caplog.set_level(logging.INFO, "sinter")
    rows = with_gaps(ROWS).rename(columns={"rich": "label"})
    (tmp_path / "day=1").mkdir()
    (tmp_path / "day=2").mkdir()
    rows[:5000].to_parquet(tmp_path / "day=1/large.parquet", row_group_size=300)
    rows[5000:5020].to_parquet(tmp_path / "day=1/small.parquet")
    rows[5020:5050].to_parquet(tmp_path / "day=1/plain text.parquet", use_dictionary=False)
    rows[5050:].to_parquet(tmp_path / "day=2/left out.parquet")
    with (
        setting(spark, "spark.sql.files.maxPartitionBytes", "60000"),
        setting(spark, "spark.sql.files.openCostInBytes", "0"),
    ):
        frame = spark.read.parquet(str(tmp_path)).where("day = 1")
        frame = frame.withColumnRenamed("label", "rich")
        keys = frame.select("key").rdd.map(tuple).glom().collect()
        assert scanned(frame.select("key")) == keys and len(keys) > 2

        fitted = Income(full_time=40).fit(frame)
        assert not caplog.records
        assert fitted.digest() == through_spark(Income(full_time=40), frame, monkeypatch).digest()
        assert len(caplog.records) == 2
    kept = with_gaps(ROWS)[:5050]
    assert_close(local(fitted, kept), expected_income(kept, kept, 40))


def test_a_file_that_a_task_declines_is_left_to_spark(spark, tmp_path, caplog, monkeypatch):
    caplog.set_level(logging.INFO, "sinter")
    monkeypatch.setattr(census_features._sinter.spark, "FAN_IN", 2)
    for part in range(3):
        rows = ROWS[part::3]
        (rows.rename(columns=str.upper) if part else rows).to_parquet(tmp_path / f"{part}.parquet")
    with setting(spark, "spark.sql.files.minPartitionNum", "3"):
        fitted = Census().fit(spark.read.parquet(str(tmp_path)))
    assert "exactly one column" in caplog.text
    assert_close(local(fitted, ROWS), expected_census(ROWS, ROWS))


@pytest.mark.parametrize("int96", [False, True])
def test_each_type_is_read_as_spark_reads_it(spark, tmp_path, int96):
    moment = datetime(1969, 12, 31, 23, 59, 59, 999999)
    values = {
        pa.bool_(): True,
        pa.int8(): -128,
        pa.int64(): 2**63 - 1,
        pa.float32(): 0.1,
        pa.string_view(): "é",
        pa.large_binary(): b"\xff",
        pa.decimal128(9, 2): Decimal("-1.25"),
        pa.date32(): date(1900, 1, 2),
        pa.timestamp("us", "Asia/Tokyo"): moment,
        pa.timestamp("ms"): moment.replace(microsecond=0),
        pa.list_(pa.float64()): [1.5, None],
    }
    table = pa.table(
        {
            f"a.{kind.id}.{i}": pa.array([value, None], kind)
            for i, (kind, value) in enumerate(values.items())
        }
    )
    parquet.write_table(table, tmp_path / "all.parquet", use_deprecated_int96_timestamps=int96)
    frame = spark.read.parquet(str(tmp_path))
    theirs = frame.toArrow()
    [ours] = scanned(frame)
    assert pa.table(list(map(list, zip(*ours, strict=True))), schema=theirs.schema) == theirs


def test_a_plan_that_may_give_other_rows_is_declined(spark, tmp_path):
    (tmp_path / "day=1").mkdir()
    parquet.write_table(pa.table({"x": [1, 2], "day": [5, 6]}), tmp_path / "day=1/a.parquet")
    path = str(tmp_path)
    stored = spark.read.parquet(path)
    frame = stored.select("x")
    assert scanned(frame) == [[(1,), (2,)]]
    for other, reason in [
        (frame.where("x > 1"), "more than a scan"),
        (frame.limit(1), "more than a scan"),
        (frame.sample(0.5), "more than a scan"),
        (frame.union(frame), "more than a scan"),
        (frame.select(sql.col("x").cast("int")), "computed"),
        (stored.select("day"), "not stored"),
        (stored.select("_metadata.file_size"), "not stored|more than a scan"),
        (spark.read.schema("x long").json(path).select("x"), "not plain Parquet"),
        (spark.read.option("ignoreCorruptFiles", "true").parquet(path).select("x"), "option"),
        (spark.read.schema("x double").parquet(path).select("x"), "stores 'x' as int64"),
        (spark.read.schema("y long").parquet(path).select("y"), "exactly one column"),
    ]:
        with pytest.raises(scan.Declined, match=reason):
            scanned(other)
    for name in scan.SETTINGS_THAT_CHANGE_ROWS:
        with setting(spark, name, "true"), pytest.raises(scan.Declined, match=name):
            scanned(frame)
    with pytest.raises(scan.Declined, match="more than a scan"):
        scanned(frame.cache())
    frame.unpersist()

    os.utime(tmp_path / "day=1/a.parquet", (0, 0))
    with pytest.raises(scan.Declined, match="has changed"):
        scanned(frame)


@pytest.mark.parametrize(
    "column, reason",
    [
        (pa.array([date(1500, 1, 1)]), "before 1900"),
        (pa.array([datetime(1899, 1, 1)], pa.timestamp("us", "UTC")), "before 1900"),
        (pa.array([[date(2000, 1, 1)]]), "list of times"),
        (pa.array([1], pa.duration("s")), "as duration"),
        (pa.array([255], pa.uint8()), "as uint8"),
    ],
)
def test_values_that_spark_may_change_are_declined(spark, tmp_path, column, reason):
    parquet.write_table(pa.table({"x": column}), tmp_path / "a.parquet")
    with pytest.raises(scan.Declined, match=reason):
        scanned(spark.read.parquet(str(tmp_path)))


def test_text_lists_times_and_vecs(spark):
    frame = spark.sql(
        "SELECT 7 AS `a.b`, 'To the  Airport' AS note, TIMESTAMP '2024-05-01 13:30:00' AS start,"
        " array(1.0F, 3.0F) AS stops"
    )
    rows = Trips().fit_transform(frame, keep=["a.b"]).collect()
    assert [row.asDict() for row in rows] == [
        {"a.b": 7, "words": ["to", "the", "airport"], "hour": 13, "stops": [0.0, 1.0]}
    ]
    with pytest.raises(ValueError, match="'stops' is an output too"):
        Trips().fit_transform(frame, keep=["stops"])


def test_fields_of_structs_and_null_items(spark):
    frame = spark.sql(
        "SELECT IF(id = 0, NULL, struct(id, struct(array(1, NULL) AS tags) AS home)) AS user"
        " FROM range(2)"
    )
    rows = variant_one.Orders(drop_null_items=True).fit_transform(frame).collect()
    assert [tuple(row) for row in rows] == [(None, None), (1, [1])]


def test_every_phase_sees_the_same_rows(spark):
    draw = sql.udf(lambda: int.from_bytes(os.urandom(4)) / 2**32, "double", useArrow=False)
    frame = in_spark(spark, ROWS.head(20), 1).withColumn(
        "capital-gain", draw.asNondeterministic()()
    )
    stored = spark.sparkContext._jsc.getPersistentRDDs().size()
    fitted = Income(full_time=40).fit(frame)
    # The mean fills the gap, and is also the mean that the next phase finds if it sees those rows.
    assert abs(local(fitted, with_gaps(ROWS.head(1)))["gain"][0]) < 1e-5
    assert spark.sparkContext._jsc.getPersistentRDDs().size() == stored


@pytest.mark.parametrize("stored_as", ["INT96", "TIMESTAMP_MICROS"])
def test_the_legacy_calendar_is_refused_with_advice_that_works(spark, tmp_path, stored_as):
    def write(frame, mode):
        with (
            setting(spark, "spark.sql.parquet.datetimeRebaseModeInWrite", mode),
            setting(spark, "spark.sql.parquet.int96RebaseModeInWrite", mode),
            setting(spark, "spark.sql.parquet.outputTimestampType", stored_as),
        ):
            frame.write.parquet(str(tmp_path / mode))
        in_micros = datasets.ParquetFileFormat(coerce_int96_timestamp_unit="us")
        return datasets.dataset(tmp_path / mode, format=in_micros)

    row = "SELECT '' AS note, TIMESTAMP '0001-01-01 05:00:00' AS start, array(1.0F) AS stops"
    with pytest.raises(Error, match="row 0, column 'start': Spark wrote this in its legacy"):
        Trips().fit_transform(write(spark.sql(row), "LEGACY"))
    corrected = write(spark.read.parquet(str(tmp_path / "LEGACY")), "CORRECTED")
    assert corrected.to_table()["start"][0].as_py().date() == date(1, 1, 1)
    assert Trips().fit_transform(corrected)["hour"].to_pylist() == [5]


def test_bad_data_and_no_data_are_reported_in_our_words(spark):
    with pytest.raises(PythonException, match="column 'capital-gain': the value is missing"):
        Census().fit(in_spark(spark, with_gaps(ROWS.head(10)), 1))
    with pytest.raises(Error, match="there are no values to fit"):
        Census().fit(in_spark(spark, ROWS.head(10), 1).where("key < 0"))


def test_the_manuals_example(spark, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("train", "test", "days"):
        os.mkdir(folder)
    rows = ROWS[:300].assign(label=1)
    ROWS.to_parquet("train/all.parquet")
    ROWS.to_csv("days/monday.csv", index=False)
    rows.to_parquet("test/all.parquet")
    # Spark resolves relative paths by itself, against the folder in which it started.
    hadoop = spark.sparkContext._jvm.org.apache.hadoop.fs
    files = hadoop.FileSystem.get(spark.sparkContext._jsc.hadoopConfiguration())
    files.setWorkingDirectory(hadoop.Path(str(tmp_path)))

    made = run_example("on_spark.py")
    expected = expected_census(ROWS, rows)
    written = datasets.dataset("features").to_table().sort_by("key")
    assert_close(written.drop_columns(["key", "label"]).to_pandas(), expected)
    assert_close(local(made["from_parquet"], rows), expected)
    assert_close(local(made["from_csv"], rows), expected)

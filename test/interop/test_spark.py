"""Real Spark, with two executors that are processes of their own."""

import os
import sys
from pathlib import Path

import census_features
import pyarrow as pa
import pyarrow.dataset as datasets
import pyspark
import pytest
from census_features import Census, Error, Income, Trips, csv
from people import assert_close, expected_census, expected_income, people, run_example, with_gaps
from pyspark.errors import PythonException
from pyspark.sql import SparkSession
from pyspark.sql import functions as sql

ROWS = people(6000).assign(key=range(6000))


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
        processes = started.sparkContext._jsc.sc().statusTracker().getExecutorInfos()
        assert len(processes) == 3, "a driver and two executors"
        yield started


def in_spark(spark, rows, partitions):
    return spark.createDataFrame(pa.Table.from_pandas(rows)).repartition(partitions)


def local(features, rows):
    return features.transform(rows).to_pandas()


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

    with pytest.raises(Error, match="so that no label leaks"):
        fitted.fit_transform(frame)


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

    days = [tmp_path / f"{day}.csv" for day in range(3)]
    for path, day in zip(days, (ROWS[:10], ROWS[:0], ROWS[10:]), strict=True):
        day.to_csv(path, index=False)
    assert_close(local(Census().fit(csv(days), spark=spark), ROWS), expected_census(ROWS, ROWS))

    with pytest.raises(TypeError, match="only files can be shared out"):
        Census().fit(ROWS, spark=spark)
    with pytest.raises(ValueError, match="filtered"):
        Census().fit(files.filter(datasets.field("age") > 30), spark=spark)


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

"""Writes one awkward table with each of the programs whose CSV files people have.

The outputs are committed, and test/io/csv_dialects.cpp reads them. To make them again, install
pandas, Polars, DuckDB, pyarrow, NumPy, PySpark and R, let `psql` reach a PostgreSQL server, and run
this file. Each program gets no options but for a header or a separator.
"""

import shutil
import subprocess
import tempfile
from datetime import datetime
from pathlib import Path

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.csv
from pyspark.sql import SparkSession

HERE = Path(__file__).resolve().parent
NAMES = ["id", "amount", "note", "seen", "paid"]
ROWS = [
    (10**16, 1234.5, 'say "hi", twice', datetime(2024, 3, 1, 9, 30), True),
    (None, -0.125, "two\nlines", datetime(1999, 12, 31, 23, 59, 59), False),
    (None, None, None, None, None),
    (-7, None, "a,\\b;\tc", None, True),
    (123456789012345, 1e-07, None, datetime(2024, 2, 29), None),
    (25, 3.0, "León C:\\new", datetime(1970, 1, 1, 0, 0, 1), False),
]
TYPES = [pa.int64(), pa.float64(), pa.string(), pa.timestamp("us"), pa.bool_()]
TABLE = pa.table(
    {name: pa.array([row[i] for row in ROWS], TYPES[i]) for i, name in enumerate(NAMES)}
)


def with_python() -> None:
    frame = TABLE.to_pandas()
    frame.to_csv(HERE / "pandas.csv")
    frame.to_csv(HERE / "pandas_tab.csv", sep="\t", index=False)
    frame.to_csv(HERE / "pandas_space.csv", sep=" ")
    frame[["amount"]].to_csv(HERE / "pandas_one.csv", index=False)
    polars = pl.DataFrame(TABLE)
    polars.write_csv(HERE / "polars.csv")
    polars.write_csv(HERE / "polars_semicolon.csv", separator=";")
    polars.write_csv(HERE / "polars_space.csv", separator=" ")
    polars.select("amount").write_csv(HERE / "polars_one.csv")
    duckdb.from_arrow(TABLE).write_csv(str(HERE / "duckdb.csv"))
    duckdb.from_arrow(TABLE).write_csv(str(HERE / "duckdb_bar.csv"), sep="|")
    pyarrow.csv.write_csv(TABLE, HERE / "pyarrow.csv")

    numbers = frame[["id", "amount", "paid"]].astype(float).to_numpy()
    np.savetxt(HERE / "numpy.csv", numbers)
    np.savetxt(HERE / "numpy_header.csv", numbers, header="id amount paid")
    np.savetxt(HERE / "numpy_comma.csv", numbers, header="id,amount,paid", delimiter=",")


def with_spark() -> None:
    spark = (
        SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate()
    )
    frame = spark.createDataFrame(
        ROWS, "id long, amount double, note string, seen timestamp, paid boolean"
    )
    for name, options in {"spark": {}, "spark_tab": {"header": True, "sep": "\t"}}.items():
        with tempfile.TemporaryDirectory() as folder:
            frame.coalesce(1).write.mode("overwrite").options(**options).csv(folder)
            shutil.copyfile(next(Path(folder).glob("part-*.csv")), HERE / f"{name}.csv")


def with_r() -> None:
    script = """
    table <- read.csv("polars.csv", na.strings = "", colClasses = c(id = "numeric"))
    table$seen <- as.POSIXct(table$seen, format = "%Y-%m-%dT%H:%M:%OS", tz = "UTC")
    table$paid <- as.logical(table$paid)
    write.csv(table, "r.csv")
    write.csv2(table, "r_csv2.csv")
    write.table(table, "r_tab.csv", sep = "\\t")
    table$seen <- format(table$seen)  # or else not even R can read it back
    write.table(table, "r_table.csv")
    """
    subprocess.run(["Rscript", "-"], input=script, text=True, cwd=HERE, check=True)


def with_postgresql() -> None:
    script = r"""
    CREATE TEMP TABLE t (id bigint, amount float8, note text, seen timestamptz, paid boolean);
    \copy t FROM 'polars.csv' (FORMAT csv, HEADER)
    \copy t TO 'postgresql.csv' (FORMAT csv, HEADER)
    \copy t TO 'postgresql_text.csv'
    \copy t TO 'postgresql_text_comma.csv' (HEADER, DELIMITER ',')
    """
    command = ["psql", "--set=ON_ERROR_STOP=1"]
    subprocess.run(command, input=script, text=True, cwd=HERE, check=True)


if __name__ == "__main__":
    with_python()
    with_r()
    with_postgresql()
    with_spark()

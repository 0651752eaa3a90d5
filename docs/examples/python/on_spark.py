"""The Spark code of python.md. It reads the Parquet folders train and test, and days/*.csv."""

from pathlib import Path

import pyarrow.dataset
from census_features import Census, csv
from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()

features = Census().fit(spark.read.parquet("train"))
features.transform(spark.read.parquet("test"), keep=["key", "label"]).write.parquet("features")

days = sorted(Path("days").glob("*.csv"))
from_parquet = Census().fit(pyarrow.dataset.dataset("train"), spark=spark)
from_csv = Census().fit(csv(days), spark=spark)

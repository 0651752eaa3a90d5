"""The examples of tft.cpp in tf.Transform, on Beam's local runner with one worker.

    python -m peers.tf_transform FILE...

A file ends in .census or .taxi. It prints, as JSON, the seconds from building each Beam pipeline to
its end, and the mean size of each output. Starting Python and importing are not timed.
"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
import apache_beam as beam
import numpy as np
import tensorflow as tf
import tensorflow_transform as tft
import tensorflow_transform.beam as tft_beam
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from tfx_bsl.public import tfxio

Tensors = dict[str, Any]

CENSUS_COLUMNS = (
    "age,workclass,fnlwgt,education,education-num,marital-status,occupation,relationship,race,sex,"
    "capital-gain,capital-loss,hours-per-week,native-country,label"
)
CENSUS_NUMBERS = ["age", "education-num", "capital-gain", "capital-loss", "hours-per-week"]
CENSUS_CATEGORIES = ["workclass", "education", "marital-status", "occupation", "relationship"]
CENSUS_CATEGORIES += ["race", "sex", "native-country"]

TAXI_AMOUNTS = ["trip_miles", "fare", "trip_seconds"]
TAXI_NAMES = ["payment_type", "company"]
TAXI_PLACES = ["pickup_latitude", "pickup_longitude", "dropoff_latitude", "dropoff_longitude"]
TAXI_CODES = ["trip_start_hour", "trip_start_day", "trip_start_month"]
TAXI_CODES += ["pickup_community_area", "dropoff_community_area"]


def census(inputs: Tensors) -> Tensors:
    numbers = {name: tft.scale_to_z_score(inputs[name]) for name in CENSUS_NUMBERS}
    return numbers | {
        name: tft.compute_and_apply_vocabulary(inputs[name]) for name in CENSUS_CATEGORIES
    }


def taxi(inputs: Tensors) -> Tensors:
    def filled(name: str) -> Any:
        filling = "none" if name in TAXI_NAMES else 0
        return tft.sparse_tensor_to_dense_with_shape(inputs[name], [None, 1], filling)[:, 0]

    outputs = {name: tft.scale_to_z_score(filled(name)) for name in TAXI_AMOUNTS}
    for name in TAXI_NAMES:
        outputs[name] = tft.compute_and_apply_vocabulary(
            filled(name), top_k=1000, num_oov_buckets=10
        )
    outputs |= {name: tft.bucketize(filled(name), 10) for name in TAXI_PLACES}
    outputs |= {name: filled(name) for name in TAXI_CODES}
    return outputs | {"big_tip": tf.cast(filled("tips") > filled("fare") * 0.2, tf.int64)}


def reader(path: Path) -> Any:
    """It decodes to Arrow batches in C++, which is tf.Transform's fast way in."""
    if path.suffix == ".census":
        columns, header_lines = CENSUS_COLUMNS, 0
        spec = {name: tf.io.FixedLenFeature([], tf.float32) for name in CENSUS_NUMBERS}
        spec |= {name: tf.io.FixedLenFeature([], tf.string) for name in CENSUS_CATEGORIES}
    else:
        with path.open() as file:
            columns, header_lines = file.readline().strip(), 1
        floats = [*TAXI_AMOUNTS, *TAXI_PLACES, "tips"]
        spec = {name: tf.io.VarLenFeature(tf.float32) for name in floats}
        spec |= {name: tf.io.VarLenFeature(tf.string) for name in TAXI_NAMES}
        spec |= {name: tf.io.VarLenFeature(tf.int64) for name in TAXI_CODES}
    names = columns.split(",")
    spec |= {name: tf.io.VarLenFeature(tf.string) for name in names if name not in spec}
    schema = tft.DatasetMetadata.from_feature_spec(spec).schema
    return tfxio.CsvTFXIO(str(path), names, schema=schema, skip_header_lines=header_lines)


def sizes(transformed: Any) -> Iterator[tuple[str, float]]:
    batch = transformed[0]
    yield "rows", batch.num_rows
    for name, column in zip(batch.schema.names, batch.columns, strict=True):
        yield name, float(np.abs(np.asarray(column.flatten()), dtype=np.float64).sum())


def run(path: Path) -> dict[str, Any]:
    source = reader(path)
    preprocessing_fn = census if path.suffix == ".census" else taxi
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        with beam.Pipeline(FnApiRunner()) as pipeline, tft_beam.Context(folder):
            batches = pipeline | source.BeamSource(batch_size=10_000)
            (transformed, _), _ = (batches, source.TensorAdapterConfig()) | (
                tft_beam.AnalyzeAndTransformDataset(preprocessing_fn, output_record_batches=True)
            )
            totals = transformed | beam.FlatMap(sizes) | beam.CombinePerKey(sum)
            lines = totals | beam.Map(json.dumps)
            _ = lines | beam.io.WriteToText(folder + "/totals", shard_name_template="")
        seconds = time.perf_counter() - start
        found = dict(map(json.loads, Path(folder, "totals").read_text().splitlines()))
    rows = found.pop("rows")
    return {"seconds": seconds, "rows": rows, "means": {k: v / rows for k, v in found.items()}}


if __name__ == "__main__":
    print(json.dumps({name: run(Path(name)) for name in sys.argv[1:]}))

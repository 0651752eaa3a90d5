"""tf.Transform's side of the comparison. tf_transform.hpp has the same results, by name."""

import os
import tempfile
from typing import Any

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
import apache_beam as beam
import numpy as np
import tensorflow as tf
import tensorflow_transform as tft
import tensorflow_transform.beam as tft_beam
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from tf_transform_inputs import EDGES, EVEN_EDGES, Case, Results, Row

TYPES = dict(
    zip(Row._fields, [tf.float32] * 3 + [tf.int64] * 2 + [tf.string] * 3, strict=True),
)
FINE = 0.00001  # an epsilon at which the sketch is exact for these inputs


def first_byte(token: bytes) -> bytes:
    return token[:1]


def vocabularies(c: dict[str, Any]) -> None:
    token, weight, label = c["token"], c["weight"], c["label"]
    distinct_words = tft.deduplicate_tensor_per_row(c["words"])
    for name, (tokens, options) in {
        "plain": (token, {}),
        "integers": (c["number"], {}),
        "words": (c["words"], {"top_k": 20, "frequency_threshold": 3}),
        "weights": (token, {"weights": weight, "frequency_threshold": 4}),
        "labels": (token, {"labels": label}),
        "labels_adjusted": (
            distinct_words,
            {"labels": label, "use_adjusted_mutual_info": True, "min_diff_from_avg": 0},
        ),
        "labels_weights": (token, {"labels": label, "weights": weight, "frequency_threshold": 1}),
        "coverage": (token, {"top_k": 2, "key_fn": first_byte, "coverage_top_k": 2}),
        "reserved_shuffled": (
            token,
            {"top_k": 9, "reserved_tokens": ["<pad>", "b1"], "fingerprint_shuffle": True},
        ),
    }.items():
        tft.vocabulary(tokens, vocab_filename=name, store_frequency=True, **options)
    approximate = tft.experimental.approximate_vocabulary
    approximate(token, 4000, vocab_filename="approximate", store_frequency=True)
    approximate(
        token,
        4000,
        vocab_filename="approximate_weights",
        store_frequency=True,
        weights=weight,
        reserved_tokens=["<pad>"],
    )


def statistics(c: dict[str, Any]) -> dict[str, Any]:
    x, triple = c["x"], c["triple"]
    found = {}
    for analyzer in (tft.min, tft.max, tft.sum, tft.size, tft.mean, tft.var):
        found[analyzer.__name__] = analyzer(x)
        found[analyzer.__name__ + "/integers"] = analyzer(c["number"])
        found[analyzer.__name__ + "/pooled"] = analyzer(triple)
        found[analyzer.__name__ + "/elementwise"] = analyzer(triple, reduce_instance_dims=False)
    keys, key_counts = tft.count_per_key(c["key"])
    category_counts, categories = tft.histogram(c["key"], categorical=True)
    return found | {
        "quantiles": tft.quantiles(x, 10, FINE),
        "quantiles/weights": tft.quantiles(x, 10, FINE, weights=c["weight"]),
        "quantiles/elementwise": tft.quantiles(triple, 4, FINE, reduce_instance_dims=False),
        "histogram": tft.histogram(x, tf.constant(EDGES))[0],
        "histogram/bins": tft.histogram(x, 8)[0],
        "histogram/categories": categories,
        "histogram/category_counts": category_counts,
        "count_per_key/keys": keys,
        "count_per_key/counts": key_counts,
        "covariance": tft.covariance(tf.cast(triple, tf.float64), tf.float64),
        "pca": tft.pca(tf.cast(triple, tf.float64), 2, tf.float64),
        "tukey_location": tft.tukey_location(x),
        "tukey_scale": tft.tukey_scale(x),
        "tukey_h_params": tf.stack(tft.tukey_h_params(x)),
    }


def numeric_mappers(c: dict[str, Any]) -> dict[str, Any]:
    x, key, triple = c["x"], c["key"], c["triple"]
    return {
        "scale_to_z_score": tft.scale_to_z_score(x),
        "scale_to_z_score/elementwise": tft.scale_to_z_score(triple, elementwise=True),
        "scale_by_min_max": tft.scale_by_min_max(x, -1.0, 3.0),
        "scale_to_0_1": tft.scale_to_0_1(c["number"]),
        "scale_to_0_1/elementwise": tft.scale_to_0_1(triple, elementwise=True),
        "scale_to_gaussian": tft.scale_to_gaussian(x),
        "scale_to_z_score_per_key": tft.scale_to_z_score_per_key(x, key),
        "scale_by_min_max_per_key": tft.scale_by_min_max_per_key(x, key, -1.0, 3.0),
        "scale_to_0_1_per_key": tft.scale_to_0_1_per_key(x, key),
        "apply_buckets": tft.apply_buckets(x, tf.constant([EDGES])),
        "apply_buckets_with_interpolation": tft.apply_buckets_with_interpolation(
            x, tf.constant([EDGES])
        ),
        "bucketize": tft.bucketize(x, 10, FINE),
        "bucketize/weights": tft.bucketize(x, 10, FINE, weights=c["weight"]),
        "bucketize/elementwise": tft.bucketize(triple, 4, FINE, elementwise=True),
        "bucketize_per_key": tft.bucketize_per_key(x, key, 4, FINE),
        "estimated_probability_density": tft.estimated_probability_density(
            x, tf.constant(EVEN_EDGES)
        ),
        "estimated_probability_density/categorical": tft.estimated_probability_density(
            key, categorical=True
        ),
    }


def text_mappers(c: dict[str, Any]) -> dict[str, Any]:
    token, words = c["token"], c["words"]
    ids = tft.compute_and_apply_vocabulary(words, top_k=12, num_oov_buckets=3, vocab_filename="ids")
    tfidf_ids, tfidf_weights = tft.tfidf(ids, 15)
    pair = [tf.expand_dims(token, 1), tf.expand_dims(c["number"], 1)]
    return {
        "split": words,
        "split/separator": tf.strings.split(c["text"], " "),
        "split/any_of": tf.compat.v1.string_split(c["text"], ",?- "),
        "strip": tf.strings.strip(c["text"]),
        "compute_and_apply_vocabulary": tft.compute_and_apply_vocabulary(
            token, default_value=-7, top_k=9
        ),
        "compute_and_apply_vocabulary/buckets": ids,
        "compute_and_apply_approximate_vocabulary": (
            tft.experimental.compute_and_apply_approximate_vocabulary(
                token, top_k=4000, num_oov_buckets=5
            )
        ),
        "apply_vocabulary": tft.apply_vocabulary(
            c["number"], tft.vocabulary(c["label"] % 2), num_oov_buckets=7
        ),
        "hash_strings": tft.hash_strings(token, 1000),
        "hash_strings/key": tft.hash_strings(c["text"], 1000, key=[123, 456]),
        "cross": tf.sparse.cross([words, *pair]),
        "cross/hashed": tf.sparse.cross_hashed([words, *pair], 1000),
        "ngrams": tft.ngrams(words, (1, 3), " "),
        "bag_of_words": tft.bag_of_words(words, (1, 2), "+"),
        "deduplicate_per_row": tft.deduplicate_tensor_per_row(ids),
        "word_count": tft.word_count(words),
        "segment_indices": ids.with_values(tft.segment_indices(runs_of(ids))),
        "tfidf/ids": tfidf_ids,
        "tfidf/weights": tfidf_weights,
        "idf": tft.experimental.idf(ids, 15),
        "idf/plain": tft.experimental.idf(ids, 15, smooth=False, add_baseline=False),
        "document_frequency": tft.experimental.document_frequency(ids, 15),
        "to_dense": tft.sparse_tensor_to_dense_with_shape(
            tf.sparse.slice(ids, [0, 0], [2**40, 4]), [None, 4], -1
        ),
    }


def runs_of(ids: Any) -> Any:
    """Sorted segment ids: one for each run of equal values within a row."""
    marked = ids.indices[:, 0] * 100 + ids.values
    return tf.cumsum(tf.cast(marked != tf.concat([marked[:1], marked[:-1]], 0), tf.int64))


def run(case: Case) -> Results:
    statistic_types = {}

    def preprocessing_fn(inputs: dict[str, Any]) -> dict[str, Any]:
        columns = dict(inputs)
        columns["triple"] = tf.stack([inputs["x"], inputs["y"], inputs["weight"]], axis=1)
        columns["words"] = tf.strings.split(tf.strings.lower(inputs["text"])).to_sparse()
        vocabularies(columns)
        outputs = numeric_mappers(columns) | text_mappers(columns)
        found = statistics(columns) | {
            "vocabulary_size": tft.experimental.get_vocabulary_size_by_name("words"),
            "cardinality": tft.get_num_buckets_for_transformed_feature(
                outputs["compute_and_apply_vocabulary/buckets"]
            ),
        }
        for name, value in found.items():  # an output must have a value for each row
            statistic_types[name] = value.dtype
            outputs[name] = tf.fill(tf.shape(inputs["x"]), tf.io.serialize_tensor(value))
        return outputs

    metadata = tft.DatasetMetadata.from_feature_spec(
        {name: tf.io.FixedLenFeature([], dtype) for name, dtype in TYPES.items()}
    )
    with tempfile.TemporaryDirectory() as folder:
        # One batch, because the Tukey statistics depend on the batching.
        with (
            beam.Pipeline(FnApiRunner()) as pipeline,
            tft_beam.Context(folder + "/work", desired_batch_size=len(case.train)),
        ):
            rows = pipeline | beam.Create([row._asdict() for row in case.train], reshuffle=False)
            fitted = (rows, metadata) | tft_beam.AnalyzeDataset(preprocessing_fn)
            _ = fitted | tft_beam.WriteTransformFn(folder + "/fitted")

        saved = tft.TFTransformOutput(folder + "/fitted")
        columns = zip(TYPES.items(), zip(*case.test, strict=True), strict=True)
        outputs = saved.transform_raw_features(
            {name: tf.constant(values, dtype) for (name, dtype), values in columns}
        )
        results = {
            name: [tf.io.parse_tensor(value[0], statistic_types[name]).numpy()]
            if name in statistic_types
            else rows_of(value, len(case.test))
            for name, value in outputs.items()
        }
        for name in os.listdir(folder + "/fitted/transform_fn/assets"):
            if not name.startswith(("vocab_", "approx_vocab", "ids")):
                results["vocabulary/" + name] = [
                    [token, float(score)]
                    for score, token in (
                        line.split(b" ", 1) for line in saved.vocabulary_by_name(name)
                    )
                ]
    return {name: [values_of(row) for row in rows] for name, rows in results.items()}


def values_of(row: Any) -> list[Any]:
    values = np.asarray(row, dtype=object).ravel()
    return [value.item() if isinstance(value, np.generic) else value for value in values]


def rows_of(value: Any, count: int) -> list[Any]:
    if isinstance(value, tf.SparseTensor):
        value = tf.RaggedTensor.from_value_rowids(value.values, value.indices[:, 0], count)
    return list(value.to_list() if isinstance(value, tf.RaggedTensor) else value.numpy())

"""The tf.Transform side of porting.md. It needs `pip install tensorflow-transform`."""

import tempfile

import tensorflow as tf
import tensorflow_transform as tft
import tensorflow_transform.beam as tft_beam


def preprocessing_fn(inputs):
    words = tf.strings.split(tf.strings.lower(inputs["message"])).to_sparse()
    ids = tft.compute_and_apply_vocabulary(words, top_k=20000, num_oov_buckets=10)
    terms, weights = tft.tfidf(ids, 20010)
    return {
        "amount": tft.scale_to_z_score(inputs["amount"]),
        "terms": terms,
        "weights": weights,
        "topic": tft.compute_and_apply_vocabulary(inputs["topic"]),
    }


rows = [
    {"message": "My card is lost", "topic": "card", "amount": 1.0},
    {"message": "Why this fee", "topic": "fee", "amount": 3.0},
]
metadata = tft.DatasetMetadata.from_feature_spec(
    {
        "message": tf.io.FixedLenFeature([], tf.string),
        "topic": tf.io.FixedLenFeature([], tf.string),
        "amount": tf.io.FixedLenFeature([], tf.float32),
    }
)
with tempfile.TemporaryDirectory() as folder, tft_beam.Context(folder):
    (outputs, _), _ = (rows, metadata) | tft_beam.AnalyzeAndTransformDataset(preprocessing_fn)
print(*outputs, sep="\n")

"""The peers of width/tokens.cpp."""

from typing import Any

import numpy as np
import polars as pl

from .width_case import Case, Query, with_variants
from .width_data import LABELS
from .width_statistics import ranked

text, word, words, ids = pl.col("text"), pl.col("word"), pl.col("words"), pl.col("ids")
label, sparse_word = pl.col("label"), pl.col("sparse_word")

# Words and then pairs, which is less work than sinter's order.
NGRAMS = pl.concat_list(
    words, words.list.eval(pl.element() + " " + pl.element().shift(-1)).list.drop_nulls()
)
IDF = 1 + ((pl.col("rows") + 1) / (pl.col("frequency") + 1)).log()


def look_up(tokens: pl.LazyFrame, column: str) -> pl.LazyFrame:
    known = ranked(tokens, column).select(column).with_row_index("out")
    return tokens.join(known, column, how="left", maintain_order="left")


def look_up_or_hash(frame: pl.LazyFrame) -> pl.LazyFrame:
    known = ranked(frame, "word").head(1000).select("word").with_row_index("out")
    found = frame.join(known, "word", how="left", maintain_order="left")
    return found.select(pl.col("out").fill_null(1000 + word.hash() % 100))


def items_of(frame: pl.LazyFrame) -> pl.LazyFrame:
    return frame.with_row_index("row").explode(pl.selectors.exclude("row"))


def in_lists(items: pl.LazyFrame, value: pl.Expr) -> pl.LazyFrame:
    rows = items.select(pl.col("row").set_sorted(), out=value)
    return rows.group_by("row", maintain_order=True).agg("out")


def with_frequencies(items: pl.LazyFrame, frame: pl.LazyFrame) -> pl.LazyFrame:
    counts = frame.select(ids.list.unique().explode()).group_by("ids").agg(frequency=pl.len())
    counts = counts.join(frame.select(rows=pl.len()), how="cross")
    counts = counts.select("ids", "frequency", idf=IDF.cast(pl.Float32))
    return items.join(counts, "ids", how="left", maintain_order="left")


def for_each_term(column: str) -> Query:
    return lambda frame: in_lists(with_frequencies(items_of(frame), frame), pl.col(column))


def tfidf(frame: pl.LazyFrame) -> pl.LazyFrame:
    rows = frame.select(ids.list.sort(), length=ids.list.len()).with_row_index("row")
    terms = rows.explode("ids").group_by("row", "ids", maintain_order=True)
    shares = terms.agg(share=pl.len() / pl.col("length").first())
    return in_lists(with_frequencies(shares, frame), pl.col("share") * pl.col("idf"))


def segment_indices(frame: pl.LazyFrame) -> pl.LazyFrame:
    place = pl.int_range(pl.len())
    starts = (ids != ids.shift()) | (pl.col("row") != pl.col("row").shift())
    return in_lists(items_of(frame), place - (place * starts.fill_null(True)).cum_max())


def token_of(frame: pl.LazyFrame) -> pl.LazyFrame:
    tokens = ranked(frame, "key").select("key").collect().to_series()
    return frame.select(pl.lit(tokens).gather(label))


def one_hot(label: Any) -> Any:
    return np.eye(LABELS, dtype=np.float32).take(label, 0)


def spread_of_ids(hashed: Any) -> Any:
    """Polars has another hash. The plain loops check the ids themselves."""
    return np.array([hashed.min() + 1000, hashed.max()])


def in_any_order(items: pl.Series) -> Any:
    return (items.hash() % 1000).sum()


LOOK_UP = Case("compute_and_apply_vocabulary", lambda frame: look_up(frame, "word").select("out"))
HASH = Case("hash_strings", word.hash() % 1000, tolerance=0.05, compared=spread_of_ids)
CASES = [
    *with_variants(LOOK_UP, "word", "link"),
    Case(
        "compute_and_apply_vocabulary, lists",
        lambda frame: in_lists(look_up(items_of(frame), "words"), pl.col("out")),
    ),
    Case(
        "compute_and_apply_vocabulary, buckets",
        look_up_or_hash,
        compared=lambda ids: np.minimum(ids, 1000),
    ),
    Case("fill_missing, mode", sparse_word.fill_null(sparse_word.drop_nulls().mode().min())),
    Case("token_of", token_of),
    Case("one_hot", None, one_hot, instead={"label": "one_hot_label"}),
    *with_variants(HASH, "word", "link"),
    Case("hash_strings, FarmHash"),
    Case("hash_strings, SipHash"),
    Case("cross", pl.concat_str(word, label, separator="_X_")),
    Case(
        "cross, hashed",
        (word.hash() ^ pl.col("key").hash(1)) % 1000,
        tolerance=0.05,
        compared=spread_of_ids,
    ),
    Case("strip", text.str.strip_chars(), instead={"text": "padded_text"}),
    *with_variants(
        Case("strip and lower", text.str.strip_chars().str.to_lowercase()), "text", "padded_text"
    ),
    Case("split", text.str.split(" ")),
    Case("split, separator", text.str.split(" ")),
    Case("ngrams", NGRAMS, tolerance=0, compared=in_any_order),
    Case(
        "bag_of_words", NGRAMS.list.unique(maintain_order=True), tolerance=0, compared=in_any_order
    ),
    Case("word_count", words.list.len()),
    Case("deduplicate_per_row", words.list.unique(maintain_order=True)),
    Case("segment_indices", segment_indices),
    Case(
        "to_dense",
        pl.concat_arr([ids.list.get(i, null_on_oob=True).fill_null(0) for i in range(16)]),
    ),
    Case("document_frequency", for_each_term("frequency")),
    Case("idf", for_each_term("idf")),
    Case("tfidf", tfidf),
]

"""The work of text.cpp in Polars, and its inputs."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from measure import Timing

LABELS = 20


def write_inputs(folder: Path, rows: int) -> pl.DataFrame:
    """Synthetic sentences of 1 to 23 words, which are Zipf over 200,000."""
    random = np.random.default_rng(5)
    letters = random.choice(np.frombuffer(b"aaaeeioubcdfghlmnprstAT", np.uint8), (200_000, 12))
    letters[np.arange(12) >= random.integers(2, 12, (len(letters), 1))] = 0
    dictionary = pl.Series(letters.view("S12").ravel()).cast(pl.String)

    lengths = random.integers(1, 24, rows)
    shares = np.cumsum(1 / np.arange(1, len(dictionary) + 1))
    ids = np.searchsorted(shares, random.random(lengths.sum()) * shares[-1]).astype(np.int32)
    columns: dict[str, Any] = {
        "label": random.integers(LABELS, size=rows, dtype=np.int32),
        "weight": random.random(rows),
        "moment": random.integers(0, 2 * 10**12, rows),
    }
    frame = (
        pl.DataFrame(
            {"row": np.repeat(np.arange(rows), lengths), "ids": ids, "words": dictionary[ids]}
        )
        .group_by("row", maintain_order=True)
        .all()
        .with_columns(
            text=pl.col("words").list.join(" "), word=pl.col("words").list.first(), **columns
        )
        .with_columns(pl.col("moment").cast(pl.Datetime("ms")))
        .rechunk()
    )
    for name, values in (columns | {"ids": ids}).items():
        values.tofile(folder / name)
    frame.select("text").write_csv(folder / "text", include_header=False, quote_style="never")
    return frame


def tfidf(frame: pl.LazyFrame, rows: int) -> pl.LazyFrame:
    idf = 1 + ((rows + 1) / (pl.len().over("ids") + 1)).log()
    return (
        frame.select("row", pl.col("ids").list.sort(), length=pl.col("ids").list.len())
        .explode("ids")
        .group_by("row", "ids", maintain_order=True)
        .agg(share=pl.len() / pl.col("length").first())
        .with_columns(x=(pl.col("share") * idf).cast(pl.Float32))
        .group_by(pl.col("row").set_sorted(), maintain_order=True)
        .agg("ids", "x")
    )


def word_ids(frame: pl.LazyFrame) -> pl.LazyFrame:
    words = frame.select("row", "words").explode("words")
    ranked = words.group_by("words").len().sort("len", "words", descending=True)
    ids = words.join(ranked.with_row_index("x"), "words", how="left", maintain_order="left")
    return ids.group_by(pl.col("row").set_sorted(), maintain_order=True).agg("x")


def ngrams(frame: pl.LazyFrame) -> pl.LazyFrame:
    """Unigrams and then bigrams, which is less work than sinter's order."""
    words = pl.col("words")
    pairs = words.list.eval(pl.element() + " " + pl.element().shift(-1)).list.drop_nulls()
    return frame.select(x=pl.concat_list(words, pairs))


def mutual_information(frame: pl.LazyFrame, rows: int) -> pl.LazyFrame:
    """It leaves out the tiny terms for labels that a token never meets."""
    joint = pl.col("len").cast(pl.Float64)
    expected = joint.sum().over("word") * joint.sum().over("label") / rows
    return (
        frame.group_by("word", "label")
        .len()
        .select("word", score=joint * (joint / expected).log(2))
        .group_by("word")
        .sum()
        .sort("score", "word", descending=True)
    )


def queries(data: pl.DataFrame) -> dict[str, pl.LazyFrame]:
    frame = data.lazy()
    text, word, words, moment = pl.col("text"), pl.col("word"), pl.col("words"), pl.col("moment")
    padded = [pl.col("ids").list.get(i, null_on_oob=True).fill_null(0) for i in range(16)]
    hot = [(pl.col("label") == label).cast(pl.Float32) for label in range(LABELS)]
    return {
        "strip and lower": frame.select(x=text.str.strip_chars().str.to_lowercase()),
        "split": frame.select(x=text.str.split(" ")),
        "ids of words": word_ids(frame),
        "ngrams": ngrams(frame),
        "deduplicate_per_row": frame.select(x=words.list.unique(maintain_order=True)),
        "tfidf": tfidf(frame, len(data)),
        "to_dense": frame.select(x=pl.concat_arr(padded)),
        "hash_strings": frame.select(x=(text.hash() % 1000).cast(pl.Int32)),
        "cross": frame.select(x=pl.concat_str(word, pl.col("label"), separator="_X_")),
        "one_hot": frame.select(x=pl.concat_arr(hot)),
        "mode": frame.select(x=word == word.mode().min()),
        "calendar": frame.select(
            x=moment.dt.day(),
            year=moment.dt.year(),
            weekday=moment.dt.weekday(),
            hour=moment.dt.hour(),
        ),
        "vocabulary with weights": frame.group_by("word")
        .agg(score=pl.col("weight").sum())
        .sort("score", "word", descending=True),
        "vocabulary with labels": mutual_information(frame, len(data)),
    }


def checksum(result: pl.DataFrame) -> float:
    """text.cpp has the same sum."""
    if "score" in result.columns:
        return float(result["score"].abs().sum())
    cells = result.select("x", factor=pl.int_range(pl.len()) % 7 + 1)
    if cells["x"].dtype.is_nested():
        cells = cells.explode("x")
    x = pl.col("x")
    is_text = cells["x"].dtype == pl.String
    size = x.str.len_bytes() + x.str.count_matches("a", literal=True) if is_text else x
    return float(cells.select((size.cast(pl.Float64).abs() * pl.col("factor")).sum()).item())


def seconds_of(work: Callable[[], pl.DataFrame]) -> float:
    start = time.perf_counter()
    result = work()
    elapsed = time.perf_counter() - start
    del result
    return elapsed


def time_query(query: pl.LazyFrame) -> Timing:
    """The best of a few runs on each of Polars' engines; fewer if they are slow."""
    times: list[float] = []
    while len(times) < 20 and sum(times) < 1:
        times.append(seconds_of(lambda: query.collect(engine="streaming")))
        times.append(seconds_of(lambda: query.collect(engine="in-memory")))
    return Timing(min(times), checksum(query.collect()))

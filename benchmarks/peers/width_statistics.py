"""The peers of width/statistics.cpp."""

import math
from typing import Any

import numpy as np
import polars as pl

from .width_case import Case, with_variants

x, sparse, weight, word = pl.col("x"), pl.col("sparse"), pl.col("weight"), pl.col("word")
WEIGHTED_MEAN = x.dot(weight) / weight.sum()


def boundaries(values: Any, buckets: int) -> Any:
    """NumPy sorts faster than it selects several ranks."""
    return np.sort(values)[np.arange(1, buckets) * len(values) // buckets]


def weighted_median(x: Any, weight: Any) -> Any:
    order = np.argsort(x)
    totals = np.cumsum(weight[order])
    return x[order[np.searchsorted(totals, totals[-1] / 2)]]


def weighted_var(x: Any, weight: Any) -> Any:
    total = weight.sum()
    return np.square(x - x @ weight / total) @ weight / total


def standard_l_moments(tails: Any) -> Any:
    """The first four of Tukey's HH distribution."""
    sides = []
    for h in tails:
        root = 1 / math.sqrt(2 - h)
        third = 6 / math.pi * root * math.atan(root) - 0.5
        fourth = root * (15 / math.pi * math.asin(1 / (3 - h)) - 1.5)
        sides.append(np.array([1, root, third, fourth]) / ((1 - h) * math.sqrt(2 * math.pi)))
    return sides[1] + sides[0] * [-1, 1, -1, 1]


def tukey(x: Any) -> tuple[float, float, Any]:
    """Location, scale and tails, for data that is too skewed for a left tail."""
    count = len(x)
    terms, ranks = np.sort(x).astype(np.float64), np.arange(count, dtype=np.float64)
    b = [terms.mean()]
    for r in range(3):
        terms *= (ranks - r) / (count - 1 - r)
        b.append(terms.mean())
    scale = 2 * b[1] - b[0]
    kurtosis = (20 * b[3] - 30 * b[2] + 12 * b[1] - b[0]) / scale
    low, high = 0.0, 1.0
    for _ in range(30):
        tried = standard_l_moments([0, middle := (low + high) / 2])
        low, high = (middle, high) if tried[3] / tried[1] < kurtosis else (low, middle)
    return b[0] - scale / tried[1] * tried[0], scale / tried[1], [0, low]


def covariance(point: Any) -> Any:
    centred = point - point.mean(0, np.float64)
    return centred.T @ centred / len(point)


def principal_axes(point: Any) -> Any:
    axes = np.linalg.eigh(covariance(point))[1][:, :-5:-1]
    return axes * np.sign(axes[np.abs(axes).argmax(0), np.arange(4)])


def ranked(frame: pl.LazyFrame, column: str, score: pl.Expr | None = None) -> pl.LazyFrame:
    scores = frame.group_by(column).agg(score=pl.len() if score is None else score)
    return scores.sort("score", column, descending=True)


def mutual_information(frame: pl.LazyFrame) -> pl.LazyFrame:
    """It leaves out the tiny terms for labels that a token never meets."""
    joint = pl.col("len").cast(pl.Float64)
    expected = joint.sum().over("word") * joint.sum().over("label") / joint.sum()
    pairs = frame.group_by("word", "label").len()
    terms = pairs.select("word", term=joint * (joint / expected).log(2))
    return ranked(terms, "word", pl.col("term").sum())


QUANTILES = Case("quantiles", None, lambda x: boundaries(x, 100), tolerance=0.05, sorts=True)
CASES = [
    Case("size", sparse.is_not_nan().sum()),
    Case("sum", x.sum(), lambda x: x.sum()),
    Case("sum, int64", pl.col("whole").sum(), lambda whole: whole.sum()),
    *with_variants(Case("min", x.min(), lambda x: x.min()), "x", "sorted"),
    Case("max, int64", pl.col("whole").max(), lambda whole: whole.max()),
    *with_variants(Case("mean", x.mean(), lambda x: x.mean()), "x", "constant"),
    *with_variants(Case("mean, missing", sparse.mean()), "sparse", "mostly_missing"),
    Case("mean, weighted", WEIGHTED_MEAN, lambda x, weight: x @ weight / weight.sum()),
    Case("mean, lists", pl.col("readings").explode().mean()),
    Case("var, double", pl.col("precise").var(0), lambda precise: precise.var()),
    Case("var, weighted", (x - WEIGHTED_MEAN).pow(2).dot(weight) / weight.sum(), weighted_var),
    *with_variants(QUANTILES, "x", "sorted", "constant"),
    Case(
        "quantile, double",
        pl.col("precise").quantile(0.9, "linear"),
        lambda precise: np.quantile(precise, 0.9),
        sorts=True,
        tolerance=0.01,
    ),
    Case("median, missing", sparse.median(), tolerance=0.01),
    Case("median, weighted", None, weighted_median, tolerance=0.01, sorts=True),
    Case("histogram", None, lambda y: np.histogram(y, 20)[0], tolerance=1e-4),
    Case("tukey_location", None, lambda x: tukey(x)[0], tolerance=0.01, sorts=True),
    Case("tukey_scale", None, lambda x: tukey(x)[1], tolerance=0.01, sorts=True),
    Case("tukey_h_params", None, lambda x: tukey(x)[2], tolerance=0.01, sorts=True),
    Case("var, elementwise", None, lambda point: point.var(0), tolerance=0.01),
    Case("max, elementwise", None, lambda point: point.max(0)),
    Case(
        "median, elementwise", None, lambda point: np.median(point, 0), tolerance=0.01, sorts=True
    ),
    Case("covariance", None, covariance),
    Case("pca", None, principal_axes),
    Case("count_per_key", lambda frame: frame.group_by("key").len().sort("key")),
    Case(
        "count_per_key, int32",
        lambda frame: frame.group_by("label").len().sort("label"),
        lambda label: np.bincount(label),
    ),
    Case("mode", word.mode().min().str.len_bytes()),
    *with_variants(Case("vocabulary", lambda frame: ranked(frame, "word")), "word", "link"),
    Case("vocabulary, int64", lambda frame: ranked(frame, "whole")),
    Case("vocabulary, weighted", lambda frame: ranked(frame, "word", weight.sum())),
    Case("vocabulary, labels", mutual_information, tolerance=1e-3),
    Case(
        "approximate_vocabulary",
        lambda frame: frame.group_by("word").len().top_k(10_000, by="len"),
        tolerance=0.05,
        compared=lambda counts: np.sort(counts)[-10:],
    ),
]

"""The peers of width/scalers.cpp."""

from typing import Any

import numpy as np
import polars as pl
from scipy.special import lambertw

from .width_case import Case, Query, with_variants
from .width_statistics import boundaries, principal_axes, tukey

x, y, sparse, precise = pl.col("x"), pl.col("y"), pl.col("sparse"), pl.col("precise")
EDGES = np.array([0.5, 1, 2, 4, 8, 16], np.float32)


def quantile(values: pl.Expr, share: float) -> pl.Expr:
    return values.quantile(share, "linear")


def spread(values: pl.Expr) -> pl.Expr:
    return quantile(values, 0.75) - quantile(values, 0.25)


def z_score(values: pl.Expr) -> pl.Expr:
    return (values - values.mean()) / values.std(0)


def standardized(values: Any, axis: int | None = None) -> Any:
    centred = values - values.mean(axis)
    centred /= np.sqrt(np.square(centred).mean(axis))
    return centred


def z_score_of_lists(frame: pl.LazyFrame) -> pl.LazyFrame:
    items = pl.col("readings").explode()
    return frame.select((pl.col("readings") - items.mean()) / items.std(0))


def to_0_1(x: Any) -> Any:
    scaled = x - (low := x.min())
    scaled /= x.max() - low
    return scaled


def robust(x: Any) -> Any:
    low, middle, high = np.quantile(np.sort(x), [0.25, 0.5, 0.75]).astype(np.float32)
    return (x - middle) / (high - low)


def gaussian(x: Any) -> Any:
    location, scale, (_, h) = tukey(x)
    z = (x - location) / scale
    right = z > 0
    z[right] = np.sqrt(lambertw(h * z[right] ** 2).real / h)
    return z


def bucketize(x: Any) -> Any:
    """A value passes only the first of equal boundaries."""
    edges = boundaries(x, 100)
    is_repeat = np.r_[False, edges[1:] == edges[:-1]]
    return np.searchsorted(np.where(is_repeat, np.nextafter(edges, np.inf), edges), x, "right")


def equal_width(y: Any) -> Any:
    low = y.min()
    return np.minimum(((y - low) * (20 / (y.max() - low))).astype(np.int32), 19)


def density(x: Any) -> Any:
    bins = np.searchsorted(EDGES, x, "right")
    shares = np.bincount(bins, minlength=len(EDGES) + 1)[1:-1] / len(x)
    return np.r_[0, shares / np.diff(EDGES), 0].astype(np.float32)[bins]


def per_key(centre: pl.Expr, scale: pl.Expr) -> Query:
    """A join is faster than `over`."""

    def query(frame: pl.LazyFrame) -> pl.LazyFrame:
        terms = frame.group_by("key").agg(centre=centre, scale=scale)
        joined = frame.join(terms, "key", how="left", maintain_order="left")
        divisor = pl.col("scale").replace(0, 1)
        return joined.select((x - pl.col("centre")) / divisor)

    return query


def folds_of(count: int) -> pl.Series:
    """The folds that sinter deals rows into, so that the results can be compared."""

    def mix(seed: Any, value: Any) -> Any:
        seed = (seed * 0x9E3779B97F4A7C15 + 0xD1B54A32D192ED03) ^ value
        seed = (seed ^ (seed >> 32)) * 0xBF58476D1CE4E5B9
        return seed ^ (seed >> 29)

    rows = np.arange(count, dtype=np.uint64)
    first = mix(mix(np.full_like(rows, 0x666F6C6473), rows // 5), 0) >> 32
    return pl.Series((rows + first) % 5).cast(pl.UInt32)


def target_encode(frame: pl.LazyFrame) -> pl.LazyFrame:
    """Each row from the four other folds. Polars is given the folds before the timing."""
    total, count = pl.col("total"), pl.col("count")
    data = frame.collect()
    rows = data.with_columns(fold=folds_of(len(data))).lazy()
    sums = rows.group_by("key", "fold").agg(total=y.cast(pl.Float64).sum(), count=pl.len())
    prior = (total.sum() - total.sum().over("fold")) / (count.sum() - count.sum().over("fold"))
    mean = (total.sum().over("key") - total + 10 * prior) / (count.sum().over("key") - count + 10)
    means = sums.select("key", "fold", out=mean.cast(pl.Float32))
    return rows.join(means, ["key", "fold"], how="left", maintain_order="left").select("out")


BUCKETIZE = Case("bucketize", None, bucketize, tolerance=0.02, sorts=True)
CASES = [
    Case("scale_to_z_score", z_score(x), lambda x: standardized(x)),
    Case("scale_to_z_score, int64", z_score(pl.col("whole")), lambda whole: standardized(whole)),
    *with_variants(Case("scale_to_z_score, missing", z_score(sparse)), "sparse", "mostly_missing"),
    Case("scale_to_z_score, lists", z_score_of_lists),
    Case("scale_to_z_score, elementwise", None, lambda point: standardized(point, 0), 0.01),
    Case("scale_to_0_1", (x - x.min()) / (x.max() - x.min()), to_0_1),
    Case(
        "scale_by_min_max, double",
        (precise - precise.min()) * (2 / (precise.max() - precise.min())) - 1,
        lambda precise: to_0_1(precise) * 2 - 1,
    ),
    Case("scale_robust", (x - x.median()) / spread(x), robust, tolerance=0.01, sorts=True),
    Case("scale_to_gaussian", None, gaussian, tolerance=0.01, sorts=True),
    Case("project", None, lambda point: point @ principal_axes(point).astype(np.float32)),
    Case("is_missing", sparse.is_nan().fill_null(True)),
    Case("fill_missing", sparse.fill_nan(None).fill_null(strategy="mean")),
    Case("clip", x.clip(1, 5), lambda x: x.clip(1, 5)),
    Case(
        "clip_to_quantiles",
        y.clip(quantile(y, 0.01), quantile(y, 0.99)),
        lambda y: y.clip(*np.quantile(np.sort(y), [0.01, 0.99]).astype(np.float32)),
        tolerance=1e-3,
        sorts=True,
    ),
    Case(
        "apply_buckets",
        pl.sum_horizontal(x >= edge for edge in EDGES),
        lambda x: sum((x >= edge).view(np.int8) for edge in EDGES),
    ),
    *with_variants(BUCKETIZE, "x", "sorted", "constant"),
    Case("bucketize_equal_width", None, equal_width),
    Case(
        "apply_buckets_with_interpolation",
        None,
        lambda x: np.interp(x, EDGES, np.linspace(0, 1, len(EDGES))),
    ),
    Case("estimated_probability_density", None, density),
    Case("scale_to_z_score_per_key", per_key(x.mean(), x.std(0)), tolerance=1e-4),
    Case("scale_to_0_1_per_key", per_key(x.min(), x.max() - x.min())),
    Case("scale_robust_per_key", per_key(x.median(), spread(x)), tolerance=0.01),
    # The ranks of a key with few rows are not spread as its boundaries are.
    Case(
        "bucketize_per_key",
        ((x.rank("ordinal") - 1) * 10 // pl.len()).over("key"),
        tolerance=0.25,
    ),
    Case("target_encode", target_encode),
    Case("broadcast and stack"),
    Case(
        "stack",
        None,
        lambda x, y, label: np.stack([x, y, label], 1, dtype=np.float32, casting="unsafe"),
        settings={"output": "numpy"},
    ),
]

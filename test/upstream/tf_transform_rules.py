"""Where sinter differs from tf.Transform on purpose, and what it must give instead.

Each rule takes a case, tf.Transform's rows and sinter's, and returns the rows that sinter must
give. Where it finds that its reason does not explain tf.Transform's, it returns those unchanged.
"""

import math
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
from tf_transform_inputs import EDGES, EVEN_EDGES, Case

Rows = list[list[Any]]
Rule = Callable[[Case, Rows, Rows], Rows]


def agree(ours: Rows, theirs: Rows, tolerance: float = 1e-4) -> bool:
    """Integers must be equal. tf.Transform computes in float32, which sets the tolerance."""

    def same(mine: Any, other: Any) -> bool:
        if isinstance(other, bytes | int) or isinstance(mine, bytes):
            return bool(mine == other)
        return math.isclose(mine, other, rel_tol=tolerance, abs_tol=tolerance / 10)

    return len(ours) == len(theirs) and all(
        len(mine) == len(other) and all(map(same, mine, other))
        for mine, other in zip(ours, theirs, strict=True)
    )


def within(tolerance: float) -> Rule:
    def amend(case: Case, theirs: Rows, ours: Rows) -> Rows:
        close = np.allclose(ours, theirs, rtol=tolerance, atol=tolerance)
        return ours if close else theirs

    return amend


def histogram(case: Case, theirs: Rows, ours: Rows) -> Rows:
    x = np.array([row.x for row in case.train])
    counts = list(theirs[0])
    counts[0] -= int(np.sum(x < EDGES[0]))
    counts[-1] -= int(np.sum(x > EDGES[-1]))
    return [counts]


def density(case: Case, theirs: Rows, ours: Rows) -> Rows:
    def densities(prepare: Callable[[Any], Any]) -> Rows:
        counts, edges = np.histogram(prepare([row.x for row in case.train]), EVEN_EDGES)
        shares = counts / len(case.train) / np.diff(edges)
        tests = prepare([row.x for row in case.test])
        return [[float(np.histogram([x], edges)[0] @ shares)] for x in tests]

    clipped = densities(lambda x: np.clip(x, EVEN_EDGES[0], EVEN_EDGES[-1]))
    return densities(np.array) if agree(clipped, theirs) else theirs


def pca(case: Case, theirs: Rows, ours: Rows) -> Rows:
    axes = np.reshape(theirs[0], (3, 2))
    largest = axes[np.argmax(np.abs(axes), axis=0), [0, 1]]
    return [(axes * np.sign(largest)).ravel().tolist()]


def per_key(
    value_of: Callable[[float, Any, Any], Any], excused: Callable[[float, Any, float], bool]
) -> Rule:
    """`value_of(x, values, everything)` is the result for a key with those sorted values.
    tf.Transform may differ from it for an unseen key, and where `excused(x, values, its result)`.
    """

    def amend(case: Case, theirs: Rows, ours: Rows) -> Rows:
        everything = np.sort([row.x for row in case.train])
        keys = {row.key for row in case.train}
        seen = {key: np.sort([row.x for row in case.train if row.key == key]) for key in keys}
        return [
            [value_of(row.x, seen.get(row.key, everything), everything)]
            if row.key not in seen or excused(row.x, seen[row.key], other[0])
            else other
            for row, other in zip(case.test, theirs, strict=True)
        ]

    return amend


def is_constant(values: Any) -> bool:
    return bool(values[0] == values[-1])


def z_score(x: float, values: Any, everything: Any) -> float:
    return float((x - values.mean()) / (everything if is_constant(values) else values).std())


def is_near_z_score(x: float, values: Any, other: float) -> bool:
    return is_constant(values) or math.isclose(
        z_score(x, values, values), other, rel_tol=2e-3, abs_tol=1e-4
    )


def min_max(low: float, high: float) -> Rule:
    def scaled(x: float, values: Any, everything: Any) -> float:
        span = np.ptp(everything if is_constant(values) else values)
        return float(low + (x - values[0]) * (high - low) / span)

    return per_key(scaled, lambda x, values, other: is_constant(values))


def quartiles(values: Any) -> Any:
    return values[np.arange(1, 4) * len(values) // 4]


def passed(x: float, boundaries: Any) -> int:
    return int(np.sum(boundaries < x) + np.any(boundaries == x))


def bucket(x: float, values: Any, everything: Any) -> int:
    own, of_all = quartiles(values), quartiles(everything)
    if is_constant(own) and x > own[0]:
        return 2 + int(x >= own[0] + of_all[2] - of_all[1])
    return passed(x, own)


def is_on_boundary(x: float, values: Any, other: float) -> bool:
    own = quartiles(values)
    return is_constant(own) or bool(np.any(np.isclose(own, x, rtol=1e-5)))


def ties(buckets: int, columns: list[str], is_weighted: bool = False) -> Rule:
    """tf.Transform must have passed every boundary that a value equals."""

    def amend(case: Case, theirs: Rows, ours: Rows) -> Rows:
        amended = [list(row) for row in theirs]
        weights = np.array([row.weight if is_weighted else 1 for row in case.train])
        for place, column in enumerate(columns):
            values = np.array([getattr(row, column) for row in case.train])
            order = np.argsort(values)
            ranks = np.cumsum(weights[order])
            shares = np.arange(1, buckets) * ranks[-1] / buckets
            boundaries = values[order][np.searchsorted(ranks, shares, "right")]
            for row, result in zip(case.test, amended, strict=True):
                x = getattr(row, column)
                if result[place] == np.sum(boundaries <= x):
                    result[place] = passed(x, boundaries)
        return amended

    return amend


def integer_ties(case: Case, theirs: Rows, ours: Rows) -> Rows:
    return sorted(theirs, key=lambda row: (row[1], int(row[0])), reverse=True)


def rounded_information(case: Case, theirs: Rows, ours: Rows, tolerance: float = 1e-3) -> Rows:
    """The same tokens with nearly the same scores, in the order of sinter's own."""
    in_order = sorted(ours, key=lambda row: (row[1], row[0]), reverse=True)
    return in_order if agree(sorted(ours), sorted(theirs), tolerance) else theirs


def weighted_information(case: Case, theirs: Rows, ours: Rows) -> Rows:
    """Sums of weights lose more in float32, so the scores are also worked out here in doubles."""
    tokens: Counter[Any] = Counter()
    labels: Counter[Any] = Counter()
    pairs: Counter[Any] = Counter()
    scale = max(1, 1 / np.mean([row.weight for row in case.train]))
    for row in case.train:
        token = row.token.encode()
        for sums, key in ((tokens, token), (labels, row.label), (pairs, (token, row.label))):
            sums[key] += row.weight * scale  # type: ignore[assignment]
    total = labels.total()
    least_difference = int(np.interp(total, [1e4, 1e6], [2, 25]))

    def term(token: bytes, label: int) -> float:
        joint = min(max(pairs[token, label] / tokens[token], 1e-6), 1 - 1e-6) * tokens[token]
        expected = tokens[token] * labels[label] / total
        return joint * math.log2(joint / expected) * (abs(joint - expected) >= least_difference)

    # Scaled weights leave nothing to compare with, so then only the formula checks the scores.
    ranked = ours if scale > 1 else rounded_information(case, theirs, ours, 1e-2)
    return [[token, sum(term(token, label) for label in labels)] for token, _ in ranked]


UNSEEN = "an unseen key gets the statistics of all rows"
CONSTANT = f"{UNSEEN}, and a constant one their spread"
TIES = "a value passes only the first of equal quantiles"
OUTSIDE = "values outside the edges are in no bin"
TUKEY = "tf.Transform stops solving for h sooner"
FLOAT32 = "tf.Transform sums in float32"

DIFFERENCES: dict[str, tuple[str, Rule]] = {
    "histogram": (OUTSIDE, histogram),
    "estimated_probability_density": (OUTSIDE, density),
    "pca": ("the largest entry of each axis is positive", pca),
    "tukey_location": (TUKEY, within(1e-3)),
    "tukey_scale": (TUKEY, within(1e-3)),
    "tukey_h_params": (TUKEY, within(1e-3)),
    "scale_to_gaussian": (TUKEY, within(1e-3)),
    "scale_to_z_score_per_key": (
        f"{CONSTANT}, and {FLOAT32}",
        per_key(z_score, is_near_z_score),
    ),
    "scale_by_min_max_per_key": (CONSTANT, min_max(-1, 3)),
    "scale_to_0_1_per_key": (CONSTANT, min_max(0, 1)),
    "bucketize": (TIES, ties(10, ["x"])),
    "bucketize/weights": (TIES, ties(10, ["x"], is_weighted=True)),
    "bucketize/elementwise": (TIES, ties(4, ["x", "y", "weight"])),
    "bucketize_per_key": (
        f"{CONSTANT}, and a value on a boundary is not rounded below it",
        per_key(bucket, is_on_boundary),
    ),
    "vocabulary/integers": ("integers tie by value", integer_ties),
    "vocabulary/labels": (FLOAT32, rounded_information),
    "vocabulary/labels_adjusted": (FLOAT32, rounded_information),
    "vocabulary/labels_weights": (f"{FLOAT32}, and does not scale weights", weighted_information),
}

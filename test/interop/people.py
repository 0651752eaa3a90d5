"""Made-up census rows, and what the example's pipelines must give for them, in plain pandas."""

from __future__ import annotations

import runpy
from pathlib import Path

import numpy as np
import pandas as pd

NUMBERS = ["age", "education-num", "capital-gain", "capital-loss", "hours-per-week"]
CATEGORIES = [
    *["workclass", "education", "marital-status", "occupation", "relationship", "race", "sex"],
    "native-country",
]


def people(rows: int, seed: int = 0) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({name: random.integers(1, 90, rows) for name in NUMBERS})
    for name in CATEGORIES:
        frame[name] = [f"{name}-{rank}" for rank in random.geometric(0.3, rows)]
    frame["rich"] = (frame["hours-per-week"] + random.normal(0, 10, rows) > 50).astype(int)
    return frame


def with_gaps(frame: pd.DataFrame) -> pd.DataFrame:
    position = np.arange(len(frame))
    gaps = {
        "capital-gain": frame["capital-gain"].where(position % 7 != 0),
        "occupation": frame["occupation"].where(position % 11 != 0),
    }
    return frame.assign(**gaps)


def ids(train: pd.Series, rows: pd.Series) -> pd.Series:
    """Commonest first, and of equally common tokens the greater first."""
    ranked = sorted(((n, token) for token, n in train.value_counts().items()), reverse=True)
    known = {token: position for position, (_, token) in enumerate(ranked)}
    return rows.map(lambda token: known.get(token, -1), na_action="ignore")


def z_score(train: pd.Series, rows: pd.Series) -> pd.Series:
    return (rows - train.mean()) / train.std(ddof=0)


def expected_census(train: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {name: z_score(train[name], rows[name]) for name in NUMBERS}
        | {name: ids(train[name], rows[name]) for name in CATEGORIES}
    )


def target_means(train: pd.DataFrame, rows: pd.DataFrame) -> pd.Series:
    prior = train["rich"].mean()
    groups = train.groupby("native-country")["rich"]
    means = (groups.sum() + 10 * prior) / (groups.count() + 10)
    return rows["native-country"].map(means).fillna(prior)


def expected_income(train: pd.DataFrame, rows: pd.DataFrame, full_time: float) -> pd.DataFrame:
    mean = train["capital-gain"].mean()
    seen = (train["hours-per-week"] - full_time).abs()
    distance = (rows["hours-per-week"] - full_time).abs()
    return pd.DataFrame(
        {
            "gain": z_score(train["capital-gain"].fillna(mean), rows["capital-gain"].fillna(mean)),
            "unusual": (distance - seen.min()) / (seen.max() - seen.min()),
            "job": ids(train["occupation"], rows["occupation"]),
            "country": target_means(train, rows),
        }
    )


def assert_close(actual: pd.DataFrame, expected: pd.DataFrame) -> None:
    assert list(actual.columns) == list(expected.columns)
    np.testing.assert_allclose(actual.to_numpy(float), expected.to_numpy(float), atol=1e-5)


def run_example(name: str) -> dict:
    """Runs a script of the manual in the current folder, and returns its variables."""
    return runpy.run_path(str(Path(__file__).parents[2] / "docs/examples/python" / name))

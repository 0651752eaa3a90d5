"""The peers of width/row_work.cpp."""

from typing import Any

import numpy as np
import polars as pl

from .width_case import Case

x, y, whole, label = pl.col("x"), pl.col("y"), pl.col("whole"), pl.col("label")
moment = pl.col("moment").dt


def checked_product(x: Any, y: Any) -> Any:
    if x.min() <= 0:
        raise ValueError("x must be positive")
    return x * y


# Neither peer looks for integer overflow, as sinter does.
CASES = [
    Case("arithmetic", (x + y) * -x / y - x, lambda x, y: (x + y) * -x / y - x),
    Case("add", x + y, lambda x, y: x + y),
    Case("add, missing", pl.col("sparse") + y),
    Case("add, int64", whole + label, lambda whole, label: whole + label),
    Case("multiply, int64", whole * label, lambda whole, label: whole * label),
    Case("remainder", whole % 7, lambda whole: whole % 7),
    Case("abs, int64", whole.abs(), lambda whole: np.abs(whole)),
    Case("cast to float", whole.cast(pl.Float32), lambda whole: whole.astype(np.float32)),
    Case("cast to int32", x.cast(pl.Int32), lambda x: x.astype(np.int32)),
    Case("compare", (x > y) & (y < 3) | ~(x >= 1), lambda x, y: (x > y) & (y < 3) | ~(x >= 1)),
    Case("compare, strings", pl.col("word") < pl.col("key")),
    Case("where", pl.when(x > 2).then(y).otherwise(x), lambda x, y: np.where(x > 2, y, x)),
    Case("minimum", pl.min_horizontal(x, y), lambda x, y: np.minimum(x, y)),
    Case("maximum", pl.max_horizontal(x, y), lambda x, y: np.maximum(x, y)),
    Case("apply", x * x, lambda x: x * x),
    Case("check", None, checked_product),
    Case("abs", x.abs(), lambda x: np.abs(x)),
    Case("sqrt", x.sqrt(), lambda x: np.sqrt(x)),
    Case("floor", x.floor(), lambda x: np.floor(x)),
    Case("ceil", x.ceil(), lambda x: np.ceil(x)),
    Case("round", x.round(), lambda x: np.rint(x)),
    Case("exp", y.exp(), lambda y: np.exp(y)),
    Case("expm1", None, lambda y: np.expm1(y)),
    Case("log", x.log(), lambda x: np.log(x)),
    Case("log, double", pl.col("precise").log(), lambda precise: np.log(precise)),
    Case("log1p", x.log1p(), lambda x: np.log1p(x)),
    Case("log2", x.log(2), lambda x: np.log2(x)),
    Case("log10", x.log10(), lambda x: np.log10(x)),
    Case("tanh", y.tanh(), lambda y: np.tanh(y)),
    Case("sin", y.sin(), lambda y: np.sin(y)),
    Case("sin, double", pl.col("precise").sin(), lambda precise: np.sin(precise)),
    Case("cos", y.cos(), lambda y: np.cos(y)),
    Case("tan", y.tan(), lambda y: np.tan(y)),
    Case("pow", x.pow(y), lambda x, y: x**y),
    Case("year", moment.year()),
    Case("month", moment.month()),
    Case("day", moment.day()),
    Case("day_of_year", moment.ordinal_day()),
    Case("weekday", moment.weekday()),
    Case("hour", moment.hour()),
    Case("minute", moment.minute()),
    Case("second", moment.second()),
    Case("epoch_seconds", moment.epoch("s"), lambda moment: moment.view(np.int64) // 1000),
    Case("from_epoch_seconds", pl.from_epoch(whole), lambda whole: whole.astype("datetime64[s]")),
]

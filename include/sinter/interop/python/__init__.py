R"""(The class that a pipeline becomes in Python.

Each Python file here is also one C++ raw string, from its first line to its last, which runtime.hpp
includes. So a module is a single shared object, and its two halves cannot be of different versions.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from types import ModuleType, SimpleNamespace
from typing import Any, ClassVar, TypeVar

from . import notebook, tables
from . import spark as cluster

Self = TypeVar("Self", bound="Estimator")

OPTIONS = {
    "output": "arrow",
    "dtype": "float32",
    "threads": 0,
    "drop_null_items": False,
    "witnesses": True,
}
OUTPUTS = ("numpy", *tables.CONVERTERS)
UNKNOWN_FOLDS = (
    "target_encode knows the rows that it was fitted on by their order, and Spark's have none; so "
    "that no label leaks, fit on some rows, and transform others with new_rows=True"
)


class Error(ValueError):
    """Bad data, a bad file, or a statistic that the data leaves undefined."""


class NotFittedError(Error, AttributeError):
    """The pipeline has been neither fitted nor loaded."""


class Estimator:
    """A sinter pipeline, with the interface of a scikit-learn transformer.

    Keyword arguments:
        output: what `transform` returns: "arrow" (a pyarrow.Table), "numpy", "pandas" or "polars".
        dtype: the type of a NumPy matrix: "float32" or "float64".
        threads: the most threads to use; 0 means one for each core.
        drop_null_items: leaves null items out of lists; otherwise one is an error.
        witnesses: keeps a few inputs and results of your own functions, to notice an edit.
        Any other names a param of the pipeline.
    """

    _native: ClassVar[Any]
    _facts: ClassVar[SimpleNamespace]

    def __init__(self, **settings: Any) -> None:
        self._settings: dict[str, Any] = {**OPTIONS, **dict.fromkeys(self._facts.params)}
        self._fitted: Any = None
        self._widths: list[int] | None = None
        self.set_params(**settings)

    def fit(
        self: Self, X: Any, y: Any = None, *, cache: tables.Path | None = None, spark: Any = None
    ) -> Self:
        """Computes the statistics of a table, of files or of a Spark DataFrame.

        `y` stands for the one column that only fitting reads, if there is one and `X` lacks it.
        With `cache`, a folder, only the files and columns that it does not hold yet are read, and
        `cache_report_` tells which. With `spark`, a session, each file is read by its own task.
        """
        self._widths = None
        if cache is not None and spark is not None:
            raise TypeError("the cache is for one machine; give either cache or spark")
        if cache is not None:
            self._fit_cached(X, os.fsencode(cache))
        elif cluster.is_frame(X):
            self._fitted = cluster.fit_frame(self._job(), X, self._params(), self._threads())
        elif spark is not None:
            self._fitted = cluster.fit_files(self._job(), spark, X, self._params(), self._threads())
        else:
            # Witnesses and the stamp of the fitted rows need the columns of the outputs too.
            further = (
                self._facts.inputs if self._facts.has_folds or self._facts.has_users_code else ()
            )
            with self._rows(X, y, self._facts.fit_inputs, further) as rows:
                self._fitted = self._job().native.fit(rows, self._params(), self._threads())
        return self

    def transform(self, X: Any, *, keep: Sequence[str] = (), new_rows: bool = False) -> Any:
        """The outputs for a table, or lazily for a Spark DataFrame.

        Spark's rows have no order, so `keep` names columns to carry along, such as a key or label.
        `target_encode` encodes the very rows that were fitted out-of-fold, unless `new_rows`.
        """
        fitted = self._require_fitted()
        if cluster.is_frame(X):
            if self._facts.has_folds and not new_rows:
                raise Error(UNKNOWN_FOLDS)
            return cluster.transform(self._job(), fitted.to_bytes(), X, keep)
        self._check_request(keep)
        labels = self._facts.labels if self._facts.has_folds and not new_rows else ()
        with self._rows(X, None, self._facts.inputs, labels) as rows:
            outputs = fitted.transform(rows, self._threads(), bool(new_rows))
        return self._result(outputs, X)

    def fit_transform(self, X: Any, y: Any = None, *, keep: Sequence[str] = ()) -> Any:
        """`fit`, then `transform`."""
        if cluster.is_frame(X):
            if self._facts.has_folds:
                raise Error(UNKNOWN_FOLDS)
            return self.fit(X).transform(X, keep=keep)
        self._check_request(keep)
        with self._rows(X, y, self._facts.all_inputs) as rows:
            self._fitted, outputs = self._job().native.fit_transform(
                rows, self._params(), self._threads(), self._fitted
            )
        return self._result(outputs, X)

    def save(self, path: tables.Path) -> None:
        """Writes the file that `load` and C++'s `sinter::load` read."""
        self._require_fitted().save(os.fsencode(path))

    @classmethod
    def load(cls: type[Self], path: tables.Path, **options: Any) -> Self:
        """A fitted pipeline from a file, with the params that it was fitted with."""
        fitted = cls._native.load(os.fsencode(path))
        loaded = cls(**options, **fitted.params())
        loaded._fitted = fitted
        return loaded

    def summary(self, *, top: int = 5) -> str:
        """Every statistic as a readable table, with the first `top` tokens or values of each."""
        return str(self._require_fitted().summary(top, False))

    def summary_json(self, *, top: int = 5) -> str:
        return str(self._require_fitted().summary(top, True))

    def digest(self) -> str:
        """Identifies the fitted pipeline, as `digest()` does in C++."""
        return str(self._require_fitted().digest())

    @classmethod
    def to_dot(cls) -> str:
        """The plan in Graphviz's DOT language."""
        return str(cls._native.to_dot())

    # What scikit-learn asks of a transformer. It is not imported until it asks.

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return dict(self._settings)

    def set_params(self: Self, **settings: Any) -> Self:
        for name in settings.keys() - self._settings.keys():
            known = ", ".join(self._settings)
            raise TypeError(f"{type(self).__name__} has no setting {name!r}; it has {known}")
        self._settings.update(settings)
        return self

    def set_output(self: Self, *, transform: str | None = None) -> Self:
        if transform not in (None, "default"):
            return self.set_params(output=transform)
        if transform == "default" and self._settings["output"] in ("pandas", "polars"):
            return self.set_params(output=OPTIONS["output"])
        return self

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """The names of the result's columns. In a matrix, a vec `v` is `v_0`, `v_1` and so on."""
        import numpy as np

        names, vecs = self._facts.outputs, self._facts.vec_outputs
        if self._settings["output"] == "numpy" and vecs:
            if self._widths is None:
                raise NotFittedError(f"the width of {vecs[0]!r} is not known before a transform")
            names = [
                f"{name}_{index}" if name in vecs else name
                for name, width in zip(names, self._widths, strict=True)
                for index in range(width)
            ]
        return np.asarray(names, dtype=object)

    def __sklearn_is_fitted__(self) -> bool:
        return self._fitted is not None

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        return Tags(
            estimator_type=None,
            target_tags=TargetTags(required=False),
            transformer_tags=TransformerTags(preserves_dtype=[]),
            input_tags=InputTags(allow_nan=True, categorical=True, string=True),
        )

    def __getstate__(self) -> dict[str, Any]:
        state = dict(vars(self))
        if self._fitted is not None:
            state.update(_fitted=self._fitted.to_bytes(), fitted_inputs=self._fitted.fitted_inputs)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _settings={**OPTIONS, **state["_settings"]})
        if self._fitted is not None:
            self._fitted = self._native.from_bytes(self._fitted)
            self._fitted.fitted_inputs = vars(self).pop("fitted_inputs", None)

    def __repr__(self) -> str:
        shown = {name: repr(value) for name, value in self._settings.items()}
        changed = (f"{k}={v}" for k, v in shown.items() if v != repr(OPTIONS.get(k)))
        return f"{type(self).__name__}({', '.join(changed)})"

    def _repr_html_(self) -> str:
        summary = None if self._fitted is None else self.summary()
        return notebook.page(repr(self), self._native.steps(), summary)

    def _fit_cached(self, X: Any, folder: bytes) -> None:
        if not isinstance(X, tables.csv):
            raise TypeError("the cache cannot tell when a table changes; pass csv(paths)")
        found = self._native.list_files(X)
        self._fitted, hits, misses, damaged, read = self._job().native.fit_cached(
            tables.with_files(X, found), folder, self._params(), self._threads()
        )
        files = [os.fsdecode(found[position][0]) for position in read]
        self.cache_report_ = SimpleNamespace(
            hits=hits, misses=misses, damaged=damaged, files_read=files
        )

    def _require_fitted(self) -> Any:
        if self._fitted is None:
            raise NotFittedError(f"{type(self).__name__} is not fitted; call fit or load first")
        return self._fitted

    def _params(self) -> dict[str, Any]:
        given = {}
        for name in self._facts.params:
            if self._settings[name] is None:
                raise Error(f"param {name!r} has no value; write {type(self).__name__}({name}=...)")
            given[name] = self._settings[name]
        return given

    def _threads(self) -> int:
        threads = self._settings["threads"]
        if not hasattr(threads, "__index__") or threads < 0:
            raise Error(f"threads is {threads!r}; give a count, or 0 for one on each core")
        return int(threads)

    def _check_request(self, keep: Sequence[str]) -> None:
        """Before the work, which may be long."""
        if keep:
            raise TypeError("keep is for Spark; other tables come back in the order of their rows")
        output, dtype = self._settings["output"], self._settings["dtype"]
        if output not in OUTPUTS:
            raise Error(f"output is {output!r}; it must be 'arrow', 'numpy', 'pandas' or 'polars'")
        if output == "numpy" and not tables.is_float(dtype):
            raise Error(f"dtype is {dtype!r}; it must be 'float32' or 'float64'")

    def _result(self, outputs: Any, given: Any) -> Any:
        if self._settings["output"] != "numpy":
            convert = tables.CONVERTERS[self._settings["output"]]
            return self._native.before_exit(convert, outputs, given)
        if outputs.rows():
            self._widths = outputs.widths()
        return tables.to_numpy(outputs, self._settings["dtype"], self._threads())

    def _job(self) -> cluster.Job:
        settings = self._settings
        return cluster.Job(
            type(self), bool(settings["drop_null_items"]), bool(settings["witnesses"])
        )

    @contextmanager
    def _rows(
        self, X: Any, y: Any, needed: Sequence[str], further: Sequence[str] = ()
    ) -> Iterator[Any]:
        """The rows as the native half takes them. `further` columns may be absent or unreadable."""
        if tables.is_reader(X):
            with tables.interruptible(X) as reader:
                yield self._source(reader, y, needed)
        else:
            yield self._native.before_exit(self._widest_source, X, y, needed, further)

    def _widest_source(self, X: Any, y: Any, needed: Sequence[str], further: Sequence[str]) -> Any:
        if present := tables.available(X, further):
            with suppress(Exception):
                return self._source(X, y, [*needed, *present])
        return self._source(X, y, needed)

    def _source(self, X: Any, y: Any, needed: Sequence[str]) -> Any:
        labels = self._facts.labels
        if y is not None and len(labels) == 1 and hasattr(X, "__arrow_c_stream__"):
            X = tables.with_label(X, needed, labels[0], y)
        return tables.source_of(X, needed, bool(self._settings["drop_null_items"]))


def define(module: ModuleType, name: str, native: Any) -> None:
    """Adds the class of a pipeline to its module, with `csv`, `bad_rows` and the exceptions."""
    facts = SimpleNamespace(**native.facts())
    facts.labels = [column for column in facts.fit_inputs if column not in facts.inputs]
    facts.all_inputs = [*facts.fit_inputs, *facts.inputs]
    for param in OPTIONS.keys() & set(facts.params):
        raise ImportError(f"{name}: the param {param!r} has the name of an option; rename it")
    about = {"__module__": module.__name__, "__doc__": Estimator.__doc__}
    setattr(module, name, type(name, (Estimator,), {"_native": native, "_facts": facts, **about}))
    for shared in (Error, NotFittedError, tables.csv, tables.bad_rows):
        shared.__module__ = module.__name__
        setattr(module, shared.__name__, shared)


# )"""

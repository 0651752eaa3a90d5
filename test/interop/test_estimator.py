"""The module of docs/examples/python, used as people use it."""

import copy
import gc
import io
import itertools
import json
import os
import pickle
import signal
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset as datasets
import pytest
from census_features import Census, Error, Income, NotFittedError, Trips, csv
from people import (
    CATEGORIES,
    NUMBERS,
    assert_close,
    expected_census,
    expected_income,
    people,
    run_example,
    target_means,
    with_gaps,
)
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

TRAIN = people(40_000)
TEST = people(300, seed=1).replace("race-2", "unseen")
TRIPS = pa.table(
    {
        "note": ["To the  Airport", "home"],
        "start": pa.array([0, 90_000], pa.timestamp("s")),
        "stops": pa.array([[1.0, 3.0], [3.0, 3.0]], pa.list_(pa.float32(), 2)),
    }
)


def in_batches(frame):
    return pa.Table.from_pandas(frame).to_reader(max_chunksize=999)


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame,
        lambda frame: frame.astype(dict.fromkeys(CATEGORIES, "category")),
        lambda frame: frame.astype(dict.fromkeys(NUMBERS, float) | dict.fromkeys(CATEGORIES, "O")),
        lambda frame: frame.assign(unused=object()).set_index(frame.index[::-1]),
        pl.from_pandas,
        pa.Table.from_pandas,
        pa.RecordBatch.from_pandas,
        in_batches,
        lambda frame: datasets.dataset(pa.Table.from_pandas(frame)),
    ],
)
def test_every_kind_of_table_gives_the_same(convert):
    fitted = Census().fit(convert(TRAIN))
    assert fitted.digest() == Census(threads=1).fit(TRAIN).digest()
    table = fitted.transform(convert(TEST))
    assert table.schema.types == [pa.float32()] * 5 + [pa.int32()] * 8
    assert_close(table.to_pandas(), expected_census(TRAIN, TEST))
    assert Census().fit_transform(convert(TRAIN)).equals(fitted.transform(TRAIN))


def test_each_kind_of_output():
    rows = with_gaps(TEST).set_index(TEST.index + 1000)
    fitted = Income(full_time=40).fit(in_batches(with_gaps(TRAIN)))
    expected = expected_income(with_gaps(TRAIN), rows, 40)

    assert fitted.transform(rows)["job"].null_count == rows["occupation"].isna().sum() > 0
    frame = fitted.set_params(output="pandas").transform(rows)
    assert frame.index.equals(rows.index)
    assert_close(frame, expected)
    assert_close(fitted.set_params(output="polars").transform(rows).to_pandas(), expected)
    for dtype in ("float32", np.float64):
        matrix = fitted.set_params(output="numpy", dtype=dtype).transform(rows)
        assert matrix.dtype == dtype and matrix.flags.c_contiguous
        np.testing.assert_allclose(matrix, expected.to_numpy(float), atol=1e-5)
    assert fitted.transform(rows.head(0)).shape == (0, 4)


def test_a_large_matrix_equals_the_table():
    rows = pa.concat_tables([pa.Table.from_pandas(TRAIN)] * 8)
    matrix = Census(output="numpy").fit_transform(rows)
    np.testing.assert_array_equal(matrix, np.column_stack(Census().fit_transform(rows).columns))


def test_text_lists_and_vecs():
    table = Trips().fit_transform(TRIPS)
    assert table.to_pydict() == {
        "words": [["to", "the", "airport"], ["home"]],
        "hour": [0, 1],
        "stops": [[0.0, 1.0], [1.0, 1.0]],
    }
    with pytest.raises(Error, match="output 'words' is list<string>, which a matrix"):
        Trips(output="numpy").fit_transform(TRIPS)


def test_results_outlive_their_input_and_their_pipeline():
    table = Trips().fit_transform(pickle.loads(pickle.dumps(TRIPS)))
    gc.collect()
    Trips().fit_transform(TRIPS.slice(1))
    assert table["words"].to_pylist() == [["to", "the", "airport"], ["home"]]


def test_only_a_result_that_is_gone_gives_its_memory_to_the_next():
    def address(table):
        return table.column(0).chunk(0).buffers()[1].address

    census = Census().fit(TRAIN)
    first = census.transform(TRAIN)
    expected, freed = first.to_pydict(), address(first)
    piece = first.column(0)
    del first
    second = census.transform(TRAIN[::-1])
    assert address(second) != freed
    assert piece.to_pylist() == next(iter(expected.values()))

    del piece
    third = census.transform(TRAIN[:30_000])
    assert address(third) == freed
    assert third.to_pydict() == {name: values[:30_000] for name, values in expected.items()}


def test_csv_files_with_options(tmp_path):
    rows = with_gaps(TEST)
    text = rows.to_csv(sep="|", header=False, index=False, na_rep="-")
    (tmp_path / "rows.csv").write_text("an export\n" + text)
    for missing in ("-", {"capital-gain": "-", "occupation": ["-", "none"]}):
        files = csv(tmp_path / "rows.csv", names=rows.columns, skip=1, missing=missing)
        fitted = Income(full_time=40).fit(files)
        result = fitted.transform(pickle.loads(pickle.dumps(files)), new_rows=True)
        assert fitted.transform(files).equals(Income(full_time=40).fit_transform(files))
        assert_close(result.to_pandas(), expected_income(rows, rows, 40))
    with pytest.raises(Error, match="rows.csv, line 2, column 'capital-gain'"):
        Census().fit(csv(tmp_path / "rows.csv", names=rows.columns, skip=1, separator="|"))


def test_a_new_day_reads_one_file(tmp_path):
    days = [str(tmp_path / f"{day}.csv") for day in range(3)]
    for day, path in enumerate(days):
        TEST[day * 100 : day * 100 + 100].to_csv(path, index=False)
    Census().fit(csv(days[:2]), cache=tmp_path / "cache")
    fitted = Census().fit(csv(days), cache=tmp_path / "cache")
    report = {"hits": 26, "misses": 13, "damaged": 0, "files_read": days[2:]}
    assert vars(fitted.cache_report_) == report
    assert_close(fitted.transform(TEST).to_pandas(), expected_census(TEST, TEST))


def test_a_folder_is_one_source_with_partition_columns(tmp_path):
    rows = TEST.sort_values("sex", kind="stable", ignore_index=True)
    for sex, part in rows.groupby("sex"):
        (tmp_path / f"all/sex={sex}").mkdir(parents=True)
        part.drop(columns="sex").to_csv(tmp_path / f"all/sex={sex}/part.csv", index=False)
    (tmp_path / "all/_SUCCESS").touch()
    fitted = Census().fit(csv(tmp_path / "all"), cache=tmp_path / "cache")
    assert fitted.cache_report_.files_read == sorted(map(str, tmp_path.glob("all/*/*")))
    outputs = fitted.transform(csv(tmp_path / "all/*/*.csv"))
    assert_close(pa.table(outputs).to_pandas(), expected_census(rows, rows))


def test_fit_transform_keeps_a_label_from_its_own_row():
    rows = TRAIN.head(500)
    features = Income(full_time=40, output="pandas")
    encoded = features.fit_transform(rows.drop(columns="rich"), rows["rich"])["country"]
    for row in range(20):
        flipped = rows["rich"].where(rows.index != row, 1 - rows["rich"])
        other = clone(features).fit_transform(rows.assign(rich=flipped))["country"]
        # The rows that do not notice the change are those of its fold.
        inside = other == encoded
        assert inside[row] and inside.sum() == 100
        np.testing.assert_allclose(encoded[inside], target_means(rows[~inside], rows[inside]), 1e-6)


@pytest.mark.parametrize(
    "convert", [pd.DataFrame.copy, pl.from_pandas, pa.Table.from_pandas, in_batches]
)
def test_the_fitted_rows_are_known_again_with_or_without_their_labels(convert, tmp_path):
    rows = with_gaps(TRAIN)
    unlabelled = rows.drop(columns="rich")
    expected = Income(full_time=40).fit_transform(rows)

    def is_new(features, given, **options):
        encoded = features.transform(convert(given), **options)["country"]
        return np.allclose(encoded, target_means(rows, given), rtol=1e-6, atol=0)

    apart = Income(full_time=40).fit(convert(unlabelled), rows["rich"])
    for features in apart, pickle.loads(pickle.dumps(apart)), clone(apart).fit(convert(rows)):
        for given in rows, unlabelled:
            assert features.transform(convert(given)).equals(expected)
            assert not is_new(features, given) and is_new(features, given, new_rows=True)
        later = unlabelled.assign(
            **{"hours-per-week": rows["hours-per-week"] + (rows.index == 30_000)}
        )
        for other in TEST, unlabelled[:-1], unlabelled[::-1], later, rows.assign(rich=0):
            assert is_new(features, other)

    apart.save(tmp_path / "income.sinter")
    assert Income.load(tmp_path / "income.sinter").transform(convert(rows)).equals(expected)


def test_a_label_that_cannot_be_read_does_not_stop_a_transform():
    fitted = Income(full_time=40).fit(TRAIN)
    for junk in object(), "unknown", None:
        assert fitted.transform(TEST.assign(rich=junk)).equals(fitted.transform(TEST))


def test_nan_is_missing_in_any_library():
    rows = with_gaps(TEST)
    kept = pl.from_pandas(rows).with_columns(pl.col("capital-gain").fill_null(np.nan))
    assert Income(full_time=40).fit_transform(kept).equals(Income(full_time=40).fit_transform(rows))


def test_save_load_pickle_and_copy(tmp_path):
    fitted = Income(full_time=37.5, threads=1).fit(TRAIN)
    fitted.save(tmp_path / "é.sinter")
    loaded = Income.load(tmp_path / "é.sinter", threads=1)
    for other in (loaded, pickle.loads(pickle.dumps(fitted)), copy.deepcopy(fitted)):
        assert type(other) is Income and other.get_params() == fitted.get_params()
        assert other.transform(TEST).equals(fitted.transform(TEST))
    assert repr(pickle.loads(pickle.dumps(Income(full_time=3)))) == "Income(full_time=3)"

    reader = "import pickle, sys; print(pickle.load(sys.stdin.buffer).digest())"
    printed = subprocess.check_output([sys.executable, "-c", reader], input=pickle.dumps(fitted))
    assert printed.decode().strip() == fitted.digest()


def test_a_file_fitted_in_python_serves_in_cpp_with_the_same_values(tmp_path):
    fitted = Income(full_time=40).fit(with_gaps(TRAIN))
    fitted.save(tmp_path / "income.sinter")
    rows = with_gaps(TEST).replace("native-country-3", "unseen")
    inputs = rows[["capital-gain", "hours-per-week", "occupation", "native-country"]]
    lines = subprocess.check_output(
        [os.environ["SINTER_SERVER"], tmp_path / "income.sinter"],
        input=inputs.to_csv(sep=" ", na_rep="-", header=False, index=False),
        text=True,
    ).splitlines()

    assert lines[0] == fitted.digest()
    served = [
        [float.fromhex(gain), float.fromhex(unusual), int(job), float.fromhex(country)]
        for gain, unusual, job, country in map(str.split, lines[1:])
    ]
    expected = fitted.transform(rows).to_pandas().fillna({"job": -2}).to_numpy(float)
    np.testing.assert_array_equal(served, expected)


def test_inside_a_scikit_learn_pipeline():
    rows, labels = TRAIN.head(2000).drop(columns="rich"), TRAIN["rich"].head(2000)
    model = Pipeline([("features", Income(full_time=45)), ("model", LogisticRegression())])
    # Labels rise with the hours, so the distance from 0 tells them and that from 45 hardly does.
    search = GridSearchCV(model, {"features__full_time": [45, 0]}, cv=2, error_score="raise")
    search.fit(rows, labels)
    assert search.best_params_ == {"features__full_time": 0}
    assert search.best_score_ > 0.85

    best = search.best_estimator_
    check_is_fitted(best["features"])
    assert list(best[:-1].get_feature_names_out()) == ["gain", "unusual", "job", "country"]
    assert (pickle.loads(pickle.dumps(best)).predict(TEST) == best.predict(TEST)).all()
    assert "Income" in best._repr_html_()

    fresh = clone(best["features"])
    assert fresh.get_params() == best["features"].get_params()
    with pytest.raises(NotFittedError, match="Income is not fitted"):
        fresh.transform(TEST)


def test_inside_a_column_transformer_with_set_output():
    rows = TEST.set_index(TEST.index[::-1])
    both = ColumnTransformer([("c", Census(), NUMBERS + CATEGORIES)], remainder="passthrough")
    frame = both.set_output(transform="pandas").fit_transform(rows)
    assert frame.index.equals(rows.index)
    expected = expected_census(rows, rows).add_prefix("c__").assign(remainder__rich=rows["rich"])
    assert_close(frame, expected)


@pytest.mark.parametrize(
    ("action", "kind", "message"),
    [
        (lambda: Census().fit(TEST.drop(columns="sex")), Error, "no column is named 'sex'; found"),
        (lambda: Census().fit(with_gaps(TEST)), Error, "row 0, column 'capital-gain': .* missing"),
        (lambda: Census().fit(TEST.assign(age="old")), Error, "column 'age': it is stored as"),
        (lambda: Census().fit(TEST.head(0)), Error, r"\(age\): there are no values to fit"),
        (lambda: Census().fit(TEST.to_numpy()), TypeError, "ndarray is not a table"),
        (lambda: Census(output="list").fit_transform(TEST), Error, "output is 'list'"),
        (lambda: Census(output="numpy", dtype=int).fit_transform(TEST), Error, "dtype is"),
        (lambda: Census(threads=-1).fit(TEST), Error, "threads is -1"),
        (lambda: Census(top_k=3), TypeError, "Census has no setting 'top_k'"),
        (lambda: Census().fit_transform(TEST, keep=["age"]), TypeError, "keep is for Spark"),
        (lambda: Census().fit(TEST, cache="never"), TypeError, "cannot tell when a table changes"),
        (lambda: csv("never", separator=";;"), ValueError, "separator is ';;'"),
        (lambda: Census().save("never"), NotFittedError, "Census is not fitted"),
        (lambda: Census.load("/no/\udcff"), Error, r"/no/\\xff: cannot open"),
        (lambda: Income().fit(TEST), Error, "param 'full_time' has no value"),
        (lambda: Income(full_time="x").fit(TEST), Error, "param 'full_time' is 'x', which does"),
        (lambda: Income(full_time=1).fit(TEST.iloc[:, :-1], [1]), ValueError, "but y has 1"),
    ],
)
def test_mistakes_raise_exceptions_that_say_why(action, kind, message):
    with pytest.raises(kind, match=message):
        action()


def test_a_file_of_another_pipeline_is_refused(tmp_path):
    Census().fit(TEST).save(tmp_path / "census.sinter")
    with pytest.raises(Error, match="the file has an output 'age' that this pipeline lacks"):
        Income.load(tmp_path / "census.sinter")


def test_a_failure_of_the_producer_is_reported():
    def batches():
        yield pa.RecordBatch.from_pandas(TEST)
        raise OSError("the disk is gone")

    with pytest.raises(Error, match="the disk is gone"):
        Census().fit(pa.RecordBatchReader.from_batches(pa.Schema.from_pandas(TEST), batches()))


def test_other_threads_run_during_a_fit():
    """The stream ends only when the main thread has run, which needs the GIL to be free."""
    batch = pa.RecordBatch.from_pandas(TEST)
    started, seen = threading.Event(), threading.Event()

    def batches():
        yield batch
        started.set()
        assert seen.wait(60)

    with ThreadPoolExecutor(1) as pool:
        fit = pool.submit(Census().fit, pa.RecordBatchReader.from_batches(batch.schema, batches()))
        assert started.wait(60)
        seen.set()
        assert fit.result().digest() == Census().fit(batch).digest()


def test_threads_can_share_a_fitted_pipeline():
    fitted, rows = Census().fit(TRAIN), pa.Table.from_pandas(TRAIN)
    with ThreadPoolExecutor(4) as pool:
        tables = list(pool.map(fitted.transform, [rows] * 8))
    assert all(table.equals(fitted.transform(rows)) for table in tables)


@pytest.mark.parametrize("features", [Census(), Income(full_time=40)], ids=["read", "held"])
def test_ctrl_c_ends_an_endless_fit_and_leaves_the_old_one(features):
    before = features.fit(TEST).digest()
    batch = pa.RecordBatch.from_pandas(TEST)

    def batches():
        for count in itertools.count():
            if count == 100:
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            yield batch

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            features.fit(pa.RecordBatchReader.from_batches(batch.schema, batches()))
    finally:
        signal.signal(signal.SIGINT, previous)
    assert features.digest() == before


@pytest.mark.parametrize("method", ["fit", "fit_transform", "transform"])
def test_a_generator_runs_on_the_callers_thread(method):
    schema, closed_on = pa.Schema.from_pandas(TRAIN), []
    database = sqlite3.connect(":memory:")
    TRAIN.to_sql("people", database, index=False)

    def batches(query):
        cursor = database.execute(query)
        try:
            while rows := cursor.fetchmany(999):
                yield pa.record_batch(list(zip(*rows, strict=True)), schema=schema)
        finally:
            closed_on.append(threading.current_thread())

    def run(query):
        work = getattr(Census(threads=4).fit(TRAIN), method)
        return work(pa.RecordBatchReader.from_batches(schema, batches(query)))

    result = run("SELECT * FROM people")
    table = result.transform(TRAIN) if method == "fit" else result
    assert_close(table.to_pandas(), expected_census(TRAIN, TRAIN))

    database.execute("UPDATE people SET age = NULL WHERE rowid = 1")
    with pytest.raises(Error, match="row 0, column 'age'"):
        run("SELECT * FROM people")
    gc.collect()
    assert closed_on == [threading.current_thread()] * 2


AT_EXIT = """
import atexit, itertools, pickle, sys, threading, time
import numpy as np, pandas, pyarrow as pa

enough, joined = threading.Event(), []
atexit.register(lambda: (enough.set(), joined[0].join()))  # runs after the module's own
from census_features import Income

numbers = {"capital-gain": np.arange(50_000.0), "hours-per-week": np.ones(50_000)}
words = dict.fromkeys(["occupation", "native-country"], ["a", "b"] * 25_000)
rows = pa.table({**numbers, **words, "rich": np.ones(50_000)})
fitted = Income(full_time=40, output="numpy").fit(rows)

def fresh():
    while True:
        time.sleep(0.005)
        yield rows.set_column(0, "capital-gain", [np.zeros(50_000)]).to_batches()[0]

def repeat(work, started, until):
    while not until.is_set():
        started.set()
        work()

for until, work in (
    (enough, lambda: fitted.transform(rows)),
    *((threading.Event(), work) for work in (
        lambda: fitted.transform(rows),
        lambda: fitted.transform(rows[:1]),
        lambda: pickle.loads(pickle.dumps(fitted)).summary(),
        lambda: Income(full_time=40, output="pandas").fit_transform(rows),
        lambda: fitted.transform(pa.RecordBatchReader.from_batches(rows.schema, fresh())),
    )),
):
    started = threading.Event()
    joined.append(threading.Thread(target=repeat, args=(work, started, until), daemon=True))
    joined[-1].start()
    started.wait()

class Slow:
    def __del__(self, sleep=time.sleep):
        sleep(0.3)  # gives each thread its turn while the interpreter shuts down

slow = Slow()
"""


def test_daemon_threads_at_work_do_not_spoil_the_exit():
    ended = subprocess.run([sys.executable, "-c", AT_EXIT], capture_output=True, timeout=120)
    assert (ended.returncode, ended.stderr) == (0, b"")


def test_a_row_alone_gives_what_it_gives_among_others():
    rows = with_gaps(TEST)
    fitted = Income(full_time=40).fit(with_gaps(TRAIN))
    first = fitted.transform(rows).slice(0, 1)
    assert first["job"].null_count == 1
    text = rows.head(1).to_csv(index=False).encode()
    guessed = pd.read_csv(io.BytesIO(text)), pl.read_csv(text)
    assert guessed[0]["occupation"].dtype == float and guessed[1]["capital-gain"].dtype == pl.String
    for alone in *guessed, pd.DataFrame([rows.iloc[0].to_dict()]):
        assert fitted.transform(alone).equals(first)


def test_columns_are_found_in_any_order_and_in_the_index():
    rows = TEST.set_index(pd.RangeIndex(len(TEST), name="hours-per-week"))
    rows = rows.drop(columns="hours-per-week").set_index("native-country", append=True)
    expected = Income(full_time=40).fit_transform(rows.reset_index())
    for given in rows, rows.reset_index("native-country"), rows.reset_index().iloc[:, ::-1]:
        assert Income(full_time=40).fit_transform(given).equals(expected)
        apart = given.drop(columns="rich"), given["rich"]
        assert Income(full_time=40).fit_transform(*apart).equals(expected)


def test_a_time_is_the_same_instant_in_any_zone():
    fitted, rows = Trips().fit(TRIPS), TRIPS.to_pandas()
    zoned = rows.assign(start=rows["start"].dt.tz_localize("UTC").dt.tz_convert("Asia/Kolkata"))
    for given in zoned, pl.from_pandas(zoned), zoned.astype({"start": object}):
        assert fitted.transform(given)["hour"].to_pylist() == [0, 1]


def test_a_notebook_shows_the_plan_and_the_summary_as_text():
    features = Income(full_time=40)
    page = features._repr_html_()
    assert "fit, phase 1" in page and "mean(capital-gain)" in page and "Not fitted" in page
    assert Income.to_dot().startswith("digraph")

    features.fit(TEST.assign(occupation="<script>alert(1)</script>"))
    assert "<script>" in features.summary()
    assert json.loads(features.summary_json())["digest"] == features.digest()
    page = features._repr_html_()
    assert "<script>" not in page and "&lt;script&gt;" in page


def test_importing_the_module_imports_no_library():
    heavy = "{'numpy', 'pandas', 'polars', 'pyarrow', 'pyspark', 'sklearn'}"
    script = f"import sys, census_features; sys.exit(bool({heavy} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_manuals_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    train = TRAIN[:500]
    train.to_parquet("train.parquet")
    TEST.to_parquet("test.parquet")
    os.mkdir("days")
    train.to_csv("days/monday.csv", index=False)

    made = run_example("usage.py")
    np.testing.assert_allclose(made["matrix"], expected_income(train, TEST, 40), atol=1e-5)
    assert_close(made["features"].transform(TEST).to_pandas(), expected_census(train, TEST))
    assert made["search"].best_score_ > 0.6

"""Each option of `csv(...)` reaches the reader."""

import pickle

import pandas as pd
import pytest
from variant_one import Error, Sales, bad_rows, csv


def read(source):
    table = Sales(output="arrow").fit_transform(source)
    return list(zip(table["name"].to_pylist(), table["amount"].to_pylist(), strict=True))


@pytest.mark.parametrize(
    ("rows", "options", "expected"),
    [
        (b"Le\xf3n,1\n", {"encoding": "windows-1252"}, [("Le\u00f3n", 1)]),
        (b'"a,1\n', {"quote": ""}, [('"a', 1)]),
        (b"'a,b',1\n", {"quote": "'"}, [("a,b", 1)]),
        (b'"a\\"",1\n', {"escape": "\\"}, [('a"', 1)]),
        (b"% note\na,1\n", {"comment": "%"}, [("a", 1)]),
        (b'a,"($1,200.5)"\n', {"thousands": ",", "currency": "$"}, [("a", -1200.5)]),
        (b" a ,1\n", {"trim": False}, [(" a ", 1)]),
        (b"a\n", {"short_rows": True}, [("a", None)]),
        (b"a,1\n,\n", {"keep_trailing_rows": True}, [("a", 1), (None, None)]),
        (b"a,1\nTotal,1\n", {"skip_footer": 1}, [("a", 1)]),
        (b"a,1\nTotal,1\n", {"skip_footer": 0}, [("a", 1), ("Total", 1)]),
        (
            b"name,amount\n",
            {"skip_repeated_headers": False, "missing": "amount"},
            [("name", None)],
        ),
        (b"a,-200.0\n", {"missing": -200}, [("a", None)]),
        (b"a,0.50\n", {"missing": {"amount": [0.5, "?"]}}, [("a", None)]),
    ],
)
def test_an_option(tmp_path, rows, options, expected):
    path = tmp_path / "rows.csv"
    path.write_bytes(b"name,amount\n" + rows)
    assert read(pickle.loads(pickle.dumps(csv(path, **options)))) == expected


def test_limits_and_mistaken_options(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("name,amount\na long name,1\n")
    with pytest.raises(Error, match="longer than 8 bytes"):
        read(csv(path, limits={"field_bytes": 8}))
    with pytest.raises(ValueError, match="limits has 'rows'"):
        csv(path, limits={"rows": 8})
    with pytest.raises(TypeError, match="takes bad_rows"):
        csv(path, skip_bad_rows=True)


def test_bad_rows_are_counted_and_written(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text('name,amount\na,1\n"b, c",x\nd,1,2\ne,2\n')
    skipped = bad_rows(tmp_path / "skipped.csv")
    assert read(csv(path, skip_bad_rows=skipped)) == [("a", 1), ("e", 2)]
    assert skipped.count == 2
    assert "line 3, column 'amount'" in skipped.first_message
    written = pd.read_csv(tmp_path / "skipped.csv")
    assert list(written["line"]) == [3, 4]
    assert list(written["row"]) == ['"b, c",x', "d,1,2"]

"""The C data and stream interfaces, with pyarrow and Polars as producers and consumers."""

import datetime
import gc
import itertools
from collections.abc import Iterator
from decimal import Decimal, localcontext
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
from bridge import Call, TestCase, read, read_column, recut
from samples import NUMBERS, STORED, WORDS, every_type, flattened, structs


class Layouts(TestCase):
    def assert_same(self, got: Any, wanted: Any) -> None:
        for name in wanted.column_names:
            self.assertTrue(got[name].equals(wanted[name]), name)

    def test_every_type_comes_back_however_it_is_cut_or_sliced(self) -> None:
        whole, declared = every_type(20_000)
        table = whole.slice(3, 19_990)
        for sizes, source in ([20_000], "stream"), ([0, 1, 7, 333], "once"), ([9001], "stream"):
            with self.subTest(sizes=sizes):
                self.assert_same(read(recut(table, sizes), declared, source=source), table)

    def test_one_batch_in_and_out(self) -> None:
        table, declared = every_type(100)
        call = Call(table.to_batches()[0].slice(9), "array").copy(declared, "array")
        batch = pa.RecordBatch._import_from_c(call.request.array, call.request.schema)
        batch.validate(full=True)
        self.assert_same(pa.table(batch), table.slice(9))
        self.assertEqual([f.nullable for f in batch.schema], [n.endswith("?") for n in declared])

    def test_polars_on_both_sides(self) -> None:
        table, declared = every_type(1000)
        frame = pl.DataFrame(table).slice(5)
        self.assertTrue(pl.DataFrame(Call(frame).copy(declared)).equals(frame))
        for kind in pl.Categorical, pl.Enum(WORDS):
            words = frame.select(pl.col("string?").cast(kind))
            got = read(words, {"string?": "string?"})
            self.assertEqual(got["string?"].to_pylist(), frame["string?"].to_list())
        self.assertEqual(read(pl.DataFrame({"x": [None]}), {"x": "float?"})["x"].null_count, 1)

    def test_no_rows(self) -> None:
        table, declared = every_type(5)
        for empty in table.slice(0, 0), table.schema.empty_table():
            got = read(empty, declared)
            self.assertEqual((len(got), got.column_names), (0, list(declared)))

    def test_layouts_of_text(self) -> None:
        words = [None, *WORDS, None, *WORDS]
        plain = pa.string(), pa.large_string(), pa.binary(), pa.large_binary()
        for kind in *plain, pa.string_view(), pa.binary_view():
            self.assertEqual(read_column(pa.array(words, kind)[2:], "string?"), words[2:])
        views = pa.concat_arrays([pa.array([word * 2], pa.string_view()) for word in WORDS])
        self.assertEqual(read_column(views, "string"), [word * 2 for word in WORDS])
        fixed = pa.array([b"ab", None, b"cd"], pa.binary(2))
        self.assertEqual(read_column(fixed[1:], "string?"), [None, "cd"])

    def test_dictionaries(self) -> None:
        entries = {
            "string?": pa.array(["unused", "b", None, "a long piece of text"], pa.string_view()),
            "int8?": pa.array([0, -5, None, 7, 1000]),
            "bool?": pa.array([True, False, None, True]),
            "time (s)?": pa.array([0, 1, None, 2], pa.timestamp("s", "UTC")),
        }
        indices = [kind for name, kind in NUMBERS.items() if "int" in name]
        for (declared, values), kind in itertools.product(entries.items(), indices):
            coded = pa.DictionaryArray.from_arrays(pa.array([0, 2, None, 1, 0], kind), values[1:])
            self.assertEqual(read_column(coded[1:], declared), coded[1:].to_pylist())
        changing = pa.chunked_array([pa.array(w).dictionary_encode() for w in (["a"], ["b", "a"])])
        self.assertEqual(read_column(changing, "string"), ["a", "b", "a"])

    def test_a_small_dictionary_for_many_rows(self) -> None:
        indices = pa.array([0, 3, None, 1, 2, 1] * 3000, pa.int8())
        coded = pa.DictionaryArray.from_arrays(indices, pa.array(["cut", "", None, "b", "a"])[1:])
        self.assertEqual(read_column(coded, "string?"), coded.to_pylist())
        lists = pa.ListArray.from_arrays(range(0, 1281, 2), coded.drop_null()[:1280])
        kept = [[item for item in row if item is not None] for row in lists.to_pylist()]
        self.assertEqual(read_column(lists, "list<string>", drop_null_items=True), kept)

    def test_layouts_of_lists(self) -> None:
        lists = [[9], [1, 2], None, [], [3], None]
        for kind in pa.list_, pa.large_list, pa.list_view, pa.large_list_view:
            self.assertEqual(
                read_column(pa.array(lists, kind(pa.int64()))[1:], "list<float>?"), lists[1:]
            )
        shuffled = pa.ListViewArray.from_arrays([2, 0, 1, 3], [2, 2, 2, 0], [1, 2, 3, 4])
        self.assertEqual(read_column(shuffled, "list<int64>"), [[3, 4], [1, 2], [2, 3], []])
        coded = pa.ListArray.from_arrays([0, 1, 3], pa.array(list("xaba")).dictionary_encode()[1:])
        self.assertEqual(read_column(coded, "list<string>"), [["a"], ["b", "a"]])
        pairs = pa.array([[1, 2], None, [3, 4]], pa.list_(pa.int64(), 2))
        self.assertEqual(read_column(pairs, "list<int8>?"), pairs.to_pylist())
        tensors = pa.FixedShapeTensorArray.from_numpy_ndarray(np.eye(2, dtype=np.float32))
        self.assertEqual(read_column(tensors, "vec<float>"), [[1, 0], [0, 1]])

    def test_null_items_are_dropped_only_on_request(self) -> None:
        lists = pa.array([["a"], None, ["b", None, "c"], [None]])
        with self.fails_with("^row 2, column 'x': an item .* set .drop_null_items"):
            read_column(lists, "list<string>?")
        dropped = read_column(lists, "list<string>?", drop_null_items=True)
        self.assertEqual(dropped, [["a"], None, ["b", "c"], []])
        with self.fails_with("^row 1, column 'x': an item is null, which a vec cannot hold"):
            read_column([[1, 2], [3, None]], "vec<int64>", drop_null_items=True)

    def test_the_null_type_is_missing_in_any_column(self) -> None:
        for declared in "float?", "string?", "list<int8>?", "vec<float>?", "time (ms)?":
            self.assertEqual(read_column(pa.nulls(3), declared), [None] * 3)
        self.assertEqual(read_column([[], None], "list<string>?"), [[], None])

    def test_a_column_that_is_all_missing_has_any_type(self) -> None:
        _, declared = every_type(1)
        optional = {name: name for name in declared if name.endswith("?")}
        columns = [pa.nulls(4, kind) for kind in STORED]
        columns += [np.full(4, np.nan, kind) for kind in ("f2", "f4", "f8")]
        columns.append(pa.DictionaryArray.from_arrays([0, None, 0, 0], pa.nulls(1, pa.string())))
        for column in columns:
            got = read(pa.table(dict.fromkeys(optional, column)).slice(1), optional)
            for name in optional:
                is_nan = isinstance(column, np.ndarray) and name in ("float?", "double?")
                self.assertEqual(got[name].null_count, 0 if is_nan else 3, (column, name))
        no_items = pa.array([[], None], pa.list_(pa.float64()))
        self.assertEqual(read_column(no_items, "list<string>?"), [[], None])
        self.assertEqual(read_column([None, np.nan], "string?"), [None, None])

        late = pa.chunked_array([pa.nulls(20_000, pa.string()), ["1"]])
        with self.fails_with("^row 20000, column 'x': it is stored as string, which cannot be"):
            read_column(late, "float?")
        for column in [np.nan, 1.0], pa.array([None, 1]).dictionary_encode():
            with self.fails_with("^row 1, column 'x': it is stored as (double|int64), which"):
                read_column(column, "string?")
        with self.fails_with("^row 1, column 'x': it is stored as list of string, which cannot"):
            read_column([[], ["a"]], "list<int8>")

    def test_fields_of_structs(self) -> None:
        table, declared = structs(20_000)
        for data in table, recut(table, [1, 7, 3333]), pl.DataFrame(table):
            self.assert_same(read(data, declared), flattened(table).select(list(declared)))
        self.assert_same(read(table[5:], declared), flattened(table)[5:].select(list(declared)))

        both = pa.table({"a": [{"b": 1, "c.d": 2}], "a.b": [3], "none": [None], "nan": [np.nan]})
        got = read(both, dict.fromkeys(["a.b", "a.c.d", "none.x", "nan.x.y"], "float?"))
        self.assertEqual(list(got.to_pylist()[0].values()), [3, 2, None, None])
        with self.fails_with("two columns are named 'a.b.c'"):
            read(pa.table({"a": [{"b.c": 1}], "a.b": [{"c": 2}]}), {"a.b.c": "int8"})

    def test_a_null_struct_is_missing_in_every_column(self) -> None:
        rows = pa.StructArray.from_arrays(
            [pa.array([0, 1, 2, None, 4])], ["x"], mask=pa.array([False, False, True, False, False])
        )
        got = read(rows[1:], {"x": "int64?"}, source="array")
        self.assertEqual(got["x"].to_pylist(), [1, None, None, 4])

    def test_what_lies_under_a_null_is_ignored(self) -> None:
        hidden = pa.array(np.array([1, 1e300, 0.5]), mask=np.array([False, True, True]))
        for declared in "int8?", "float?", "double?":
            self.assertEqual(read_column(hidden, declared), [1, None, None])

    def test_unaligned_buffers(self) -> None:
        shifted = pa.py_buffer(b"\0" + np.arange(4.0).tobytes())[1:]
        values = pa.Array.from_buffers(pa.float64(), 4, [None, shifted])
        self.assertEqual(read_column(values, "double"), [0, 1, 2, 3])


class Conversions(TestCase):
    def test_numbers_convert_if_and_only_if_they_are_exact(self) -> None:
        def holds(name: str, value: float) -> bool:
            if name in ("float", "double"):
                return float(np.dtype(name.replace("float", "float32")).type(value)) == value
            low, high = (0, 1) if name == "bool" else (np.iinfo(name).min, np.iinfo(name).max)
            return value == int(value) and low <= value <= high

        powers = (1, 7, 8, 15, 16, 24, 31, 32, 53, 63, 64)
        edges = [s * 2**p + d for p in powers for s in (1, -1) for d in (-1, 0, 1)]
        for stored, value in itertools.product(NUMBERS, [0, 0.5, *edges]):
            if not holds(stored, value):
                continue
            kind = {"bool": bool, "float": float, "double": float}.get(stored, int)
            column = pa.array([kind(value)], NUMBERS[stored])
            for declared in NUMBERS:
                if (stored, declared) == ("double", "float"):
                    self.assertEqual(read_column(column, declared), [float(np.float32(value))])
                elif holds(declared, value):
                    self.assertEqual(read_column(column, declared), [value])
                else:
                    with self.fails_with(f"^row 0, column 'x': .* does not fit {declared} exactly"):
                        read_column(column, declared)

    def test_a_double_too_large_for_float(self) -> None:
        self.assertEqual(read_column([-np.inf, 3.4028235e38], "float"), [-np.inf, 2**128 - 2**104])
        with self.fails_with("^row 1, column 'x': 3.4028236e\\+38 does not fit float;"):
            read_column([1, 3.4028236e38], "float")

    def test_nan_is_a_missing_integer(self) -> None:
        self.assertEqual(read_column([1, np.nan, 3] * 200, "int32?"), [1, None, 3] * 200)
        self.assertTrue(np.isnan(read_column([np.nan], "float?")[0]))

    def test_every_half_float(self) -> None:
        halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
        np.testing.assert_array_equal(read_column(halves, "float"), halves.astype(np.float32))

    def test_decimals(self) -> None:
        prices = [Decimal("0.10"), None, Decimal("-1234567.89")]
        for kind in pa.decimal32(9, 2), pa.decimal64(18, 2), pa.decimal128(38, 25):
            self.assertEqual(
                read_column(pa.array(prices, kind), "double?"), [0.1, None, -1234567.89]
            )
        self.assertEqual(read_column([Decimal(2**63 - 1) + Decimal("0.00")], "int64"), [2**63 - 1])
        hundreds = pa.array([Decimal("3e2")], pa.decimal128(5, -2))
        self.assertEqual(
            read_column(hundreds, "int16") + read_column(hundreds, "float"), [300, 300]
        )
        with self.fails_with("^row 0, column 'x': 0.1 does not fit int64 exactly"):
            read_column(prices, "int64?")

    def test_a_decimal_is_rounded_once_to_a_float(self) -> None:
        random, nudged, nearest = np.random.default_rng(5), [], []
        with localcontext(prec=80):
            for low in random.uniform(-1e6, 1e6, 200).astype(np.float32):
                high = np.nextafter(low, np.float32(np.inf))
                halfway = (Decimal(float(low)) + Decimal(float(high))) / 2
                nudged += [halfway - Decimal("1e-25"), halfway + Decimal("1e-25")]
                nearest += [low, high]
            self.assertEqual(read_column(pa.array(nudged, pa.decimal128(38, 30)), "float"), nearest)
        self.assertEqual(read_column([Decimal(2**60 + 2**36 + 1)], "float"), [2**60 + 2**37])
        with self.fails_with("1e\\+39 does not fit float"):
            read_column(pa.array([1000], pa.decimal128(5, 0)).view(pa.decimal128(5, -36)), "float")

    def test_decimals_hold_every_uint64(self) -> None:
        ids = [0, 2**63 - 1, 2**63, 2**64 - 1]
        column = pa.array(map(Decimal, ids), pa.decimal128(20, 0))
        self.assertEqual(read_column(column, "uint64"), ids)
        for value, declared in (2**64, "uint64"), (-1, "uint64"), (2**63, "int64"):
            with self.fails_with(f"does not fit {declared} exactly"):
                read_column([Decimal(value)], declared)

    def test_times_of_any_unit(self) -> None:
        day = datetime.datetime(1969, 7, 20, tzinfo=datetime.UTC)
        units = "s", "ms", "us", "ns"
        stored = [pa.array([day], pa.timestamp(u, z)) for u in units for z in (None, "Asia/Tokyo")]
        stored += [pa.array([day.date()], kind) for kind in (pa.date32(), pa.date64())]
        for column, unit in itertools.product(stored, units):
            got = read(pa.table({"x": column}), {"x": f"time ({unit})"})["x"]
            self.assertEqual(got.chunk(0), pa.array([day], pa.timestamp(unit, "UTC")))
        with self.fails_with("^row 1, column 'x': the time has a fraction"):
            read_column(pa.array([1000, 1500], pa.timestamp("ms")), "time (s)")
        with self.fails_with("^row 0, column 'x': the time is too far from 1970"):
            read_column([datetime.date(9999, 1, 1)], "time (ns)")


class Failures(TestCase):
    def test_the_row_counts_across_batches_and_lists(self) -> None:
        values = np.zeros(40_000)
        values[[33_333, 39_000]] = 0.5
        with self.fails_with("^row 33333, column 'x': 0.5 does not fit int8"):
            read(recut(pa.table({"x": values}), [1000]), {"x": "int8"})
        with self.fails_with("^row 3, column 'x': 300 does not fit int8"):
            read_column([[1, 2], [], None, [300, 4], [5]], "list<int8>?")

    def test_columns_that_cannot_be_read(self) -> None:
        table = pa.table([[1], ["a"], [{"y": 1}], [[[1]]], [1], [2]], list("abcdee"))
        self.assertEqual(read(table, {"a": "int8"})["a"].to_pylist(), [1])
        for columns, message in (
            ({"A": "int8"}, "no column is named 'A'; found 'a', 'b', 'd', 'e', 'e', 'c.y'$"),
            ({"e": "int8"}, "two columns are named 'e'"),
            ({"b": "float"}, "column 'b': it is stored as string, which cannot be read as float"),
            ({"a": "time (s)"}, "stored as int64"),
            ({"c": "int64"}, "stored as struct, .* as in 'c.field'"),
            ({"c.z": "int64"}, "no column is named 'c.z'"),
            ({"a.z": "int64?"}, "row 0, column 'a.z': 'a' is stored as int64, not as a struct"),
            ({"d": "list<int64>"}, "stored as list of list of int64"),
        ):
            with self.fails_with(message):
                read(table, columns)
        with self.fails_with("is one column of int64; pass a table"):
            read(table["a"], {"a": "int64"})

    def test_an_index_outside_the_dictionary(self) -> None:
        for index in -1, 1:
            coded = pa.DictionaryArray.from_arrays([0, index], ["a"], safe=False)
            with self.fails_with("^row 1, column 'x': the Arrow array is malformed: an index"):
                read_column(coded, "string")

    def test_a_producer_that_fails(self) -> None:
        def batches() -> Iterator[Any]:
            yield pa.record_batch({"x": [1]})
            raise OSError("the disk is on fire")

        for source in "stream", "once":
            stream = pa.RecordBatchReader.from_batches(pa.schema({"x": pa.int64()}), batches())
            with self.fails_with("the Arrow stream failed: .*the disk is on fire"):
                read(stream, {"x": "int64"}, source=source)

    def test_bytes_that_are_not_utf8_are_no_string(self) -> None:
        edges = [0x00, 0x7F, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC0]
        leads = [0x80, 0xC1, 0xC2, 0xDF, 0xE0, 0xE1, 0xED, 0xEF, 0xF0, 0xF1, 0xF4, 0xF5]
        for lead, second, rest in itertools.product(
            leads, edges, (b"", b"\x80", b"\x80\xbf", b"a")
        ):
            word = bytes([lead, second]) + rest
            if word.decode(errors="replace").encode() == word:
                self.assertEqual(read_column([word], "string"), [word.decode()])
                continue
            with self.fails_with("^row 1, output 'x': the text is not UTF-8.* set .text_as_binary"):
                read_column([b"", word, b"\x80"], "string")
        with self.fails_with("^row 2, output 'x': the text is not UTF-8"):
            read_column([[b"a", b"b"], [], [b"\xff"], []], "list<string>")
        self.assertEqual(read_column([b"\xff"], "string", text_as_binary=True), [b"\xff"])


class Memory(TestCase):
    def test_one_pass_holds_few_batches_and_releases_all(self) -> None:
        gc.collect()
        before, peaks = pa.total_allocated_bytes(), []

        def batches() -> Iterator[Any]:
            for _ in range(100):
                peaks.append(pa.total_allocated_bytes() - before)
                yield pa.record_batch({"x": pa.repeat(1.5, 16_384)})

        stream = pa.RecordBatchReader.from_batches(pa.schema({"x": pa.float64()}), batches())
        self.assertEqual(len(read(stream, {"x": "double"}, source="once")), 1_638_400)
        self.assertLessEqual(max(peaks), 4 * 16_384 * 8)
        with self.fails_with("does not fit"):
            read_column(pa.repeat(1.5, 16_384), "int8")
        gc.collect()
        self.assertEqual(pa.total_allocated_bytes(), before)

"""Parquet files that pyarrow and Polars wrote, and files of ours that they read."""

import datetime
import resource
import signal
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
from bridge import Call, SinterError, TestCase, fit_trips, read, recut
from samples import STORED, every_type, flattened, structs, trips

TRIPS = {"fare": "float", "trip_seconds": "int32?", "payment_type": "string"}


def compacted(table: Any) -> Any:
    """Older versions of pyarrow cannot write a null list that covers items."""
    return table.take(np.arange(len(table)))


def storable(table: Any) -> Any:
    """Parquet has no list of fixed size, and no times in seconds."""

    def stored(kind: Any) -> Any:
        if pa.types.is_fixed_size_list(kind) or pa.types.is_list(kind):
            return pa.large_list(kind.value_type)
        return pa.timestamp("ms", "UTC") if kind == pa.timestamp("s", "UTC") else kind

    return compacted(
        table.cast(pa.schema({field.name: stored(field.type) for field in table.schema}))
    )


class Reading(TestCase):
    def test_every_type_from_each_writer(self) -> None:
        table, declared = every_type(20_000)
        path = self.folder / "a.parquet"
        plain = storable(table)
        for write in (
            lambda: pq.write_table(plain, path),
            lambda: pq.write_table(plain, path, row_group_size=777, store_schema=False),
            lambda: pq.write_table(
                plain, path, use_dictionary=False, data_page_version="2.0", compression="zstd"
            ),
            lambda: pl.DataFrame(plain).write_parquet(path, row_group_size=9000),
        ):
            write()
            got = read(path, declared, threads=3)
            for name in declared:
                self.assertTrue(got[name].equals(table[name]), name)

    def test_text_in_pages_of_every_kind(self) -> None:
        random, path = np.random.default_rng(4), self.folder / "a.parquet"
        numbers = np.concatenate([random.integers(0, high, 25_000) for high in (9, 10**9, 5000)])
        gaps = (random.random(75_000) < 0.3) | (np.arange(75_000) // 3000 % 7 == 2)
        words = pa.array(numbers).cast(pa.large_string())
        fields = [pa.field("x", words.type), pa.field("y", words.type, nullable=False)]
        with_gaps = pa.array(numbers, mask=gaps).cast(words.type)
        table = pa.table([with_gaps, words], schema=pa.schema(fields))
        for options in (
            {},
            {"dictionary_pagesize_limit": 5000, "data_page_size": 1000, "compression": "gzip"},
            {"row_group_size": 20_000, "data_page_size": 1000, "data_page_version": "2.0"},
            {"use_dictionary": False, "data_page_version": "2.0", "compression": "none"},
            {"use_dictionary": False, "data_page_size": 10**7, "compression": "lz4"},
            {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"},
        ):
            pq.write_table(table, path, **options)
            for threads in 1, 4:
                got = read(path, {"x": "string?", "y": "string"}, threads=threads)
                self.assertTrue(got.equals(table), options)

        pq.write_table(table, path, write_page_checksum=True, data_page_size=1000)
        damaged = bytearray(path.read_bytes())
        damaged[pq.read_metadata(path).row_group(0).column(0).total_compressed_size - 9] ^= 1
        path.write_bytes(damaged)
        with self.fails_with("a.parquet: column 'x' is corrupted: .*checksum"):
            read(path, {"x": "string?"}, threads=4)

    def test_several_files_with_their_own_schemas(self) -> None:
        tables = [
            pa.table({"nested": [{"x": 5, "y": 6}], "x": [1]}),
            pa.table({"x": pa.array([], pa.int8())}),
            pa.table({"x": pa.nulls(1)}),
            pa.table({"x": [2.0, 2.5]}),
        ]
        paths = [self.folder / f"{i}.parquet" for i in range(4)]
        for table, path in zip(tables, paths, strict=True):
            pq.write_table(table, path)
        self.assertEqual(read(paths, {"x": "float?"})["x"].to_pylist(), [1, None, 2, 2.5])
        with self.fails_with("3.parquet, row 1, column 'x': 2.5 does not fit int8"):
            read(paths, {"x": "int8?"})
        with self.fails_with(
            "0.parquet: no column is named 'y'; found 'x', 'nested.x', 'nested.y'"
        ):
            read(paths, {"y": "int8"})

    def test_long_lists_come_in_shorter_chunks(self) -> None:
        images = pa.FixedSizeListArray.from_arrays(
            np.arange(20_000_000, dtype=np.int32) % 999, 5000
        )
        pq.write_table(pa.table({"x": images}), path := self.folder / "a.parquet")
        self.assertTrue(read(path, {"x": "vec<int32>"})["x"].chunk(0).equals(images))

    def test_fields_of_structs(self) -> None:
        (table, declared), path = structs(40_000), self.folder / "a.parquet"
        table = pa.Table.from_pylist(table.to_pylist(), table.schema)
        for write in (
            lambda: pq.write_table(table, path),
            lambda: pq.write_table(table, path, row_group_size=777, store_schema=False),
            lambda: pl.DataFrame(table).write_parquet(path, row_group_size=17_000),
        ):
            write()
            got = read(path, declared, threads=3)
            for name in declared:
                self.assertTrue(got[name].equals(flattened(table)[name]), name)

    def test_categories_inside_lists_and_structs(self) -> None:
        words = pa.array(["a", "b", None, "c"] * 50).dictionary_encode()
        lists = pa.ListArray.from_arrays(range(201), words.fill_null("a"))
        table = pa.table({"x": lists, "s": pa.StructArray.from_arrays([words], ["y"])})
        pq.write_table(table, path := self.folder / "a.parquet", row_group_size=7)
        got = read(path, {"x": "list<string>", "s.y": "string?"}).to_pydict()
        self.assertEqual(got, {"x": lists.to_pylist(), "s.y": words.to_pylist()})

    def test_a_column_that_is_all_missing_has_any_type(self) -> None:
        table = pa.table({f"c{i}": pa.nulls(3, kind) for i, kind in enumerate(STORED)})
        pq.write_table(table, path := self.folder / "a.parquet")
        for declared in "float?", "string?", "time (ns)?", "list<string>?", "vec<int8>?":
            got = read(path, dict.fromkeys(table.column_names, declared))
            self.assertEqual({column.null_count for column in got.columns}, {3})
        pq.write_table(pa.table({"x": [None, "1"]}), path)
        with self.fails_with("a.parquet, row 1, column 'x': it is stored as string, which cannot"):
            read(path, {"x": "float?"})

    def test_96_bit_times_lose_nothing(self) -> None:
        never = datetime.datetime(9999, 12, 31, tzinfo=datetime.UTC)
        path = self.folder / "a.parquet"
        distant = pa.array([None, datetime.datetime(2000, 1, 1, tzinfo=datetime.UTC), never])
        fine = pa.array([-1000, None, -1001], pa.timestamp("ns", "UTC"))
        for times, fits, other, cause in (
            (distant, "us", "ns", "is too far from 1970"),
            (fine, "ns", "us", "has a fraction"),
        ):
            lists = pa.ListArray.from_arrays([0, 0, 0, 2], times.drop_null())
            table = pa.table({"x": times, "s": pa.StructArray.from_arrays([lists], ["y"])})
            pq.write_table(table, path, use_deprecated_int96_timestamps=True)
            self.assertEqual(read(path, {"x": f"time ({fits})?"})["x"].chunk(0), times)
            got = read(path, {"s.y": f"list<time ({fits})>"})["s.y"].chunk(0)
            self.assertEqual(got.flatten(), times.drop_null())
            for name, declared in ("x", f"time ({other})?"), ("s.y", f"list<time ({other})>"):
                with self.fails_with(f"a.parquet, row 2, column '{name}': the time {cause}"):
                    read(path, {name: declared})

    def test_sparks_legacy_calendar_is_refused_where_it_differs(self) -> None:
        days = [datetime.date(1582, 10, 15), datetime.date(1582, 10, 14)]
        times = [datetime.datetime(1900, 1, 1), datetime.datetime(1899, 12, 31, 23, 59, 59)]
        zoned = pa.array(times, pa.timestamp("us", "UTC"))
        columns = {"day": pa.array(days), "int64": zoned, "int96": pa.array(times)}
        path = self.folder / "a.parquet"
        for keys, legacy in (
            ({}, ""),
            ({"version": "3.1.0"}, ""),
            ({"version": "10.0.0"}, ""),
            ({"version": "3.0.3"}, "int96"),
            ({"version": "4.0.0", "legacyINT96": ""}, "int96"),
            ({"version": "4.0.0", "legacyDateTime": ""}, "day int64"),
            ({"version": "2.4.8"}, "day int64 int96"),
            ({"sql.parquet.row.metadata": "{}"}, "day int64 int96"),
        ):
            metadata = {f"org.apache.spark.{key}": value for key, value in keys.items()}
            for name, column in columns.items():
                table = pa.table({"x": column}, metadata=metadata)
                pq.write_table(table, path, use_deprecated_int96_timestamps=name == "int96")
                for source in path, pq.read_table(path):
                    if name not in legacy:
                        self.assertEqual(len(read(source, {"x": "time (us)"})), 2)
                        continue
                    with self.fails_with("row 1, column 'x': Spark wrote .* set to CORRECTED"):
                        read(source, {"x": "time (us)"})

    def test_only_the_needed_columns_are_read(self) -> None:
        table, path = trips(40_000), self.folder / "a.parquet"
        pq.write_table(table, path, write_page_checksum=True)
        unused = pq.read_metadata(path).row_group(0).column(1)
        damaged = bytearray(path.read_bytes())
        damaged[unused.data_page_offset + 100] ^= 1
        path.write_bytes(damaged)
        self.assertEqual(len(read(path, TRIPS)), 40_000)
        with self.fails_with("a.parquet: column 'unused' is corrupted: .*checksum"):
            read(path, {"unused": "double"})

    def test_damage_never_crashes(self) -> None:
        table, declared = every_type(30)
        declared = {name: name for name in ("int8?", "string?", "list<string>?", "vec<float>")}
        path = self.folder / "a.parquet"
        pq.write_table(
            compacted(table).select(list(declared)), path, compression="none", store_schema=False
        )
        whole, random, refused = path.read_bytes(), np.random.default_rng(3), 0
        for _ in range(300):
            damaged = bytearray(whole)
            damaged[random.integers(len(whole))] = random.integers(256)
            path.write_bytes(damaged)
            try:
                Call(path).copy(declared).table()
            except SinterError:
                refused += 1
        self.assertGreater(refused, 20)

    def test_files_that_are_refused(self) -> None:
        pq.write_table(trips(10), path := self.folder / "a.parquet")
        with self.fails_with("a.parquet: the file has more than 3 columns; raise .limits.columns"):
            read(path, TRIPS, most_columns=3)
        for contents in path.read_bytes()[:-1], b"", b"fare\n1\n" * 10:
            path.write_bytes(contents)
            with self.fails_with("a.parquet: not a readable Parquet file"):
                read(path, TRIPS)
        with self.fails_with("b.parquet: cannot open: No such file"):
            read(self.folder / "b.parquet", TRIPS)

    def test_real_trips(self) -> None:
        path = self.real_file("parquet/data.parquet")
        wanted = pq.read_table(path)
        got = read(path, {field.name: f"{field.type}?" for field in wanted.schema})
        self.assertTrue(got.cast(wanted.schema).equals(wanted))

    def test_real_lists(self) -> None:
        path = self.real_file("parquet/list_columns.parquet")
        declared = {"int64_list": "list<int64>", "utf8_list": "list<string>?"}
        with self.fails_with("row 1, column 'int64_list': an item .* set .drop_null_items"):
            read(path, declared)
        got = read(path, declared, drop_null_items=True).to_pydict()
        self.assertEqual(got["int64_list"], [[1, 2, 3], [1], [4]])
        self.assertEqual(got["utf8_list"], [["abc", "efg", "hij"], None, ["efg", "hij", "xyz"]])


class Writing(TestCase):
    def test_pyarrow_and_polars_read_every_type(self) -> None:
        table, declared = every_type(40_000)
        paths = [self.folder / f"{threads}.parquet" for threads in (1, 3)]
        for path in paths:
            Call(table, threads=int(path.stem)).copy(declared, path)
        self.assertEqual(paths[0].read_bytes(), paths[1].read_bytes())
        wanted = storable(table)
        got = pq.read_table(paths[0], page_checksum_verification=True)
        self.assertTrue(got.cast(wanted.schema).equals(wanted))
        self.assertTrue(pl.read_parquet(paths[0]).equals(pl.DataFrame(wanted)))

    def test_row_groups_are_joined_in_order(self) -> None:
        rows = np.arange(400_000)
        table = pa.table({"n": rows, "text": pa.array(rows // 1000).cast(pa.large_string())})
        paths = [self.folder / f"{threads}.parquet" for threads in (1, 3)]
        for path in paths:
            Call(table, threads=int(path.stem)).copy({"n": "int64?", "text": "string?"}, path)
        self.assertEqual(paths[0].read_bytes(), paths[1].read_bytes())
        self.assertTrue(
            pq.read_table(path, page_checksum_verification=True).cast(table.schema) == table
        )
        wanted = pl.DataFrame(table).filter(pl.col.n > 300_000)
        self.assertTrue(pl.scan_parquet(path).filter(pl.col.n > 300_000).collect().equals(wanted))
        footer = pq.read_metadata(path)
        self.assertEqual((footer.num_rows, footer.num_row_groups), (400_000, 4))
        has_dictionary = [footer.row_group(1).column(i).has_dictionary_page for i in (0, 1)]
        self.assertEqual(has_dictionary, [False, True])

    def test_no_rows(self) -> None:
        Call(trips(1).slice(0, 0)).copy(TRIPS, path := self.folder / "a.parquet")
        self.assertEqual(pl.read_parquet(path).shape, (0, 3))
        self.assertEqual(read(path, TRIPS).shape, (0, 3))

    def test_a_failure_leaves_the_old_file(self) -> None:
        (path := self.folder / "a.parquet").write_bytes(b"old")
        with self.fails_with("a.parquet, row 20000, output 'x': the text is not UTF-8"):
            Call(pa.table({"x": [b"a"] * 20_000 + [b"\xff"]})).copy({"x": "string"}, path)

        # A limit on the size of files stands in for a full disk.
        call, limit = Call(trips(400_000)), resource.getrlimit(resource.RLIMIT_FSIZE)
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limit[1]))
        try:
            with self.fails_with("a.parquet: cannot write: File too large"):
                call.copy(TRIPS, path)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limit)
        self.assertEqual([each.read_bytes() for each in self.folder.iterdir()], [b"old"])


class EveryFormat(TestCase):
    def assert_one_fit(self, table: Any, csv: Any) -> None:
        pq.write_table(table, self.folder / "a.parquet", row_group_size=7000)
        pl.DataFrame(table).write_parquet(self.folder / "b.parquet")
        Call(table).copy(TRIPS, self.folder / "a.tfrecord")
        files = [self.folder / name for name in ("a.parquet", "b.parquet", "a.tfrecord")]

        saved, transformed = fit_trips(csv, threads=1)
        fares = table["fare"].to_numpy()
        scaled = (fares - fares.mean()) / fares.std()
        np.testing.assert_allclose(transformed["fare"].to_numpy(), scaled, 1e-5, 1e-6)
        for source in table, recut(table, [5, 9999]), pl.DataFrame(table), *files:
            self.assertEqual(fit_trips(source), (saved, transformed))
        self.assertNotEqual(fit_trips(table.slice(1))[0], saved)

    def test_the_same_table_gives_the_same_saved_pipeline(self) -> None:
        table = trips(60_000)
        pyarrow.csv.write_csv(table, self.folder / "a.csv")
        self.assert_one_fit(table, self.folder / "a.csv")

    def test_real_trips(self) -> None:
        csv = self.real_file("taxi/data.csv")
        self.assert_one_fit(pyarrow.csv.read_csv(csv), csv)

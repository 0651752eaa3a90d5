// The Parquet scan itself: how it is cut, what it holds, and files that change under it.

#include <formats/untyped.hpp>
#include <support/awkward.hpp>
#include <support/checks.hpp>

#include <sinter/io/parquet.hpp>
#include <sinter/runtime/write_job.hpp>

#include <arrow/memory_pool.h>
#include <arrow/table.h>

namespace {

namespace sn = sinter;

constexpr sn::column_spec columns[] = {{"x", sn::element_type::float64}};

/// Each row holds its number.
std::string write_numbers(std::string const& path, std::size_t rows) {
  sn::detail::table_data table(columns);
  table.clear();
  table.column(0).reserve(rows, 0);
  for (std::size_t row = 0; row < rows; ++row)
    *static_cast<double*>(table.column(0).value_at(row)) = static_cast<double>(row);
  table.set_rows(rows);
  auto const target = sn::to_parquet(path, {.compression = arrow::Compression::UNCOMPRESSED});
  sn::detail::write_table(table, *target.open_writer(columns), {});
  return path;
}

std::string in_one_row_group(std::string const& path) {
  using sn::detail::parquet_io::checked;
  arrow::MemoryPool* const pool = arrow::default_memory_pool();
  auto const file = checked(arrow::io::ReadableFile::Open(path));
  auto const reader = checked(parquet::arrow::OpenFile(file, pool));
  auto const table = checked(checked(reader->GetRecordBatchReader())->ToTable());
  auto const copy = checked(arrow::io::FileOutputStream::Open(path + "-whole"));
  auto const plain = parquet::WriterProperties::Builder().disable_dictionary()->build();
  REQUIRE(parquet::arrow::WriteTable(*table, pool, copy, table->num_rows(), plain).ok());
  return path + "-whole";
}

double first_of_tile(sn::chunk_reader& reader) {
  double value = 0;
  bool present = true;
  reader.next_tile(1);
  return *static_cast<double const*>(reader.column(0, {&value, &present}).values);
}

TEST_CASE("chunks may be read in any order, or passed over") {
  support::scratch_folder const folder;
  auto const scan = sn::from_parquet(write_numbers(folder.path("a"), 70'000)).open(columns);
  CHECK(scan->extent().exact);
  auto const slow = scan->make_reader();
  auto const fast = scan->make_reader();
  CHECK(slow->claim() == 16'384);
  for (int chunk = 1; chunk <= 3; ++chunk) fast->claim();
  CHECK(first_of_tile(*fast) == 3 * 16'384);
  CHECK(first_of_tile(*slow) == 0);
  CHECK(slow->claim() == 70'000 - 4 * 16'384);
  CHECK(first_of_tile(*slow) == 4 * 16'384);
  CHECK(scan->extent().bytes_read == scan->extent().bytes);
  CHECK(fast->claim() == 0);
}

TEST_CASE("memory stays far below a row group of 8 MiB") {
  support::scratch_folder const folder;
  std::string const path = in_one_row_group(write_numbers(folder.path("a"), 1'000'000));
  auto const scan = sn::from_parquet(path).open(columns);
  auto const reader = scan->make_reader();
  std::int64_t peak = 0;
  for (double row = 0; reader->claim() != 0; row += 16'384) {
    REQUIRE(first_of_tile(*reader) == row);
    peak = std::max(peak, arrow::default_memory_pool()->bytes_allocated());
  }
  CHECK(peak < 3 << 20);
}

TEST_CASE("each file is a part, and one that changes is an error") {
  support::scratch_folder const folder;
  auto const source = sn::from_parquet(
      {write_numbers(folder.path("a"), 50'000), write_numbers(folder.path("b"), 3)});
  auto const parts = source.parts();
  REQUIRE(parts.size() == 2);
  CHECK(support::read_table(parts[1], columns).rows() == 3);
  CHECK(parts[0].identity() == sn::from_parquet(folder.path("a")).identity());
  CHECK(parts[0].identity() != parts[1].identity());
  CHECK(parts[0].identity() !=
        sn::from_parquet(folder.path("a"), {.drop_null_items = true}).identity());

  auto const scan = source.open(columns);
  auto const reader = scan->make_reader();
  reader->claim();
  std::filesystem::resize_file(folder.path("a"), 1000);
  CHECK(folder.error_of([&] { first_of_tile(*reader); }).starts_with("a: the file was truncated"));
  write_numbers(folder.path("b"), 3);
  CHECK(folder.error_of([&] { static_cast<void>(parts[1].open(columns)); })
            .starts_with("b: the file changed"));
}

TEST_CASE("awkward rows give the same outputs from Parquet as from memory") {
  namespace awkward = support::awkward;
  support::scratch_folder const folder;
  auto const fitted = sn::fit(awkward::features{}, awkward::rows(900, 1));
  std::vector<awkward::record> const later = awkward::rows(17'000, 2);
  sn::write(awkward::as_table(later), sn::to_parquet(folder.path("rows.parquet")));
  CHECK((support::bytes_of(fitted.transform(sn::from_parquet(folder.path("rows.parquet")))) ==
         support::bytes_of(fitted.transform(later))));
}

}  // namespace

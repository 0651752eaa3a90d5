#include <support/tables.hpp>

#include <sinter/runtime/write_job.hpp>

#include <atomic>
#include <optional>
#include <string>
#include <vector>

namespace {

namespace sn = sinter;
using namespace sinter::literals;

struct document {
  BOOST_HANA_DEFINE_STRUCT(document, (std::string, text), (std::optional<std::int32_t>, key));
};

constexpr auto text = sn::column<"text", std::string_view>;
constexpr auto key = sn::column<"key", std::optional<std::int32_t>>;

/// The most items that were ever handed over at once.
struct largest_batch {
  static constexpr std::string_view name = "largest_batch";
  static constexpr int version = 1;
  using State = std::int64_t;

  static void add(State& most, std::span<sn::list<std::string_view> const> rows) {
    std::int64_t items = 0;
    for (auto const& row : rows) items += std::ssize(row);
    merge(most, items);
  }
  static void merge(State& into, State const& from) { into = std::max(into, from); }
  static std::int64_t extract(State const& most) { return most; }
};

/// The fewest rows that were ever handed over at once.
struct smallest_batch {
  static constexpr std::string_view name = "smallest_batch";
  static constexpr int version = 1;
  /// How many fewer they were than a tile has.
  using State = std::int64_t;

  static void add(State& short_by, std::span<std::int32_t const> rows) {
    merge(short_by, std::int64_t{sn::tile_rows} - std::ssize(rows));
  }
  static void merge(State& into, State const& from) { into = std::max(into, from); }
  static std::int64_t extract(State const& short_by) {
    return std::int64_t{sn::tile_rows} - short_by;
  }
};

constexpr auto words = sn::split(text);
constexpr auto pairs = sn::ngrams<{.ngram_range = {1, 2}}>(words);
constexpr auto checked_key = sn::after(key, sn::check<"small">(sn::fill_missing(key, 0_k) < 999_k));
constexpr auto wide =
    sn::pipeline(sn::output<"pairs">(pairs), sn::output<"key">(checked_key),
                 sn::output<"batch">(sn::combine<largest_batch>(pairs)),
                 sn::output<"unrelated">(sn::combine<smallest_batch>(sn::fill_missing(key, 0_k))),
                 sn::output<"z">(sn::scale_to_z_score(sn::word_count(words))),
                 sn::output<"hot">(sn::one_hot<double>(sn::fill_missing(key, -1_k), 250_k)));

/// Two rows have as many words as thousands of others together.
std::size_t words_in(std::size_t row) {
  return row / 2 == 2000 ? 70'000 : row % (row < 8000 ? 32 : 3);
}

std::vector<document> documents(std::size_t count) {
  std::vector<document> rows(count);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t word = 0; word < words_in(i); ++word)
      rows[i].text += {static_cast<char>('a' + (i + word) % 26), ' '};
    if (i % 7 != 0) rows[i].key = static_cast<std::int32_t>(i % 250);
  }
  return rows;
}

std::size_t hash_of(sn::detail::column_data const& column, std::size_t begin, std::size_t end) {
  std::hash<std::string_view> const hash;
  if (begin == end) return 1;
  if (!column.is_ragged())
    return hash(
        {static_cast<char const*>(column.value_at(begin)), (end - begin) * size_of(column.type())});
  auto const* const offsets = column.values<std::uint64_t>();
  if (!column.holds_text())
    return end - begin + hash_of(column.items(), offsets[begin], offsets[end]);
  return end - begin + hash({column.text_bytes() + offsets[begin], offsets[end] - offsets[begin]});
}

/// A target that keeps a hash of each column's cells, and the rows of each chunk that it was given.
struct recording_target {
  struct record {
    std::vector<std::size_t> hashes;
    std::vector<std::size_t> rows;
    std::size_t most_bytes = 0;
    std::uint64_t next_row = 0;

    void add(sn::output_chunk const& chunk) {
      REQUIRE(chunk.first_row == next_row);
      next_row += rows.emplace_back(chunk.rows());
      hashes.resize(chunk.table.schema().size());
      std::size_t bytes = 0;
      for (std::size_t i = 0; i < hashes.size(); ++i) {
        for (std::size_t row = chunk.begin; row < chunk.end; ++row) {
          bool const is_present = chunk.column(i).present(row);
          hashes[i] = 31 * hashes[i] + (is_present ? hash_of(chunk.column(i), row, row + 1) : 0);
        }
        bytes += sn::detail::ragged_bytes(chunk.column(i), chunk.begin, chunk.end);
      }
      most_bytes = std::max(most_bytes, bytes);
    }
  };
  struct writer final : sn::table_writer, sn::chunk_writer {
    explicit writer(record* target) : seen(target) {}
    std::unique_ptr<sn::chunk_writer> make_writer() override {
      return std::make_unique<writer>(seen);
    }
    void encode(sn::output_chunk const& /*chunk*/) override {}
    void append(sn::output_chunk const& chunk) override { seen->add(chunk); }
    void finish() override {}
    record* seen;
  };

  [[nodiscard]] std::unique_ptr<sn::table_writer> open_writer(
      std::span<sn::column_spec const> /*columns*/) const {
    return std::make_unique<writer>(seen);
  }
  record* seen;
};

TEST_CASE("rows that grow are taken in slices and written in pieces, and give the same bits") {
  std::vector<document> data = documents(sn::chunk_rows + 3000);
  auto const fitted = sn::fit(wide, data, {.threads = 1});
  CHECK(sn::fit(wide, data, {.threads = 3}).digest() == fitted.digest());

  auto const table = fitted.transform(data, {.threads = 3});
  sn::workspace memory;
  for (std::size_t row = 4001 % 11; row < data.size(); row += 11)
    REQUIRE(support::first_difference(fitted(data[row], memory), table, row).empty());
  for (std::size_t const row : {0U, 4000U, 4001U, 4002U, 19'383U}) {
    std::size_t const count = words_in(row);
    CHECK(sn::get<"pairs">(table)[row].size() == (count == 0 ? 0 : 2 * count - 1));
  }
  // The first tile has over 500,000 pairs and words, and a single row has 139,999.
  CHECK(sn::get<"batch">(table)[0] < 300'000);
  CHECK(sn::get<"unrelated">(table)[0] == 3000);  // the last tile, whole

  recording_target::record whole;
  whole.add({table.data(), 0, table.size(), 0});
  recording_target::record alone, threaded, copied;
  fitted.transform(data, recording_target{&alone}, {.threads = 1});
  fitted.transform(data, recording_target{&threaded}, {.threads = 3});
  sn::write(table, recording_target{&copied}, {.threads = 3});
  CHECK(threaded.rows == alone.rows);
  for (auto const* const each : {&alone, &threaded, &copied}) {
    CHECK(each->hashes == whole.hashes);
    CHECK(each->most_bytes < whole.most_bytes / 2);
  }

  // A failure names its row, and ends the threads that wait for their turn to write.
  data[4001].key = 999;
  recording_target::record failed;
  CHECK(support::error_of([&] {
          fitted.transform(data, recording_target{&failed}, {.threads = 3});
        }).starts_with("row 4001: "));
}

}  // namespace

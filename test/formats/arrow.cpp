// Ownership and copying, on structs made here from the specification. test/arrow has the layouts,
// with pyarrow and Polars on the other side.

#include "untyped.hpp"

#include <support/checks.hpp>

#include <sinter/io/arrow.hpp>
#include <sinter/sinter.hpp>

#include <array>

namespace {

namespace sn = sinter;
using type = sn::element_type;

/// A batch of one column "x", with the rows 1 to 3 of `values`.
struct producer {
  std::array<double, 4> values{0, 1, 2, 3};
  std::uint8_t validity = 0b1011;
  void const* buffers[2] = {nullptr, values.data()};
  void const* no_nulls[1] = {nullptr};
  int releases = 0;

  template <class Struct>
  static void release(Struct* released) {
    ++static_cast<producer*>(released->private_data)->releases;
    released->release = nullptr;
  }

  ArrowSchema field{"g", "x", nullptr, 0, 0, nullptr, nullptr, release, this};
  ArrowArray column{4, -1, 0, 2, 0, buffers, nullptr, nullptr, release, this};
  ArrowSchema* fields[1] = {&field};
  ArrowArray* columns[1] = {&column};
  ArrowSchema schema{"+s", "", nullptr, 0, 1, fields, nullptr, release, this};
  ArrowArray array{3, 0, 1, 1, 1, no_nulls, columns, nullptr, release, this};
};

constexpr sn::column_spec doubles[] = {{"x", type::float64, true}};

TEST_CASE("a source reads the producer's own values, and releases them once, when it dies") {
  producer given;
  {
    auto const source = sn::from_arrow(&given.schema, &given.array);
    CHECK((given.schema.release == nullptr && given.array.release == nullptr));
    auto const scan = source.open(doubles);
    auto const reader = scan->make_reader();
    reader->next_tile(reader->claim());
    double values[3];
    bool present[3];
    CHECK(reader->column(0, {values, present}).values == &given.values[1]);
    CHECK(given.releases == 0);
  }
  CHECK(given.releases == 2);
}

TEST_CASE("what lies under a null reaches neither a statistic nor a table") {
  std::vector<double> values(1 + sn::tile_rows);
  std::vector<std::uint8_t> const odd_rows(values.size() / 8 + 1, 0b10101010);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = i % 2 == 0 ? HUGE_VAL : 3;
  producer given;
  given.buffers[0] = odd_rows.data();
  given.buffers[1] = values.data();
  given.column.length = 1 + (given.array.length = sn::tile_rows);

  constexpr auto x = sn::column<"x", std::optional<double>>;
  auto const [fitted, table] =
      sn::fit_transform(sn::pipeline(sn::output<"x">(x), sn::keep(sn::sum(x))),
                        sn::from_arrow(&given.schema, &given.array));
  CHECK(fitted.value(sn::sum(x)) == 3 * 4096);
  CHECK((sn::get<"x">(table)[100] == 3 && !sn::get<"x">(table)[101]));
  CHECK(table.data().find(0)->values<double>()[101] == 0);
}

TEST_CASE("structs that contradict themselves are refused, and still released") {
  auto const failure = [](void (*damage)(producer&)) {
    producer given;
    damage(given);
    std::string message = support::error_of(
        [&] { support::read_table(sn::from_arrow(&given.schema, &given.array), doubles); });
    CHECK(given.releases == 2);
    return message;
  };
  CHECK(failure([](producer& given) {
          given.column.length = 3;
        }).ends_with("shorter than its parent says"));
  CHECK(failure([](producer& given) {
          given.column.n_buffers = 1;
        }).ends_with("does not match its schema"));
  CHECK(failure([](producer& given) {
          given.array.n_children = 0;
        }).ends_with("does not match its schema"));
  CHECK(failure([](producer& given) { given.field.format = "d:76,2,256"; }) ==
        "row 0, column 'x': it is stored as Arrow's 'd:76,2,256', which cannot be read as "
        "double");
}

struct holder {
  sn::detail::table_data values;
  [[nodiscard]] sn::detail::table_data const& data() const { return values; }
};

TEST_CASE("an export shares the table's memory, and a child outlives its parent") {
  producer given;
  given.buffers[0] = &given.validity;
  auto table = std::make_shared<holder>(
      support::read_table(sn::from_arrow(&given.schema, &given.array), doubles));
  ArrowSchema schema;
  ArrowArray array;
  sn::to_arrow(table, &schema, &array);
  CHECK(std::string_view(schema.children[0]->format) == "g");
  CHECK(schema.children[0]->flags == ARROW_FLAG_NULLABLE);
  CHECK(array.children[0]->buffers[1] == table->values.find(0)->value_at(0));
  schema.release(&schema);

  std::weak_ptr const watched = std::exchange(table, nullptr);
  ArrowArray child = *array.children[0];
  array.children[0]->release = nullptr;
  array.release(&array);
  REQUIRE(!watched.expired());
  CHECK(child.null_count == 1);
  CHECK((*static_cast<std::uint8_t const*>(child.buffers[0]) & 7) == 0b101);
  CHECK(static_cast<double const*>(child.buffers[1])[2] == 3);
  child.release(&child);
  CHECK((watched.expired() && child.release == nullptr && array.release == nullptr));
}

}  // namespace

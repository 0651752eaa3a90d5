// Any bytes as a tf.Example. Reading a feature as one value must agree with reading it as a list.

#include <sinter/io/tfrecord/example_parser.hpp>
#include <sinter/runtime/column_data.hpp>

#include <cstdint>
#include <cstdlib>
#include <optional>

namespace {

namespace sn = sinter;
using sn::detail::tfrecord::tile_use;
using type = sn::element_type;

/// The bytes of each value of feature "a"; nothing if it is refused.
std::optional<std::vector<std::string>> values_of(std::string_view record, type declared,
                                                  tile_use use) {
  sn::column_spec const specs[] = {{"a", declared, true},
                                   {"", type::int64, record.size() % 16 != 0}};
  sn::detail::tfrecord::example_parser parser(specs, use);
  try {
    parser.parse_tile(1, [&](std::size_t) { return record; }, [](std::size_t) { return "record"; });
  } catch (sn::error const&) {
    return std::nullopt;
  }
  sn::detail::column_data column(specs[0]);
  column.reserve(1, 0);
  column.write(0, parser.column(0), 1);
  sn::detail::column_data const& items = is_sequence(declared) ? column.items() : column;
  std::size_t const count =
      is_sequence(declared) ? column.values<std::uint64_t>()[1] : column.present(0);
  std::vector<std::string> values(count);
  for (std::size_t i = 0; i < count; ++i) {
    values[i] = items.holds_text() ? items.text(i)
                                   : std::string_view(static_cast<char const*>(items.value_at(i)),
                                                      size_of(items.type()));
  }
  return values;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  std::string_view const record(reinterpret_cast<char const*>(data), size);
  for (type const item : {type::boolean, type::int8, type::int64, type::uint64, type::float32,
                          type::float64, type::string}) {
    auto const all = values_of(record, list_of(item), tile_use::computing);
    auto const one = values_of(record, item, tile_use::computing);
    if (values_of(record, vec_of(item), tile_use::copying) != all) std::abort();
    if (all && (all->size() <= 1 ? one != all : one.has_value())) std::abort();
  }
  values_of(record, type::time_ms, tile_use::computing);
  return 0;
}

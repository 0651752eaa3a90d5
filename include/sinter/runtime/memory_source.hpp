#pragma once

#include <sinter/core/error.hpp>
#include <sinter/core/schema.hpp>
#include <sinter/core/source.hpp>
#include <sinter/expr/binding.hpp>
#include <sinter/expr/row.hpp>

#include <boost/mp11/algorithm.hpp>

#include <algorithm>
#include <string>
#include <vector>

// Sources over data that is already in memory. They copy nothing, so the data must outlive them.

namespace sinter {
namespace detail {

class memory_scan final : public scan {
 public:
  /// `offered` and `bound` run in parallel. Every wanted column is among them.
  memory_scan(std::span<column_spec const> wanted, std::span<column_spec const> offered,
              std::span<bound_column const> bound, std::size_t rows)
      : rows_(rows) {
    hash_index position_of(static_cast<int>(offered.size()));
    for (std::size_t i = 0; i < offered.size(); ++i)
      position_of[fingerprint_of(offered[i].name)] = static_cast<int>(i);
    for (column_spec const& spec : wanted) {
      int const position = position_of[fingerprint_of(spec.name)];
      if (position == hash_index::absent ||
          !interchangeable(offered[static_cast<std::size_t>(position)].type, spec.type)) {
        fail({"the source has no ", name_of(spec.type), " column '", spec.name, "'"});
      }
      columns_.push_back(bound[static_cast<std::size_t>(position)]);
    }
  }

  std::unique_ptr<chunk_reader> make_reader() override {
    return make_as<chunk_reader, reader>(*this);
  }
  [[nodiscard]] scan_extent extent() const override { return {.rows = rows_, .exact = true}; }

 private:
  class reader final : public chunk_reader {
   public:
    explicit reader(memory_scan& shared) : shared_(shared) {}

    std::size_t claim() override {
      first_ = shared_.next_row_;
      rows_ = 0;
      shared_.next_row_ = std::min(first_ + chunk_rows, shared_.rows_);
      return shared_.next_row_ - first_;
    }
    void next_tile(std::size_t rows) override { first_ += std::exchange(rows_, rows); }
    tile column(std::size_t index, tile_target scratch) override {
      bound_column const& bound = shared_.columns_[index];
      return bound.read(bound.begin.get(), first_, rows_, scratch);
    }

   private:
    memory_scan& shared_;
    std::size_t first_ = 0;
    std::size_t rows_ = 0;
  };

  std::vector<bound_column> columns_;
  std::size_t rows_;
  std::size_t next_row_ = 0;
};

/// The length that all the columns have.
inline std::size_t common_length(std::span<column_spec const> specs,
                                 std::span<bound_column const> bound) {
  for (std::size_t i = 1; i < specs.size(); ++i) {
    if (bound[i].rows == bound[0].rows) continue;
    fail({"columns differ in length: '", specs[0].name, "' has ", std::to_string(bound[0].rows),
          " rows and '", specs[i].name, "' has ", std::to_string(bound[i].rows)});
  }
  return bound.empty() ? 0 : bound[0].rows;
}

}  // namespace detail

/// The result of `columns(...)`.
template <class... Columns>
class column_source {
 public:
  static constexpr std::array<column_spec, sizeof...(Columns)> schema{Columns::spec...};
  static constexpr bool is_columnar = true;
  static constexpr bool is_handle = true;

  explicit column_source(std::vector<detail::bound_column> bound)
      : bound_(std::move(bound)), rows_(detail::common_length(schema, bound_)) {}

  [[nodiscard]] std::unique_ptr<scan> open(std::span<column_spec const> wanted) const {
    return detail::make_as<scan, detail::memory_scan>(wanted, schema, bound_, rows_);
  }

 private:
  std::vector<detail::bound_column> bound_;
  std::size_t rows_;
};

/// A random-access range of Hana-adapted structs. Each member is the column of its name.
template <class Range>
concept struct_range =
    detail::indexable<Range const> && detail::hana_struct<std::ranges::range_value_t<Range>>;

namespace mistakes {

template <class Given>
struct not_a_binding {
  static_assert(
      accepts_type<Given>,
      "sinter: columns(...) takes named ranges; write columns(age = ages, job = jobs), or "
      "row(...) for single values");
};

}  // namespace mistakes

namespace detail {

template <class Part>
using is_not_binding = std::negation<boost::mp11::mp_similar<Part, binding<>>>;

template <class... Parts>
constexpr auto find_column_source() {
  using foreign = boost::mp11::mp_copy_if<boost::mp11::mp_list<Parts...>, is_not_binding>;
  if constexpr (boost::mp11::mp_empty<foreign>::value) {
    using source = boost::mp11::mp_append<column_source<>, Parts...>;
    return found<unless<repeated_column_mistake<source>, source>>{};
  } else if constexpr (reported<boost::mp11::mp_front<foreign>>) {
    return found<invalid>{};
  } else {
    return found<mistake<mistakes::not_a_binding<boost::mp11::mp_front<foreign>>>>{};
  }
}

template <class Row, std::size_t Index>
struct member_of {
  static constexpr auto const& of(Row const& row) {
    return boost::hana::second(boost::hana::at_c<Index>(row_access<Row>::accessors))(row);
  }
};

template <struct_range Range>
class struct_source {
  using row_type = std::ranges::range_value_t<Range>;

 public:
  [[gnu::visibility("hidden")]] static constexpr auto schema = row_access<row_type>::schema;
  static constexpr bool is_in_memory = true;

  explicit struct_source(Range const& rows) : rows_(rows) {}

  [[nodiscard]] std::unique_ptr<scan> open(std::span<column_spec const> wanted) const {
    auto const bound = bind_members(std::make_index_sequence<schema.size()>{});
    return make_as<scan, memory_scan>(wanted, schema, bound, std::ranges::size(rows_));
  }

 private:
  template <std::size_t... Index>
  [[nodiscard]] std::array<bound_column, sizeof...(Index)> bind_members(
      std::index_sequence<Index...> /*all*/) const {
    return {bind_member<Index>()...};
  }

  /// A member that is no column type can be there, but cannot be asked for.
  template <std::size_t Index>
  [[nodiscard]] bound_column bind_member() const {
    constexpr element_type type = schema[Index].type;
    if constexpr (type != element_type::none) {
      return bind_column<element_for<type>, member_of<row_type, Index>>(rows_);
    } else {
      return {};
    }
  }

  Range const& rows_;
};

}  // namespace detail

/// An in-memory source: `columns(age = ages, job = jobs)`, with any sized random-access ranges.
template <class... Parts>
auto columns(Parts const&... parts) ->
    typename decltype(detail::find_column_source<Parts...>())::type {
  using source = decltype(columns(parts...));
  if constexpr (reported<source>) {
    return {};
  } else {
    std::vector<detail::bound_column> bound;
    for (auto const part :
         std::initializer_list<std::span<detail::bound_column const>>{parts.bound...}) {
      for (detail::bound_column const& each : part) bound.push_back(each);
    }
    return source(std::move(bound));
  }
}

}  // namespace sinter

#pragma once

#include <sinter/core/buffer.hpp>
#include <sinter/core/source.hpp>
#include <sinter/io/common/name_index.hpp>
#include <sinter/io/common/numbers.hpp>
#include <sinter/io/tfrecord/wire.hpp>

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace sinter::detail::tfrecord {

/// Thrown inside the parser, which does not know where a record came from.
struct bad_feature {
  std::string_view column;
  std::string cause;
};

/// A tile that is only copied from may leave lists of floats unaligned in their records.
enum class tile_use : bool { computing, copying };

/// One column of a tile, filled row by row from features.
class feature_column {
 public:
  feature_column(column_spec const& spec, tile_use use)
      : spec_(spec),
        item_(item_type(spec.type)),
        number_(is_time(item_) ? element_type::int64 : item_),
        item_width_(size_of(item_)),
        from_integers_(converter_to<std::int64_t>(number_)),
        from_floats_(is_time(item_) ? nullptr : converter_to<double>(number_)),
        floats_stay_(use == tile_use::copying && item_ == element_type::float32) {}

  [[nodiscard]] column_spec const& spec() const { return spec_; }
  [[nodiscard]] tile values() const { return {values_.data(), present_.data<bool>()}; }

  void make_room(std::size_t rows) {
    values_.reserve(rows * size_of(spec_.type));
    present_.reserve(rows);
  }

  /// False if the value is missing.
  bool store(std::string_view feature, std::size_t row, workspace& memory) {
    value_list const list = list_in(feature, memory);
    bool const is_present =
        list.kind != feature_kind::none &&
        (is_sequence(spec_.type) ? store_items(list, row, memory) : store_one(list, row, memory));
    present_.data<bool>()[row] = is_present;
    if (!is_present)
      std::memset(values_.data() + row * size_of(spec_.type), 0, size_of(spec_.type));
    return is_present;
  }

 private:
  /// The values of a list, counted and ready for `decode`.
  struct encoded {
    feature_kind kind;
    std::string_view bytes;
    std::size_t count = 0;
  };

  encoded count_values(value_list const& list, workspace& memory) const {
    encoded values{list.kind, list.message};
    if (list.kind == feature_kind::bytes) {
      for_each_first_field(list.message, [&](std::string_view /*text*/) { ++values.count; });
    } else if (values.bytes = packed_numbers(list, memory); list.kind == feature_kind::floats) {
      values.count = values.bytes.size() / sizeof(float);
    } else {
      for (char const byte : values.bytes) values.count += (byte & 0x80) == 0 ? 1 : 0;
    }
    // An empty list has no values of the wrong kind.
    bool const is_readable = list.kind == feature_kind::bytes    ? item_ == element_type::string
                             : list.kind == feature_kind::floats ? from_floats_ != nullptr
                                                                 : from_integers_ != nullptr;
    if (!is_readable && values.count != 0) refuse_kind(list.kind);
    return values;
  }

  bool store_one(value_list const& list, std::size_t row, workspace& memory) {
    encoded const values = count_values(list, memory);
    if (values.count == 0) return false;
    if (values.count > 1) {
      refuse({"it has ", std::to_string(values.count),
              " values; declare the column as a list or a vec"});
    }
    // NaN is how a float says that an integer is missing.
    if (values.kind == feature_kind::floats && !is_real(item_) && is_nan(float_at(values, 0)))
      return false;
    decode(values, values_.data() + row * item_width_);
    return true;
  }

  bool store_items(value_list const& list, std::size_t row, workspace& memory) {
    encoded const values = count_values(list, memory);
    if (values.count == 0 && is_vec(spec_.type)) return false;
    untyped_items& cell = values_.data<untyped_items>()[row];
    cell = {values.bytes.data(), values.count};
    if (floats_stay_ && values.kind == feature_kind::floats) return true;
    auto* const items = memory.allocate<std::uint64_t>((values.count * item_width_ + 7) / 8);
    if (values.count != 0) decode(values, reinterpret_cast<std::byte*>(items));
    cell.first = items;
    return true;
  }

  static float float_at(encoded const& values, std::size_t index) {
    float value = 0;
    std::memcpy(&value, values.bytes.data() + index * sizeof value, sizeof value);
    return value;
  }

  void decode(encoded const& values, std::byte* target) const {
    if (values.kind == feature_kind::bytes) {
      auto* texts = reinterpret_cast<std::string_view*>(target);
      for_each_first_field(values.bytes, [&](std::string_view text) { *texts++ = text; });
    } else if (values.kind == feature_kind::integers) {
      char const* next = values.bytes.data();
      char const* const end = next + values.bytes.size();
      convert(from_integers_, values.count, target, [&](std::size_t /*index*/) {
        return static_cast<std::int64_t>(protozero::decode_varint(&next, end));
      });
    } else if (item_ != element_type::float32) {
      convert(from_floats_, values.count, target,
              [&](std::size_t index) { return double{float_at(values, index)}; });
    } else if (values.count == 1) {
      std::memcpy(target, values.bytes.data(), sizeof(float));  // a fixed size needs no call
    } else {
      std::memcpy(target, values.bytes.data(), values.bytes.size());
    }
  }

  template <class Wide, class ValueAt>
  void convert(converter<Wide> to_item, std::size_t count, std::byte* target,
               ValueAt value_at) const {
    constexpr std::size_t step = 128;
    Wide wide[step];
    for (std::size_t first = 0; first < count; first += step) {
      std::size_t const size = std::min(step, count - first);
      for (std::size_t i = 0; i < size; ++i) wide[i] = value_at(first + i);
      std::size_t const done = to_item(wide, size, target + first * item_width_);
      if (done != size) refuse({conversion_failure(wide[done], number_)});
    }
  }

  [[noreturn, gnu::cold]] void refuse(std::initializer_list<std::string_view> cause) const {
    throw bad_feature{spec_.name, join(cause)};
  }
  [[noreturn, gnu::cold]] void refuse_kind(feature_kind kind) const {
    constexpr std::string_view names[] = {"", "bytes", "float", "int64"};
    refuse({"it is stored as ", names[static_cast<int>(kind)], ", which cannot be read as ",
            name_of(spec_.type)});
  }

  column_spec spec_;
  element_type item_;
  /// A time is a count of its unit.
  element_type number_;
  std::size_t item_width_;
  converter<std::int64_t> from_integers_;
  converter<double> from_floats_;
  bool floats_stay_;
  buffer values_;
  buffer present_;
};

/// Turns serialised tf.Examples into tiles. Text points into the records.
class example_parser {
 public:
  explicit example_parser(std::span<column_spec const> wanted, tile_use use = tile_use::computing)
      : index_(wanted), features_(wanted.size()) {
    columns_.reserve(wanted.size());
    for (column_spec const& spec : wanted) columns_.emplace_back(spec, use);
  }

  /// `record_at(row)` gives a record, and `place_of(row)` says where it is for a message.
  template <class RecordAt, class PlaceOf>
  void parse_tile(std::size_t rows, RecordAt record_at, PlaceOf place_of) {
    memory_.clear();
    for (feature_column& column : columns_) column.make_room(rows);
    std::size_t row = 0;
    try {
      for (; row < rows; ++row) parse(record_at(row), row);
    } catch (bad_feature const& failure) {
      fail({place_of(row), ", column '", failure.column, "': ", failure.cause});
    } catch (protozero::exception const&) {
      fail({place_of(row), ": the record is not a tf.Example"});
    }
  }

  [[nodiscard]] tile column(std::size_t index) const { return columns_[index].values(); }

 private:
  [[gnu::noinline]] void parse(std::string_view record, std::size_t row) {
    std::fill(features_.begin(), features_.end(), std::nullopt);
    for_each_feature(record, memory_, [&](std::string_view name, std::string_view feature) {
      if (std::size_t const i = index_.find(name); i != name_index::absent) features_[i] = feature;
    });
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      bool const is_present = columns_[i].store(features_[i].value_or(""), row, memory_);
      if (!is_present && !columns_[i].spec().optional) refuse_missing(record, i);
    }
  }

  /// The file has no schema, so this is also where a misspelt name shows.
  [[noreturn, gnu::cold]] void refuse_missing(std::string_view record, std::size_t column) {
    std::string cause(missing_value_cause);
    if (!features_[column]) {
      name_list names;
      for_each_feature(record, memory_, [&](std::string_view name, std::string_view /*feature*/) {
        names.add(name);
      });
      cause += join({". The record has no feature of that name; found ", names.text()});
    }
    throw bad_feature{columns_[column].spec().name, cause};
  }

  name_index index_;
  std::vector<feature_column> columns_;
  /// Those of the current record.
  std::vector<std::optional<std::string_view>> features_;
  workspace memory_;
};

}  // namespace sinter::detail::tfrecord

#pragma once

#include <sinter/io/common/numbers.hpp>
#include <sinter/io/files/output.hpp>
#include <sinter/io/tfrecord/framing.hpp>
#include <sinter/io/tfrecord/wire.hpp>

#include <protozero/varint.hpp>

#include <bit>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

namespace sinter {

struct tfrecord_output_options {
  /// tf.Example has no double. This allows such outputs, and rounds them to float.
  bool round_doubles = false;
};

namespace detail::tfrecord {

constexpr std::size_t varint_size(std::uint64_t value) {
  return (static_cast<std::size_t>(std::bit_width(value | 1U)) + 6) / 7;
}
constexpr std::size_t field_size(std::size_t bytes) { return 1 + varint_size(bytes) + bytes; }

inline char* put_varint(char* out, std::uint64_t value) {
  return out + protozero::add_varint_to_buffer(out, value);
}
inline char* start_field(char* out, std::uint32_t number, std::size_t bytes) {
  *out++ = static_cast<char>(nested_field(number));
  return put_varint(out, bytes);
}

/// Thrown inside the writer, which adds the row and the output.
struct unwritable {
  std::string cause;
};

template <class T>
auto stored_value(T value) {
  if constexpr (time_point<T>) {
    return static_cast<std::uint64_t>(value.time_since_epoch().count());
  } else if constexpr (real<T>) {
    if (std::same_as<T, double> && !converts_to<float>(double{value}))
      throw unwritable{"the value is too large for tf.Example's float"};
    return static_cast<float>(value);
  } else {
    if constexpr (std::same_as<T, std::uint64_t>) {
      if (!converts_to<std::int64_t>(value))
        throw unwritable{"the value is too large for tf.Example's int64"};
    }
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(value));
  }
}

/// The values of one feature.
struct value_range {
  column_data const& column;
  std::size_t begin;
  std::size_t end;
};

/// Sizes are worked out first, since protobuf puts each before its message, and moving the bytes
/// afterwards at four levels would cost more than writing them.
template <class T>
void put_feature(std::string_view key, value_range const& values, byte_buffer& bytes) {
  constexpr bool is_text = std::same_as<T, std::string_view>;
  constexpr feature_kind kind = is_text   ? feature_kind::bytes
                                : real<T> ? feature_kind::floats
                                          : feature_kind::integers;
  [[maybe_unused]] T const* const numbers = values.column.values<T>();
  std::size_t content = real<T> ? (values.end - values.begin) * sizeof(float) : 0;
  for (std::size_t i = values.begin; i < values.end; ++i) {
    if constexpr (is_text) content += field_size(values.column.text(i).size());
    if constexpr (kind == feature_kind::integers) content += varint_size(stored_value(numbers[i]));
  }
  bool const is_packed = !is_text && content != 0;
  std::size_t const list = is_packed ? field_size(content) : content;
  std::size_t const entry = key.size() + field_size(field_size(list));

  char* out = start_field(bytes.room(field_size(entry)), 1, entry);
  out += key.copy(out, key.size());
  out = start_field(out, 2, field_size(list));
  out = start_field(out, static_cast<std::uint32_t>(kind), list);
  if (is_packed) out = start_field(out, 1, content);
  for (std::size_t i = values.begin; i < values.end; ++i) {
    if constexpr (is_text) {
      std::string_view const text = values.column.text(i);
      out = start_field(out, 1, text.size());
      out += text.copy(out, text.size());
    } else if constexpr (real<T>) {
      float const value = stored_value(numbers[i]);
      std::memcpy(out, &value, sizeof value);
      out += sizeof value;
    } else {
      out = put_varint(out, stored_value(numbers[i]));
    }
  }
  bytes.end_at(out);
}

/// A feature of no kind, which has no value.
inline void put_name(std::string_view key, byte_buffer& bytes) {
  std::size_t const entry = key.size() + field_size(0);
  char* const out = start_field(bytes.room(field_size(entry)), 1, entry);
  bytes.end_at(start_field(out + key.copy(out, key.size()), 2, 0));
}

/// One tf.Example for each row. A missing value has no feature, except that the first record names
/// every output, so that a reader can tell one without values from a misspelling.
class example_writer final : public file_writer {
 public:
  example_writer(std::string const& path, std::span<column_spec const> columns)
      : file_writer(path), path_(path) {
    for (column_spec const& spec : columns) {
      feature& added =
          features_.emplace_back(spec.name, std::string(field_size(spec.name.size()), 0));
      spec.name.copy(start_field(added.key.data(), 1, spec.name.size()), spec.name.size());
      visit_scalar(spec.type, [&]<class T>(found<T>) { added.put = put_feature<T>; });
    }
  }

 private:
  struct feature {
    feature(std::string_view output, std::string field) : name(output), key(std::move(field)) {}

    std::string_view name;
    /// The name as the first field of an entry.
    std::string key;
    void (*put)(std::string_view key, value_range const& values, byte_buffer& bytes) = nullptr;
  };

  void encode(output_chunk const& chunk, byte_buffer& out) const override {
    // The features go after a guess at the size of their length, which the last row rarely gets
    // wrong.
    std::size_t head = header_bytes + 2;
    for (std::size_t row = chunk.begin; row < chunk.end; ++row) {
      std::size_t const start = out.size();
      out.end_at(out.room(head) + head);
      put_features(chunk, row, out);

      std::size_t const size = out.size() - start - head;
      std::size_t const guessed = std::exchange(head, header_bytes + field_size(size) - size);
      if (size >= std::size_t{1} << 31U)
        fail({place(chunk, row), ": a tf.Example cannot hold more than 2 GiB"});
      out.room(protozero::max_varint_length + checksum_bytes);
      char* const record = out.data() + start;
      if (head != guessed) std::memmove(record + head, record + guessed, size);
      start_field(record + header_bytes, 1, size);
      write_frame(record, field_size(size));
      out.resize(start + head + size + checksum_bytes);
    }
  }

  void put_features(output_chunk const& chunk, std::size_t row, byte_buffer& out) const {
    for (std::size_t i = 0; i < features_.size(); ++i) {
      column_data const& column = chunk.column(i);
      if (!column.present(row)) {
        if (chunk.first_row == 0 && row == chunk.begin) put_name(features_[i].key, out);
        continue;
      }
      auto const* const offsets = column.values<std::uint64_t>();
      value_range const values = is_sequence(column.type())
                                     ? value_range{column.items(), offsets[row], offsets[row + 1]}
                                     : value_range{column, row, row + 1};
      try {
        features_[i].put(features_[i].key, values, out);
      } catch (unwritable const& failure) {
        fail({place(chunk, row), ", output '", features_[i].name, "': ", failure.cause});
      }
    }
  }

  [[nodiscard, gnu::cold]] std::string place(output_chunk const& chunk, std::size_t row) const {
    return join({path_, ", row ", std::to_string(chunk.first_row + row - chunk.begin)});
  }

  std::string path_;
  std::vector<feature> features_;
};

}  // namespace detail::tfrecord

/// The result of `to_tfrecord(...)`.
struct tfrecord_target {
  std::string path;
  tfrecord_output_options options;

  [[nodiscard]] std::unique_ptr<table_writer> open_writer(
      std::span<column_spec const> columns) const {
    for (column_spec const& spec : columns) {
      if (item_type(spec.type) != element_type::float64 || options.round_doubles) continue;
      fail({path, ", output '", spec.name,
            "': tf.Example has no double; cast it to float, or set .round_doubles"});
    }
    return std::make_unique<detail::tfrecord::example_writer>(path, columns);
  }
};

/// A TFRecord file of tf.Examples as a target. A name that ends in ".gz" makes it gzip.
inline tfrecord_target to_tfrecord(std::string path, tfrecord_output_options options = {}) {
  return {std::move(path), options};
}

}  // namespace sinter

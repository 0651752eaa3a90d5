#pragma once

#include <sinter/core/schema.hpp>
#include <sinter/core/xxh3.hpp>
#include <sinter/runtime/statistics.hpp>
#include <sinter/runtime/witnesses/observer.hpp>

#include <cstring>
#include <limits>
#include <map>
#include <string>

// Chooses a few of the rows that an operation is given, and writes them as a witness's inputs.

namespace sinter::detail {

/// Text with the length, spaces, punctuation and letter case of `text`, and nothing else of it.
/// With `has_plain_digits`, every digit is 1, which still makes a valid date or time.
inline std::string masked(std::string_view text, bool has_plain_digits) {
  constexpr std::string_view letters = "qzjxkvwgbpfyhdm";
  constexpr std::string_view digits = "7391582";
  std::string shape(text);
  for (std::size_t at = 0; at < shape.size(); ++at) {
    char& each = shape[at];
    auto const byte = static_cast<unsigned char>(each);
    char const letter = letters[at % letters.size()];
    if (each >= 'a' && each <= 'z') {
      each = letter;
    } else if (each >= 'A' && each <= 'Z') {
      each = static_cast<char>(letter - 'a' + 'A');
    } else if (each >= '0' && each <= '9') {
      each = has_plain_digits ? '1' : digits[at % digits.size()];
    } else if (byte >= 0x80) {
      // One character for each length that UTF-8 has.
      each = byte >= 0xF0 ? '\xF1' : byte >= 0xE0 ? '\xE3' : byte >= 0xC0 ? '\xC3' : '\xA9';
    }
  }
  return shape;
}

/// One row of an input.
struct observed_cell {
  void const* value;
  element_type type;

  static observed_cell of(observed_input const& input, std::size_t row) {
    bool const is_missing =
        input.present != nullptr && static_cast<char const*>(input.present)[row] == 0;
    return {
        is_missing ? nullptr : static_cast<char const*>(input.values) + row * size_of(input.type),
        input.type};
  }

  [[nodiscard]] untyped_items items() const { return *static_cast<untyped_items const*>(value); }
  [[nodiscard]] observed_cell item(std::size_t index) const {
    return of({items().first, nullptr, item_type(type), true}, index);
  }
  [[nodiscard]] std::string_view bytes() const {
    if (type == element_type::string) return *static_cast<std::string_view const*>(value);
    return {static_cast<char const*>(value), size_of(type)};
  }

  [[nodiscard]] std::uint64_t hash() const {
    if (value == nullptr) return 0;
    if (!is_sequence(type)) return xxh3(bytes());
    std::uint64_t all = 1;
    for (std::size_t i = 0; i < items().count; ++i) all = mix(all, item(i).hash());
    return all;
  }

  /// NaN unless it is one number.
  [[nodiscard]] double as_number() const {
    using enum element_type;
    if (value == nullptr || type < int8 || type > float64)
      return std::numeric_limits<double>::quiet_NaN();
    if (type == float32) return *static_cast<float const*>(value);
    if (type == float64) return *static_cast<double const*>(value);
    std::uint64_t bits = 0;
    std::size_t const unused = 64 - 8 * size_of(type);
    std::memcpy(&bits, value, size_of(type));
    if (type >= uint8) return static_cast<double>(bits);
    return static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused);
  }

  void write(byte_writer& out, bool has_plain_digits) const {
    if (is_sequence(type)) {
      out(std::uint64_t{items().count});
      for (std::size_t i = 0; i < items().count; ++i) item(i).write(out, has_plain_digits);
    } else if (type == element_type::string) {
      out(masked(bytes(), has_plain_digits));
    } else {
      out.raw(value, size_of(type));
    }
  }
};

/// The distinct rows with the least hashes, and those with the least and the greatest number, where
/// a limit that has been moved will show. None of that depends on the order in which rows come.
template <class = void>
class row_sample {
 public:
  void add(std::span<observed_input const> inputs, std::size_t rows, statistics const& fitted) {
    std::uint64_t shared = 0;
    for (observed_input const& input : inputs) {
      if (!input.is_row) shared = mix(shared, fingerprint_of_statistic(input.values, fitted));
    }
    for (std::size_t row = 0; row < rows; ++row) {
      ranked next{std::numeric_limits<double>::quiet_NaN(), shared};
      for (observed_input const& input : inputs) {
        if (!input.is_row) continue;
        observed_cell const cell = observed_cell::of(input, row);
        next.hash = mix(next.hash, cell.hash());
        if (is_nan(next.number)) next.number = cell.as_number();
      }
      consider(next, [&] { return written(inputs, row, next.hash % 2 == 0, fitted); });
    }
  }

  /// Each row's bytes, by its hash.
  [[nodiscard]] std::map<std::uint64_t, std::string> rows() const {
    std::map<std::uint64_t, std::string> all = by_hash_;
    for (extreme const* each : {&least_, &greatest_}) {
      if (!each->bytes.empty()) all.emplace(each->rank.hash, each->bytes);
    }
    return all;
  }

 private:
  static constexpr std::size_t capacity = 12;
  /// A row cannot be cut short, since a function may count on its length.
  static constexpr std::size_t most_bytes = std::size_t{16} << 10U;

  struct ranked {
    double number;
    std::uint64_t hash;

    auto operator<=>(ranked const&) const = default;
  };

  struct extreme {
    ranked rank;
    std::string bytes{};
  };

  template <class Write>
  void consider(ranked next, Write write) {
    bool const is_low = by_hash_.size() < capacity || next.hash < by_hash_.rbegin()->first;
    bool const is_new = is_low && !by_hash_.contains(next.hash);
    bool const is_least = next < least_.rank;
    bool const is_greatest = next > greatest_.rank;
    if (!is_new && !is_least && !is_greatest) return;
    std::string const bytes = write();
    if (bytes.size() > most_bytes) return;
    if (is_least) least_ = {next, bytes};
    if (is_greatest) greatest_ = {next, bytes};
    if (is_new) by_hash_.emplace(next.hash, bytes);
    if (by_hash_.size() > capacity) by_hash_.erase(by_hash_.rbegin()->first);
  }

  static fingerprint fingerprint_of_statistic(void const* value, statistics const& fitted) {
    int node = 0;
    while (fitted[node].get() != value) ++node;
    return fitted.graph().nodes[node].hash;
  }

  static std::string written(std::span<observed_input const> inputs, std::size_t row,
                             bool has_plain_digits, statistics const& fitted) {
    byte_writer out;
    for (observed_input const& input : inputs) {
      if (!input.is_row) {
        out(fingerprint_of_statistic(input.values, fitted));
        continue;
      }
      observed_cell const cell = observed_cell::of(input, row);
      out(cell.value != nullptr);
      if (cell.value != nullptr) cell.write(out, has_plain_digits);
    }
    return out.bytes();
  }

  std::map<std::uint64_t, std::string> by_hash_;
  extreme least_{{std::numeric_limits<double>::infinity(), 0}};
  extreme greatest_{{-std::numeric_limits<double>::infinity(), 0}};
};

}  // namespace sinter::detail

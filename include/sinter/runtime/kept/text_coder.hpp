#pragma once

#include <sinter/core/token_map.hpp>
#include <sinter/runtime/box.hpp>
#include <sinter/runtime/kept/tile_store.hpp>

namespace sinter::detail {

/// Numbers the tokens that one thread meets in one column, for as long as they are few.
class text_coder {
 public:
  static constexpr std::size_t most_tokens = tile_rows / 2;

  /// `coder` is empty at first. Returns null once there are too many tokens.
  static text_codes const* code_with(box& coder, tile const& text, std::size_t rows,
                                     tile_store& store) {
    if (coder.empty()) coder = box::make<text_coder>();
    return coder.as<text_coder>().code(text, rows, store);
  }

 private:
  static constexpr std::size_t run_rows = 512;

  text_codes const* code(tile const& text, std::size_t rows, tile_store& store) {
    if (is_full_) return nullptr;
    auto* const codes = store.allocate<std::uint16_t>((rows / run_rows + 1) * run_rows);
    if (text.codes == nullptr) {
      code_all({static_cast<std::string_view const*>(text.values), rows}, codes, store);
    } else {
      std::uint16_t renumbered[most_tokens];
      code_all(text.codes->distinct, renumbered, store);
      for (std::size_t row = 0; row < rows && !is_full_; ++row)
        codes[row] = renumbered[text.codes->of_row[row]];
    }
    if (is_full_) return nullptr;
    auto* const both = store.allocate<text_codes>(1);
    *both = {{tokens_, numbers_.size()}, codes};
    return both;
  }

  /// `codes` has room for whole runs.
  void code_all(std::span<std::string_view const> tokens, std::uint16_t* codes, tile_store& store) {
    for (std::size_t first = 0; first < tokens.size() && !is_full_; first += run_rows)
      code_run(tokens.subspan(first, std::min(run_rows, tokens.size() - first)), codes + first,
               store);
  }

  void code_run(std::span<std::string_view const> run, std::uint16_t* __restrict codes,
                tile_store& store) {
    std::int32_t ids[run_rows];
    std::fill(ids + run.size(), ids + run_rows, 0);
    numbers_.find_ids(run.data(), run.size(), ids);
    std::int32_t any_bits = 0;
    for (std::size_t i = 0; i < run_rows; ++i) {
      any_bits |= ids[i];
      codes[i] = static_cast<std::uint16_t>(ids[i]);
    }
    for (std::size_t i = 0; any_bits < 0 && i < run.size(); ++i) {
      if (ids[i] < 0) codes[i] = number_of(run[i], store);
    }
  }

  [[gnu::noinline]] std::uint16_t number_of(std::string_view token, tile_store& store) {
    std::int32_t known = 0;
    numbers_.find_ids(&token, 1, &known);
    if (known >= 0) return static_cast<std::uint16_t>(known);
    std::size_t const number = numbers_.size();
    is_full_ = number == most_tokens;
    if (is_full_) return 0;
    if (number == room_) {
      // Earlier tiles go on using the shorter list.
      room_ = 2 * room_ + 16;
      tokens_ = std::copy_n(tokens_, number, store.allocate<std::string_view>(room_)) - number;
    }
    tokens_[number] = token;
    store.own_text({tokens_ + number, 1});
    auto const value = static_cast<std::int64_t>(number + 1);
    numbers_.add(&token, 1, &value);
    return static_cast<std::uint16_t>(number);
  }

  /// Each number plus 1.
  token_map numbers_;
  std::string_view* tokens_ = nullptr;
  std::size_t room_ = 0;
  bool is_full_ = false;
};

/// Null for a plan without text, which then need not compile the coder.
using code_function = decltype(&text_coder::code_with);

}  // namespace sinter::detail

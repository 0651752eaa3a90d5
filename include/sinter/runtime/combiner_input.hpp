#pragma once

#include <sinter/core/buffer.hpp>
#include <sinter/core/error.hpp>
#include <sinter/core/simd.hpp>
#include <sinter/core/tally.hpp>
#include <sinter/core/tile.hpp>
#include <sinter/expr/combine.hpp>

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>
#include <tuple>
#include <utility>

// Hands a tile to a combiner: without the rows that are missing or NaN, and with the items of lists
// pooled if it takes single values.

namespace sinter::detail {

template <class Value, bool DropNan>
struct combiner_input {
  using type = typename Value::type;
  static constexpr bool drops_nan = DropNan && real<type>;
  static constexpr bool may_drop = Value::optional || drops_nan;

  type const* values;
  bool const* present;

  explicit combiner_input(tile const& column)
      : values(static_cast<type const*>(column.values)), present(column.present) {}

  [[nodiscard]] bool usable(std::size_t row) const {
    return (int{!Value::optional || present[row]} & int{!drops_nan || !is_nan(values[row])}) != 0;
  }

  /// It may look at the padding, which at worst costs a needless copy.
  [[nodiscard]] bool all_usable(std::size_t rows) const {
    if (Value::optional && std::memchr(present, 0, rows) != nullptr) return false;
    int nans = 0;
    for (std::size_t first = 0; drops_nan && first < rows; first += block_rows) {
      prefetch_beyond<block_rows * sizeof(type)>(values + first);
      for (std::size_t i = 0; i < block_rows; ++i) nans |= int{is_nan(values[first + i])};
    }
    return nans == 0;
  }

  /// Whether the block of lists after `row` is whole, and has no gaps between its items.
  [[nodiscard]] bool lie_end_to_end(std::size_t row) const {
    if (usable_bits(row + 1) != ~std::uint64_t{0}) return false;
    auto const address = [](void const* at) { return reinterpret_cast<std::uintptr_t>(at); };
    std::uintptr_t gaps = 0;
    for (type const* cell = values + row; cell != values + row + block_rows; ++cell)
      gaps |= (address(cell->first) + cell->count * sizeof((*cell)[0])) ^ address(cell[1].first);
    return gaps == 0;
  }

  /// A bit for each usable row of the block that starts at `first`.
  [[nodiscard, gnu::always_inline]] std::uint64_t usable_bits(std::size_t first) const {
    std::uint64_t bits = ~std::uint64_t{0};
    if constexpr (Value::optional)
      bits = equal_bits(reinterpret_cast<char const*>(present + first), 1);
    if constexpr (drops_nan) {
      char nans[block_rows];
      for (std::size_t i = 0; i < block_rows; ++i) nans[i] = is_nan(values[first + i]);
      bits &= equal_bits(nans, 0);
    }
    return bits;
  }
};

template <class Combiner, class... Cells>
concept takes_cells = requires(typename Combiner::State state, std::span<Cells const>... batch) {
  Combiner::add(state, batch...);
};

/// Room for one column of a tile.
inline constexpr std::size_t column_bytes = tile_rows * sizeof(std::string_view);

template <class Combiner, class Indices, class... Values>
struct tile_adder;

template <class Combiner, std::size_t... Index, class... Values>
struct tile_adder<Combiner, std::index_sequence<Index...>, Values...> {
  using state = typename Combiner::State;

  static tally add(state& into, tile const* inputs, std::size_t rows, buffer& scratch) {
    if constexpr (takes_cells<Combiner, typename Values::type...>) {
      return add_rows(into, rows, scratch, 0, input<Values>(inputs[Index])...);
    } else {
      return add_items(into, rows, scratch, input<Values>(inputs[Index])...);
    }
  }

 private:
  template <class Value>
  using input = combiner_input<Value, !skips_nan<Combiner>>;

  template <class T>
  static T* column_in(buffer const& scratch, std::size_t index) {
    return reinterpret_cast<T*>(scratch.data() + index * column_bytes);
  }

  /// Uses the columns of `scratch` from `first` on.
  template <class... Inputs>
  static tally add_rows(state& into, std::size_t rows, buffer& scratch, std::size_t first,
                        Inputs... inputs) {
    std::size_t kept = rows;
    if constexpr ((Inputs::may_drop || ...)) {
      if (!(inputs.all_usable(rows) && ...)) {
        scratch.reserve((first + sizeof...(Inputs)) * column_bytes);
        kept = 0;
        for (std::size_t row = 0; row < rows; row += block_rows) {
          std::uint64_t const exist =
              ~std::uint64_t{0} >> (block_rows - std::min(block_rows, rows - row));
          std::uint64_t const usable = (exist & ... & inputs.usable_bits(row));
          (copy_chosen(inputs.values + row, usable,
                       column_in<typename Inputs::type>(scratch, first + Index) + kept),
           ...);
          kept += static_cast<std::size_t>(std::popcount(usable));
        }
        ((inputs.values = column_in<typename Inputs::type>(scratch, first + Index)), ...);
      }
    }
    if (kept != 0) kept = add_counted<Combiner>(into, std::span(inputs.values, kept)...);
    return {kept, rows - kept};
  }

  template <class... Inputs>
  static tally add_items(state& into, std::size_t rows, buffer& scratch, Inputs... inputs) {
    scratch.reserve(2 * sizeof...(Inputs) * column_bytes);
    tally counted;
    std::size_t waiting = 0;
    auto const flush = [&] {
      counted += add_rows(into, std::exchange(waiting, 0), scratch, sizeof...(Inputs),
                          input<per_row<item_of<typename Inputs::type>, false>>(
                              {column_in<void>(scratch, Index)})...);
    };
    for (std::size_t row = 0; row < rows; ++row) {
      if (!(inputs.usable(row) && ...)) {
        ++counted.missing;
        continue;
      }
      std::tuple cells(inputs.values[row]...);
      if constexpr (sizeof...(Inputs) == 1)
        join_following(row, rows, std::get<0>(cells), inputs...);
      std::size_t const length = common_length(std::get<Index>(cells)...);
      for (std::size_t done = 0; done < length;) {
        std::size_t const count = std::min(length - done, tile_rows - waiting);
        if constexpr ((sequence<typename Inputs::type> && ...)) {
          if (count == tile_rows) {  // a whole batch needs no copy
            counted += add_rows(into, count, scratch, sizeof...(Inputs),
                                input<per_row<item_of<typename Inputs::type>, false>>(
                                    {std::get<Index>(cells).data() + done})...);
            done += count;
            continue;
          }
        }
        (spread(std::get<Index>(cells), done, count,
                column_in<item_of<typename Inputs::type>>(scratch, Index) + waiting),
         ...);
        done += count;
        waiting += count;
        if (waiting == tile_rows) flush();
      }
    }
    flush();
    return counted;
  }

  /// Extends `run` by the rows after `row` that lie end to end with it, and moves to the last.
  template <class Input>
  static void join_following(std::size_t& row, std::size_t rows, typename Input::type& run,
                             Input const& input) {
    // Only at the start of a tile: lists that lie apart there would fail the test again and again.
    bool const is_first = row == 0;
    for (; is_first && row + block_rows < rows && input.lie_end_to_end(row); row += block_rows)
      run.count = static_cast<std::size_t>(input.values[row + block_rows].end() - run.begin());
    while (row + 1 < rows && input.usable(row + 1) &&
           extend(run, input.values[row + 1], sizeof run[0])) {
      ++row;
    }
  }

  template <class... Cells>
  static std::size_t common_length(Cells const&... cells) {
    std::size_t least = ~std::size_t{0};
    std::size_t most = 0;
    auto const measure = [&]<class Cell>(Cell const& cell) {
      if constexpr (sequence<Cell>) {
        least = std::min(least, cell.size());
        most = std::max(most, cell.size());
      }
    };
    (measure(cells), ...);
    if (least != most) {
      fail<undefined_statistic>({"a row has ", std::to_string(least), " values in one input and ",
                                 std::to_string(most), " in another"});
    }
    return most;
  }

  template <class Cell>
  static void spread(Cell const& cell, std::size_t first, std::size_t count, item_of<Cell>* out) {
    if constexpr (sequence<Cell>) {
      std::copy_n(cell.data() + first, count, out);
    } else {
      std::fill_n(out, count, cell);
    }
  }
};

}  // namespace sinter::detail

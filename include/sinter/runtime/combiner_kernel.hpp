#pragma once

#include <sinter/runtime/box.hpp>
#include <sinter/runtime/combiner_input.hpp>
#include <sinter/runtime/kept/code_counts.hpp>
#include <sinter/runtime/row_hashes.hpp>

#include <utility>

namespace sinter::detail {

/// What a box of a combiner holds.
template <class State>
struct tallied {
  State state{};
  tally counted;
};

template <class Combiner, class... Inputs>
concept counts_codes =
    (std::same_as<typename Inputs::type, std::string_view> && ...) &&
    requires(typename Combiner::State& state, std::span<typename Inputs::type const>... tokens,
             std::int64_t const* times) { Combiner::add_repeated(state, tokens..., times); };

/// The code for an accumulate, a merge or an extract.
struct combiner_kernel {
  /// `create` and `merge` are there for an accumulate and for a merge.
  box (*create)() = nullptr;
  void (*add)(box const& state, tile const* inputs, std::size_t rows, std::uint64_t first_row,
              buffer& scratch) = nullptr;
  void (*seal)(box const& state) = nullptr;
  void (*merge)(box const& into, box const& from) = nullptr;
  box (*extract)(box const& state, fit_settings settings, tally& counted) = nullptr;
  bool order_free = false;
  bool takes_codes = false;

  template <class Op>
  static constexpr combiner_kernel of() {
    constexpr op_kind kind = Op::info.kind;
    if constexpr (kind == op_kind::accumulate) {
      return for_accumulate(Op{});
    } else if constexpr (kind == op_kind::merge) {
      return {.create = &create_state<typename Op::combiner::State>,
              .merge = &merge_states<typename Op::combiner>};
    } else if constexpr (kind == op_kind::extract) {
      return {.extract = &extract_result<typename Op::combiner>};
    } else {
      return {};
    }
  }

 private:
  template <class Combiner>
  using held = tallied<typename Combiner::State>;

  template <class Combiner, class... Inputs>
  static constexpr combiner_kernel for_accumulate(ops::accumulate<Combiner, Inputs...> /*op*/) {
    using state = typename Combiner::State;
    combiner_kernel kernel{.create = &create_state<state>,
                           .add = &add_tile<Combiner, Inputs...>,
                           .merge = &merge_states<Combiner>,
                           .order_free = is_order_free<Combiner>,
                           .takes_codes = counts_codes<Combiner, Inputs...>};
    if constexpr (sealable<Combiner>) {
      kernel.seal = [](box const& each) { Combiner::seal(each.as<tallied<state>>().state); };
    }
    return kernel;
  }

  template <class State>
  static box create_state() {
    return box::make<tallied<State>>();
  }

  template <class Combiner, class... Inputs>
  static void add_tile(box const& state, tile const* inputs, std::size_t rows,
                       [[maybe_unused]] std::uint64_t first_row, buffer& scratch) {
    using adder = tile_adder<Combiner, std::index_sequence_for<Inputs...>, Inputs...>;
    auto& both = state.as<held<Combiner>>();
    if constexpr (remembers_rows<Combiner>) {
      scratch.reserve(rows * sizeof(std::uint64_t));
      std::span const hashes(scratch.data<std::uint64_t>(), rows);
      std::fill(hashes.begin(), hashes.end(), 0);
      add_row_hashes<Inputs...>(inputs, hashes);
      both.state.parts.add(hashes, first_row);
    }
    if constexpr (counts_codes<Combiner, Inputs...>) {
      if (inputs[0].codes != nullptr) {
        code_counts const found(inputs[0], rows, scratch);
        Combiner::add_repeated(both.state, {found.tokens, found.size}, found.times);
        both.counted += {found.values, rows - found.values};
        return;
      }
    }
    both.counted += adder::add(both.state, inputs, rows, scratch);
  }

  template <class Combiner>
  static void merge_states(box const& into, box const& from) {
    auto& total = into.as<held<Combiner>>();
    auto& part = from.as<held<Combiner>>();
    total.counted += part.counted;
    Combiner::merge(total.state, std::move(part.state));
  }

  template <class Combiner>
  static box extract_result(box const& state, fit_settings settings, tally& counted) {
    auto const& both = state.as<held<Combiner>>();
    counted = both.counted;
    return box::of_statistic(extract_under<Combiner>(settings, both.state));
  }
};

}  // namespace sinter::detail

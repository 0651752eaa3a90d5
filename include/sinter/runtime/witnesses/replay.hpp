#pragma once

#include <sinter/core/xxh3.hpp>
#include <sinter/runtime/combiner_input.hpp>
#include <sinter/runtime/statistics.hpp>
#include <sinter/runtime/witnesses/witness.hpp>

#include <cmath>
#include <limits>
#include <tuple>

// Runs a user's function or combiner on the inputs of a witness.

namespace sinter::detail {

/// Reads a witness's inputs, as `row_sample` wrote them.
class witness_reader {
 public:
  witness_reader(std::string_view inputs, statistics const& fitted)
      : bytes_(inputs), fitted_(fitted) {}

  /// False if the inputs are malformed, or need a statistic that is not at hand.
  [[nodiscard]] bool ok() const { return bytes_.ok(); }
  [[nodiscard]] bool at_end() const { return bytes_.at_end(); }
  [[nodiscard]] call_site site() { return {.memory = &memory_, .settings = fitted_.settings()}; }

  /// A `maybe` for a row's cell, or a pointer to a statistic.
  template <class Value>
  auto next() {
    using type = typename Value::type;
    if constexpr (Value::is_row) {
      maybe<type> cell{};
      bytes_(cell.present);
      if (cell.present) read(cell.value);
      if (!cell.present && !Value::optional) bytes_.reject();
      return cell;
    } else {
      return static_cast<type const*>(next_statistic(type_code<Value>));
    }
  }

 private:
  template <class T>
  void read(T& value) {
    if constexpr (sequence<T>) {
      std::size_t const count = bytes_.count(1);
      auto* const items = memory_.allocate<item_of<T>>(count);
      for (std::size_t i = 0; i < count; ++i) read(items[i]);
      value = {items, count};
    } else if constexpr (time_point<T>) {
      typename T::rep ticks = 0;
      bytes_(ticks);
      value = T(typename T::duration(ticks));
    } else {
      bytes_(value);
    }
  }

  void const* next_statistic(fingerprint type) {
    fingerprint hash = 0;
    bytes_(hash);
    graph_view const& graph = fitted_.graph();
    int const node = find_by_hash(graph, hash);
    if (node != no_node && graph.op(node).result_type == type && !fitted_[node].empty())
      return fitted_[node].get();
    bytes_.reject();
    return nullptr;
  }

  byte_reader bytes_;
  statistics const& fitted_;
  workspace memory_;
};

template <class T>
void write_result(T const& value, byte_writer& out) {
  if constexpr (sequence<T>) {
    out(std::uint64_t{value.size()});
    for (auto const& item : value) out(item);
  } else if constexpr (time_point<T>) {
    out(value.time_since_epoch().count());
  } else if constexpr (serializable<T> || element<T>) {
    out(value);
  }
}

template <class T>
maybe<T> const& as_argument(maybe<T> const& cell) {
  return cell;
}

template <class T>
certain<T> as_argument(T const* statistic) {
  return {*statistic};
}

/// The code that replays the witnesses of an operation of the user's.
struct witness_kernel {
  op_info const* info = nullptr;
  void (*replay)(witness_reader& inputs, byte_writer& result) = nullptr;

  static constexpr bool includes_fused = true;

  template <class Op>
  static constexpr witness_kernel of() {
    if constexpr (Op::info.is_users) return {&info_of<Op>, replay_of(Op{})};
    return {};
  }

 private:
  template <template <class...> class Kind, class Function, class... Inputs>
  static constexpr auto replay_of(Kind<Function, Inputs...> /*op*/) {
    return &replay_function<Function, Inputs...>;
  }

  /// A combiner may throw, and what it has fitted is in the file, so a server without exceptions
  /// does without it.
  template <class Combiner, class... Inputs>
  static constexpr decltype(replay) replay_of(ops::accumulate<Combiner, Inputs...> /*op*/) {
#if defined(__cpp_exceptions)
    return &replay_combiner<Combiner, Inputs...>;
#else
    return nullptr;
#endif
  }

  template <class Function, class... Inputs>
  static void replay_function(witness_reader& inputs, byte_writer& result) {
    std::tuple<decltype(inputs.next<Inputs>())...> const arguments{inputs.next<Inputs>()...};
    if (!inputs.ok()) return;
    auto const call = [&](auto const&... each) {
      return caller<Function>::call(inputs.site(), as_argument(each)...);
    };
    auto const got = std::apply(call, arguments);
    result(got.ok, got.present);
    if (got.ok && got.present) write_result(got.value, result);
  }

  /// A tile of one row.
  template <class T>
  struct single_row {
    T values[block_rows];
    bool present[block_rows];

    explicit single_row(maybe<T> const& cell) : values{cell.value}, present{cell.present} {}
  };

  /// The rows go to two states in turn, so that `merge` has work too.
  template <class Combiner, class... Inputs>
  static void replay_combiner(witness_reader& inputs, byte_writer& result) {
    using adder = tile_adder<Combiner, std::index_sequence_for<Inputs...>, Inputs...>;
    std::vector<typename Combiner::State> states(2);
    buffer scratch;
    for (std::size_t row = 0; !inputs.at_end(); ++row) {
      std::tuple<single_row<typename Inputs::type>...> const cells{inputs.next<Inputs>()...};
      if (!inputs.ok()) return;
      auto const add = [&](auto const&... each) {
        tile const tiles[] = {{each.values, each.present}...};
        adder::add(states[row % 2], tiles, 1, scratch);
      };
      std::apply(add, cells);
    }
    if constexpr (sealable<Combiner>) {
      for (auto& state : states) Combiner::seal(state);
    }
    Combiner::merge(states[0], std::move(states[1]));
    write_result(Combiner::extract(std::as_const(states[0])), result);
  }
};

enum class replay_status : std::uint8_t { gave_result, threw, lacks_inputs };

template <class = void>
[[gnu::noinline]] replay_status replay(witness_kernel const& kernel, std::string_view inputs,
                                       statistics const& fitted, witnessed_result& result) {
  constexpr std::size_t most_reals = 256;
  if (kernel.replay == nullptr) return replay_status::lacks_inputs;
  witness_reader reader(inputs, fitted);
  result = {};
  byte_writer exact;
  byte_writer reals;
  exact.set_reals_aside(reals);
#if defined(__cpp_exceptions)
  try {
    kernel.replay(reader, exact);
  } catch (...) {
    return replay_status::threw;
  }
#else
  kernel.replay(reader, exact);
#endif
  result.exact = xxh3(exact.bytes(), reals.bytes().size() / sizeof(double));
  for (byte_reader next(reals.bytes()); !next.at_end() && result.reals.size() < most_reals;)
    next(result.reals.emplace_back());
  return reader.ok() ? replay_status::gave_result : replay_status::lacks_inputs;
}

/// Another build may round the last bits of a float in another way.
inline bool agrees(witness const& expected, witnessed_result const& got) {
  constexpr double tolerance = 0x1p-20;
  std::vector<double> const& reals = expected.result.reals;
  if (got.exact != expected.result.exact || got.reals.size() != reals.size()) return false;
  for (std::size_t i = 0; i < reals.size(); ++i) {
    if (got.reals[i] == reals[i] || (is_nan(got.reals[i]) && is_nan(reals[i]))) continue;
    double const slack =
        tolerance * (std::abs(reals[i]) + expected.scale / 8) + std::numeric_limits<float>::min();
    if (!std::isfinite(slack) || !(std::abs(got.reals[i] - reals[i]) <= slack)) return false;
  }
  return true;
}

/// The operation that no longer gives what a witness says, or null. `kernels` go by operation.
template <class = void>
[[gnu::noinline]] op_info const* find_changed(std::vector<witness> const& witnesses,
                                              statistics const& fitted,
                                              witness_kernel const* kernels) {
  for (witness const& each : witnesses) {
    op_info const* changed = nullptr;
    // A template can make several functions with one definition. The witness is of one of them.
    for (int op = 0; op < fitted.graph().op_count; ++op) {
      op_info const* const info = kernels[op].info;
      if (info == nullptr || info->definition != each.op) continue;
      witnessed_result got;
      replay_status const status = replay(kernels[op], each.inputs, fitted, got);
      bool const passes = status == replay_status::lacks_inputs ||
                          (status == replay_status::gave_result && agrees(each, got));
      changed = passes ? nullptr : info;
      if (passes) break;
    }
    if (changed != nullptr) return changed;
  }
  return nullptr;
}

template <class Plan>
std::string check_witnesses(std::string_view section, statistics const& fitted) {
  op_info const* const changed =
      find_changed(witnesses_in(section), fitted, kernel_table<witness_kernel, Plan>::kernels);
  if (changed == nullptr) return {};
  return join({changed->kind == op_kind::accumulate ? "combiner '" : "function '", changed->name,
               "' has changed since this was fitted: it gives another result for the same input; "
               "restore it, or raise its version and fit again"});
}

}  // namespace sinter::detail

#pragma once

#include <sinter/core/hash_index.hpp>
#include <sinter/core/simd.hpp>
#include <sinter/core/tile.hpp>
#include <sinter/expr/columns_of.hpp>
#include <sinter/runtime/call_tree.hpp>
#include <sinter/runtime/kernel_table.hpp>
#include <sinter/runtime/options.hpp>
#include <sinter/runtime/row_origin.hpp>
#include <sinter/runtime/witnesses/observer.hpp>

#include <algorithm>
#include <cstring>

// The loop of a row node over a tile. It goes a block at a time: each call in the node's tree takes
// blocks and returns one. Blocks have a fixed size and are local, so compilers vectorise the loops
// over them even at -O2, and keep them in registers.

namespace sinter::detail {

/// Flags are held as bytes, because GCC does not vectorise loops over arrays of `bool`.
using flag = std::uint8_t;

template <class T>
using lane_of = std::conditional_t<std::is_same_v<T, bool>, flag, T>;

template <class T, bool Optional>
struct block_view {
  lane_of<T> const* values;
  flag const* present;

  [[gnu::always_inline]] maybe<T> operator[](std::size_t i) const {
    return {static_cast<T>(values[i]), !Optional || present[i] != 0};
  }
};

template <class T, bool Optional>
struct block_values {
  alignas(64) lane_of<T> values[block_rows];
  flag present[Optional ? block_rows : 1];

  [[gnu::always_inline]] maybe<T> operator[](std::size_t i) const {
    return block_view<T, Optional>{values, present}[i];
  }
};

/// A statistic, the same for every row.
template <class T>
struct block_constant {
  T const& value;

  [[gnu::always_inline]] certain<T> operator[](std::size_t /*row*/) const { return {value}; }
};

/// The vector that starts at row `i` of an argument. A statistic that is no number stays as it is.
template <class Parameter, class Argument>
[[gnu::always_inline]] inline decltype(auto) as_vector(Argument const& argument, std::size_t i) {
  if constexpr (requires { argument.values; }) {
    return load_as<Parameter>(argument.values + i);
  } else if constexpr (!real<Parameter>) {
    return (argument.value);
  } else {
    return simd<Parameter>(static_cast<Parameter>(argument.value));
  }
}

template <class Function, class Out, class... Arguments>
concept takes_blocks =
    requires(Out out, Arguments... each) { Function::eval_block(out.values, each.values...); };

/// The same for a function that must not see padding or missing rows.
template <class Function, class Out, class... Arguments>
concept takes_full_blocks = requires(Out& out, Arguments const&... arguments) {
  Function::eval_full_block(out.values, arguments.values...);
};

/// As the cause of a `row_failure`: no row has failed, but the workspace is beyond its allowance.
/// The rows before the one that is named are done, and there is at least one.
inline constexpr std::string_view allowance_spent = "the allowance is spent";

/// Shows the observer the rows from `first` on that it wants.
template <class Op, class... Inputs>
void show_inputs(call_site const& site, std::size_t first, std::size_t rows, Inputs... inputs) {
  rows = input_observer::rows_wanted(site.row + first, rows);
  observed_input const all[] = {inputs..., {}};
  if (rows != 0) site.observer->observe(info_of<Op>, {all, sizeof...(Inputs)}, rows);
}

template <class T, bool Optional, template <class, bool> class Block>
observed_input as_observed(Block<T, Optional> const& block) {
  return {block.values, Optional ? block.present : nullptr, element_type_of<T>, true};
}

template <class T>
observed_input as_observed(block_constant<T> const& statistic) {
  return {&statistic.value, nullptr, element_type::none, false};
}

struct block_context {
  static constexpr bool is_observed = true;

  tile const* inputs;
  std::size_t first;
  /// The rows of the block that exist. A failure cuts it short.
  std::size_t rows;
  /// That of the tile's first row.
  call_site site;
  row_failure failure{};

  template <class Value, int Index>
  [[gnu::always_inline]] auto input() const {
    using type = typename Value::type;
    if constexpr (Value::is_row) {
      auto const* const values = static_cast<lane_of<type> const*>(inputs[Index].values) + first;
      auto const* const present = reinterpret_cast<flag const*>(inputs[Index].present);
      prefetch_beyond<block_rows * sizeof(type)>(values);
      return block_view<type, Value::optional>{values, Value::optional ? present + first : nullptr};
    } else {
      return block_constant<type>{*static_cast<type const*>(inputs[Index].values)};
    }
  }

  template <class Op, class Value, class... Arguments>
  [[gnu::always_inline]] auto apply_observed(Arguments const&... arguments) {
    if (site.observer != nullptr) [[unlikely]]
      show_inputs<Op>(site, first, rows, as_observed(arguments)...);
    return apply<typename Op::function, Value>(arguments...);
  }

  template <class Function, class Value, class... Arguments>
  [[gnu::always_inline]] auto apply(Arguments const&... arguments) {
    block_values<typename Value::type, Value::optional> out;
    if constexpr (Function::how == evaluation::simd) {
      apply_vectors<Function>(out.values, typename Function::parameters{}, arguments...);
      if constexpr (Value::optional) all_present(out.present, arguments...);
    } else if constexpr (Function::how == evaluation::branchless) {
      flag failed = 0;
      for (std::size_t i = 0; i < block_rows; ++i)
        failed |= flag{!apply_to_row<Function>(out, i, arguments...).ok};
      if constexpr (wrapping<typename Function::result>::is_checked) {
        if (failed != 0) [[unlikely]]
          apply_guarded<Function>(out, arguments...);
      }
    } else if constexpr (takes_blocks<Function, decltype(out), Arguments...>) {
      if (Function::takes_tokens && site.settings.trims && (has_padding(arguments) || ...)) {
        apply_guarded<Function>(out, arguments...);
        return out;
      }
      Function::eval_block(out.values, arguments.values...);
      if constexpr (Value::optional) all_present(out.present, arguments...);
    } else if constexpr (!Value::optional &&
                         takes_full_blocks<Function, decltype(out), Arguments...>) {
      rows == block_rows ? Function::eval_full_block(out.values, arguments.values...)
                         : apply_guarded<Function>(out, arguments...);
    } else if constexpr (Function::maps_items) {
      if (!apply_joined<Function>(out, arguments...)) apply_guarded<Function>(out, arguments...);
    } else {
      apply_guarded<Function>(out, arguments...);
    }
    return out;
  }

 private:
  template <class Function, class T, class... Parameters, class... Arguments>
  [[gnu::always_inline]] static void apply_vectors(T* out,
                                                   boost::mp11::mp_list<Parameters...> /*types*/,
                                                   Arguments const&... arguments) {
    for (std::size_t i = 0; i < block_rows; i += simd<T>::size) {
      Function::eval(as_vector<Parameters>(arguments, i)...).store_unaligned(out + i);
    }
  }

  template <class Argument>
  [[nodiscard]] bool has_padding([[maybe_unused]] Argument const& argument) const {
    if constexpr (std::is_same_v<std::remove_cvref_t<decltype(argument[0].value)>,
                                 std::string_view>) {
      for (std::size_t i = 0; i < rows; ++i) {
        if (is_padded(argument[i].value)) return true;
      }
    }
    return false;
  }

  template <class... Arguments>
  [[gnu::always_inline]] static void all_present(flag* out, Arguments const&... arguments) {
    for (std::size_t i = 0; i < block_rows; ++i)
      out[i] = (1 & ... & int{arguments[i].present}) != 0;
  }

  template <class Function, class T, bool Optional, class... Arguments>
  [[gnu::always_inline]] auto apply_to_row(block_values<T, Optional>& out, std::size_t i,
                                           Arguments const&... arguments) const {
    // Not const: GCC keeps a const aggregate in memory, and then does not vectorise.
    call_site at{site.memory, site.row + first + i, site.training, site.settings};
    auto got = caller<Function>::call(at, arguments[i]...);
    out.values[i] = got.value;
    if constexpr (Optional) out.present[i] = got.present;
    return got;
  }

  /// One call for the items of all rows. False if they lie apart, or if one fails.
  template <class Function, class T, bool Optional, class Lists, class... Statistics>
  [[gnu::always_inline]] bool apply_joined(block_values<T, Optional>& out, Lists const& lists,
                                           Statistics const&... statistics) const {
    if (site.memory->is_beyond_allowance()) return false;
    decltype(lists[0].value) all;
    for (std::size_t i = 0; i < rows; ++i) {
      if (!lists[i].present && !lists[i].value.empty()) return false;
      if (!extend(all, lists[i].value, sizeof all[0])) return false;
    }
    auto const got = caller<Function>::call(site, certain<decltype(all)>{all}, statistics[0]...);
    if (!got.ok) return false;
    auto const* next = got.value.data();
    for (std::size_t i = 0; i < block_rows; ++i) {
      out.values[i] = {next, i < rows ? lists[i].value.size() : 0};
      if constexpr (Optional) out.present[i] = lists[i].present;
      next += out.values[i].size();
    }
    return true;
  }

  template <class Function, class T, bool Optional, class... Arguments>
  [[gnu::always_inline]] void apply_guarded(block_values<T, Optional>& out,
                                            Arguments const&... arguments) {
    std::size_t i = 0;
    for (; i < rows; ++i) {
      if constexpr (Function::uses_workspace) {
        if (site.memory->is_beyond_allowance() && first + i != 0) [[unlikely]] {
          failure = {Function::name, allowance_spent, first + i};
          rows = i;
          break;
        }
      }
      auto got = apply_to_row<Function>(out, i, arguments...);
      if (got.ok) continue;
      failure = {Function::name, got.cause, first + i};
      rows = i;
      break;
    }
    for (; i < block_rows; ++i) {
      out.values[i] = {};
      if constexpr (Optional) out.present[i] = false;
    }
  }
};

/// Row inputs and the target have room for whole blocks. A statistic's `values` points to it.
template <class Tree>
row_failure run_tree(tile const* inputs, std::size_t rows, tile_target target,
                     call_site const& site) {
  using value = typename root_op<Tree>::value;
  for (std::size_t first = 0; first < rows; first += block_rows) {
    block_context context{inputs, first, std::min(block_rows, rows - first), site};
    auto out = evaluate<value>(Tree{}, context);
    auto* const values = static_cast<typename value::type*>(target.values) + first;
    if (sizeof out.values % 64 == 0 && target.is_distant) {
      stream_out<sizeof out.values / 64 * 64>(values, out.values);
    } else {
      std::memcpy(values, out.values, sizeof out.values);
    }
    if constexpr (value::optional) std::memcpy(target.present + first, out.present, block_rows);
    if (!context.failure.cause.empty()) return context.failure;
  }
  return {};
}

template <class Op, class Rows = boost::mp11::mp_first<typename Op::inputs>,
          class Statistic = boost::mp11::mp_second<typename Op::inputs>>
row_failure run_whole_tile(tile const* inputs, std::size_t rows, tile_target target,
                           [[maybe_unused]] call_site const& site) {
  using row_type = typename Rows::type;
  using result = typename Op::value::type;
  auto const& statistic = *static_cast<typename Statistic::type const*>(inputs[1].values);
  auto* const results = static_cast<result*>(target.values);
  if constexpr (Op::info.is_users) {
    if (site.observer != nullptr && inputs[0].values != nullptr) {
      show_inputs<Op>(site, 0, rows,
                      observed_input{inputs[0].values, Rows::optional ? inputs[0].present : nullptr,
                                     element_type_of<row_type>, true},
                      observed_input{&statistic, nullptr, element_type::none, false});
    }
  }
  std::size_t const padded = padded_to_blocks(rows);
  std::span given(static_cast<row_type const*>(inputs[0].values), padded);
  text_codes const* codes = nullptr;
  if constexpr (std::is_same_v<row_type, std::string_view>) {
    codes = inputs[0].codes;
    if (codes != nullptr) given = codes->distinct;
  }
  result* const found = codes == nullptr ? results : target.memory->allocate<result>(given.size());
  if constexpr (Op::function::uses_settings) {
    Op::function::eval_tile(site, given, statistic, found);
  } else {
    Op::function::eval_tile(given, statistic, found);
  }
  if (codes != nullptr) {
    std::uint16_t const* const of_row = codes->of_row;
#pragma GCC unroll 8
    for (std::size_t row = 0; row < padded; ++row) results[row] = found[of_row[row]];
  }
  if constexpr (Rows::optional) std::memcpy(target.present, inputs[0].present, padded);
  return {};
}

struct tile_kernel {
  row_failure (*run)(tile const* inputs, std::size_t rows, tile_target target,
                     call_site const& site) = nullptr;
  /// It does its work once for each distinct token, if the tile has codes.
  bool takes_codes = false;
  /// The size of each value that it writes.
  std::size_t value_bytes = 0;

  template <class Op>
  static constexpr tile_kernel of() {
    if constexpr (Op::info.kind != op_kind::row && Op::info.kind != op_kind::check) {
      return {};
    } else if constexpr (root_op<call_tree_t<Op>>::function::how == evaluation::whole_tile) {
      using rows = boost::mp11::mp_first<typename Op::inputs>;
      return {&run_whole_tile<Op>, std::is_same_v<typename rows::type, std::string_view>,
              sizeof(typename Op::value::type)};
    } else {
      using tree = call_tree_t<Op>;
      return {&run_tree<tree>, false, sizeof(typename root_op<tree>::value::type)};
    }
  }
};

constexpr fingerprint shape_of(graph_view const& graph, int node) {
  fingerprint shape = 0;
  node_entry const& entry = graph.nodes[node];
  for (int i = 0; i < entry.members; ++i)
    shape = mix(shape, static_cast<fingerprint>(graph.members[entry.first_member + i]));
  return shape;
}

/// One fused node of each shape.
constexpr growable<int> fused_examples(graph_view const& graph) {
  growable<int> const row_nodes = graph.find_all(op_kind::row);
  growable<int> examples;
  hash_index first_of_shape(row_nodes.size());
  for (int const node : row_nodes) {
    if (graph.nodes[node].members == 0) continue;
    int& first = first_of_shape[shape_of(graph, node)];
    if (first == hash_index::absent) examples.push_back(first = node);
  }
  return examples;
}

class statistics;
struct any_source;

/// In recognise.hpp: the number of each row if they are numbered, or else where each fitted part
/// starts. It is empty for new rows.
template <class Plan>
growable<std::uint64_t> recognise_rows(statistics const& fitted, any_source source,
                                       bool is_numbered, run_options const& options);

/// The kernels of a plan's row nodes.
struct tile_kernels {
  struct fused {
    fingerprint shape;
    tile_kernel kernel;
  };

  tile_kernel const* by_op;
  fused const* by_shape;
  /// Null unless the rows that were fitted get other outputs than new ones.
  growable<std::uint64_t> (*recognise)(statistics const& fitted, any_source source,
                                       bool is_numbered, run_options const& options);

  [[nodiscard]] tile_kernel find(graph_view const& graph, int node) const {
    if (graph.member_total(node) == 0) return by_op[graph.nodes[node].op];
    fingerprint const shape = shape_of(graph, node);
    fused const* entry = by_shape;
    while (entry->shape != shape) ++entry;
    return entry->kernel;
  }
};

template <class Plan,
          class Shapes = std::make_integer_sequence<int, nodes_by<Plan, fused_examples>.count>>
struct tile_kernels_of;

template <class Plan, int... Shape>
struct tile_kernels_of<Plan, std::integer_sequence<int, Shape...>> {
  static constexpr auto const& examples = nodes_by<Plan, fused_examples>;
  [[gnu::visibility("hidden")]] static constexpr tile_kernels::fused fused[] = {
      {shape_of(Plan::table, examples.node[Shape]),
       tile_kernel::of<op_t<Plan, examples.node[Shape]>>()}...,
      {}};
  static constexpr decltype(tile_kernels::recognise) recogniser() {
    if constexpr (differs_in_training<Plan>) return &recognise_rows<Plan>;
    return nullptr;
  }
  [[gnu::visibility("hidden")]] static constexpr tile_kernels value{
      kernel_table<tile_kernel, Plan>::kernels, fused, recogniser()};
};

}  // namespace sinter::detail

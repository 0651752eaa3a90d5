#pragma once

#include <sinter/core/fit_settings.hpp>
#include <sinter/core/serialize.hpp>
#include <sinter/expr/flatten.hpp>
#include <sinter/expr/operand.hpp>

#include <boost/mp11/list.hpp>

#include <span>

namespace sinter {

/// A reduction of columns of `T...`. `add` sees only rows in which no input is missing or NaN, a
/// batch at a time. If it takes single values, the items of a list or vec are pooled, and the row's
/// other inputs are repeated for each. Optional static members:
///
///   attributes            options, as an array of `attribute`
///   order_free = true     the result is exact in any order, so each thread keeps one state
///   skips_nan = true      `add` takes NaN, leaves it out, and returns how many values it kept
///   seal(State&)          called on each chunk's state, in parallel, before it is merged
///   add_repeated(State&, tokens, times)  for one text input: adds `tokens[i]`, `times[i]` times
///   using shared = C      C has the same `State`, and can fill it for this combiner and its kin
///   packed_by_tft = false `passes::tft` leaves it out of packs
template <class Combiner, class... T>
concept combiner = requires(typename Combiner::State state, std::span<T const>... batch) {
  { Combiner::name } -> std::convertible_to<std::string_view>;
  { Combiner::version } -> std::convertible_to<int>;
  Combiner::add(state, batch...);
  Combiner::merge(state, std::move(state));
  Combiner::extract(std::as_const(state));
};

template <class Combiner>
using result_of_combiner = std::remove_cvref_t<decltype(Combiner::extract(
    std::declval<typename Combiner::State const&>()))>;

namespace combiners {

/// Argument-dependent look-up finds this only for the library's own combiners.
void is_built_in(void const* combiner);

}  // namespace combiners

namespace detail {

template <class Combiner>
concept built_in_combiner = requires(Combiner const* combiner) { is_built_in(combiner); };

template <class Combiner>
concept skips_nan = Combiner::skips_nan;

template <class Combiner>
concept is_order_free = Combiner::order_free;

template <class Combiner>
concept sealable = requires(typename Combiner::State& state) { Combiner::seal(state); };

/// `Combiner::add`. Returns how many values it took.
template <class Combiner, class First, class... Rest>
std::size_t add_counted(typename Combiner::State& state, std::span<First const> first,
                        std::span<Rest const>... rest) {
  if constexpr (std::is_void_v<decltype(Combiner::add(state, first, rest...))>) {
    Combiner::add(state, first, rest...);
    return first.size();
  } else {
    return Combiner::add(state, first, rest...);
  }
}

/// `Combiner::extract`. One whose rule has changed takes the settings too, so that an older state
/// gives what it gave.
template <class Combiner>
auto extract_under(fit_settings settings, typename Combiner::State const& state) {
  if constexpr (requires { Combiner::extract(state, settings); }) {
    return Combiner::extract(state, settings);
  } else {
    return Combiner::extract(state);
  }
}

template <class Combiner>
constexpr op_info combiner_info(op_kind kind, widths inputs, fingerprint signature,
                                std::span<fingerprint const> input_types, fingerprint result_type) {
  op_info info{.name = Combiner::name,
               .version = Combiner::version,
               .kind = kind,
               .inputs = inputs,
               .signature = signature,
               .input_types = input_types,
               .result_type = result_type,
               .worker_type = type_code<Combiner>,
               .is_users = kind == op_kind::accumulate && !built_in_combiner<Combiner>,
               .packed_by_tft = true};
  if constexpr (requires { Combiner::attributes; }) info.attributes = copied_attributes<Combiner>;
  if constexpr (requires { Combiner::packed_by_tft; }) info.packed_by_tft = Combiner::packed_by_tft;
  return info;
}

template <class Combiner>
struct shared_combiner : found<Combiner> {};

template <class Combiner>
  requires requires { typename Combiner::shared; }
struct shared_combiner<Combiner> : found<typename Combiner::shared> {};

/// `info`, naming `SharedOp` as its stand-in if the combiner has one.
template <class Combiner, class SharedOp>
constexpr op_info with_stand_in(op_info info) {
  if constexpr (requires { typename Combiner::shared; }) {
    info.shared_as = identified(SharedOp::own_info).id;
  }
  return info;
}

// What flows between the three steps of a statistic.
template <class State>
struct partial_states {};

template <class State>
struct merged_state {};

}  // namespace detail

namespace ops {

template <class Combiner, class... Inputs>
struct accumulate {
  using combiner = Combiner;
  using shared = accumulate<typename detail::shared_combiner<Combiner>::type, Inputs...>;
  static constexpr op_info own_info = detail::combiner_info<Combiner>(
      op_kind::accumulate, widths::singles(sizeof...(Inputs)),
      detail::portable_types<Inputs...>::value, detail::type_codes<Inputs...>,
      detail::type_code<detail::partial_states<typename Combiner::State>>);
  static constexpr op_info info = detail::with_stand_in<Combiner, shared>(own_info);
};

template <class Combiner>
struct merge {
  using combiner = Combiner;
  using shared = merge<typename detail::shared_combiner<Combiner>::type>;
  static constexpr op_info own_info = detail::combiner_info<Combiner>(
      op_kind::merge, {1}, 0, detail::type_codes<detail::partial_states<typename Combiner::State>>,
      detail::type_code<detail::merged_state<typename Combiner::State>>);
  static constexpr op_info info = detail::with_stand_in<Combiner, shared>(own_info);
};

template <class Combiner>
struct extract {
  using combiner = Combiner;
  using stored = result_of_combiner<Combiner>;
  using value = per_dataset<std::conditional_t<is_optional<stored>, stored, element_of<stored>>>;
  static constexpr op_info info = detail::combiner_info<Combiner>(
      op_kind::extract, {1}, detail::portable_type<value>,
      detail::type_codes<detail::merged_state<typename Combiner::State>>, detail::type_code<value>);
};

}  // namespace ops

/// A statistic. It stands for three nodes: accumulate, merge and extract.
template <class Combiner, class... Inputs>
struct statistic_t {
  using accumulate = sinter::ops::accumulate<Combiner, typename Inputs::value...>;
  using merge = sinter::ops::merge<Combiner>;
  using op = sinter::ops::extract<Combiner>;
  using value = typename op::value;
  using ops = boost::mp11::mp_set_push_back<detail::ops_with<accumulate, Inputs...>, merge, op,
                                            typename accumulate::shared, typename merge::shared>;

  static constexpr detail::record accumulated = detail::make_record(
      info_of<accumulate>, no_label, detail::records_of<Inputs...>, sizeof...(Inputs));
  static constexpr detail::record const* merge_input = &accumulated;
  static constexpr detail::record merged =
      detail::make_record(info_of<merge>, no_label, &merge_input, 1);
  static constexpr detail::record const* extract_input = &merged;
  static constexpr detail::record record =
      detail::make_record(info_of<op>, no_label, &extract_input, 1);
};

namespace mistakes {

template <class Combiner, class... Elements>
struct malformed_combiner {
  static constexpr bool named = requires {
    { Combiner::name } -> std::convertible_to<std::string_view>;
    { Combiner::version } -> std::convertible_to<int>;
  };
  static constexpr bool has_state = requires { typename Combiner::State; };
  static constexpr bool adds = requires(typename Combiner::State state) {
    Combiner::add(state, std::span<Elements const>{}...);
  };
  static constexpr bool merges =
      requires(typename Combiner::State state) { Combiner::merge(state, std::move(state)); };

  static_assert(named,
                "sinter: this combiner lacks a name or version; add `static constexpr "
                "std::string_view name` and `static constexpr int version`");
  static_assert(!named || has_state, "sinter: this combiner lacks a member type `State`; add one");
  static_assert(!named || !has_state || adds,
                "sinter: this combiner cannot add these elements; give it "
                "`static void add(State&, std::span<T const>...)`, one span for each input");
  static_assert(
      !named || !adds || merges,
      "sinter: this combiner cannot merge; give it `static void merge(State&, State const&)`");
  static_assert(
      !named || !adds || !merges,
      "sinter: this combiner cannot extract; give it `static Result extract(State const&)`");
};

template <class Combiner, class Type>
struct unserializable {
  static_assert(accepts_type<Combiner>,
                "sinter: a combiner's State and result must be serializable; use numbers, standard "
                "containers, or a struct made with BOOST_HANA_DEFINE_STRUCT");
};

}  // namespace mistakes

/// A user's reduction over one or more columns.
template <class Combiner, class First, class... Rest>
constexpr auto combine(First /*first*/, Rest... /*rest*/) {
  using problem = detail::analyzer_mistake<"combine", detail::need::elements, First, Rest...>;
  if constexpr (!std::is_void_v<problem>) {
    return problem{};
  } else if constexpr (!combiner<Combiner, cell_t<First>, cell_t<Rest>...> &&
                       !combiner<Combiner, value_t<First>, value_t<Rest>...>) {
    return mistake<mistakes::malformed_combiner<Combiner, value_t<First>, value_t<Rest>...>>{};
  } else if constexpr (!serializable<typename Combiner::State>) {
    return mistake<mistakes::unserializable<Combiner, typename Combiner::State>>{};
  } else if constexpr (!serializable<result_of_combiner<Combiner>>) {
    return mistake<mistakes::unserializable<Combiner, result_of_combiner<Combiner>>>{};
  } else {
    return statistic_t<Combiner, First, Rest...>{};
  }
}

}  // namespace sinter

#pragma once

#include <sinter/expr/constant.hpp>
#include <sinter/expr/definition.hpp>
#include <sinter/expr/input_of.hpp>
#include <sinter/expr/operand.hpp>

// How many ids an expression can give. A row function that makes ids has a static `cardinality` of
// its inputs that are not rows. One that only passes ids on lists those inputs as `id_inputs`.

namespace sinter {
namespace functions {

template <class Function, class... Statistics>
struct count_ids : row_function<std::int64_t(Statistics...)> {
  static constexpr bool counts_ids = true;
  static constexpr std::string_view name = "cardinality";
  [[gnu::visibility("hidden")]] static constexpr auto attributes = [] {
    std::span<attribute const> const options = Function::attributes;
    std::array<attribute, 1 + std::size(Function::attributes)> all{attribute("", Function::name)};
    std::copy(options.begin(), options.end(), all.begin() + 1);
    return all;
  }();

  static std::int64_t eval(Statistics const&... statistics) { return most_ids(statistics...); }

 private:
  template <class... Each>
  static std::int64_t most_ids(Each const&... statistics) {
    if constexpr (requires { Function::cardinality(statistics...); }) {
      return Function::cardinality(statistics...);
    } else if constexpr ((detail::is_by_position<Each> && ...)) {
      std::int64_t most = 0;
      for (std::size_t i = 0; i < std::min({statistics.size()...}); ++i)
        most = std::max(most, most_ids(statistics[i]...));
      return most;
    } else {  // every key has as many as one that was not seen
      return most_ids(statistics.unseen()...);
    }
  }
};

/// For a filling or padding that stands in for ids.
struct ids_through : row_function<std::int64_t(std::int64_t)> {
  static constexpr bool counts_ids = true;
  static constexpr std::string_view name = "ids_through";
  static std::int64_t eval(std::int64_t id) {
    return id < std::numeric_limits<std::int64_t>::max() ? id + 1 : id;
  }
};

struct more_ids : row_function<std::int64_t(std::int64_t, std::int64_t)> {
  static constexpr bool counts_ids = true;
  static constexpr std::string_view name = "more_ids";
  static std::int64_t eval(std::int64_t a, std::int64_t b) { return std::max(a, b); }
};

}  // namespace functions

namespace mistakes {

template <text Column>
struct not_ids {
  static_assert(accepts<Column>,
                "sinter: the number of ids is not known for this expression; pass a vocabulary "
                "look-up, buckets, hash_strings or a hashed cross, or give one_hot a depth");
};

}  // namespace mistakes

namespace detail {

template <class Function>
struct id_inputs_of : found<void> {};

template <class Function>
  requires requires { typename Function::id_inputs; }
struct id_inputs_of<Function> : found<typename Function::id_inputs> {};

template <class X>
constexpr auto find_cardinality();

/// An int64 statistic, or void if X is not known to give ids.
template <class X>
using cardinality_t = typename decltype(find_cardinality<X>())::type;

template <class X, std::size_t First, std::size_t... Rest>
constexpr auto find_passed_ids(std::index_sequence<First, Rest...> /*inputs*/) {
  using first = cardinality_t<input_of<X, First>>;
  if constexpr (sizeof...(Rest) == 0) {
    return found<first>{};
  } else {
    using rest = typename decltype(find_passed_ids<X>(std::index_sequence<Rest...>{}))::type;
    if constexpr (std::is_void_v<first> || std::is_void_v<rest>) {
      return found<void>{};
    } else {
      return found<call<functions::more_ids, first, rest>>{};
    }
  }
}

template <class X>
using is_statistic = std::bool_constant<statistic_expression<X>>;

template <class Function, class... Statistics>
using counted_ids = call<functions::count_ids<Function, cell_t<Statistics>...>, Statistics...>;

template <class X, std::size_t... Index>
auto inputs_in(std::index_sequence<Index...>) -> boost::mp11::mp_list<input_of<X, Index>...>;

template <class X>
using all_inputs = decltype(inputs_in<X>(
    std::make_index_sequence<boost::mp11::mp_size<typename X::op::inputs>::value>{}));

template <class X>
constexpr auto find_cardinality() {
  if constexpr (!integer_expression<X>) {
    return found<void>{};
  } else if constexpr (statistic_expression<X> && scalar_expression<X>) {
    return found<call<functions::ids_through, X>>{};
  } else if constexpr (X::op::info.kind != op_kind::row) {
    return found<void>{};
  } else {
    using function = function_of<X>;
    if constexpr (requires { function::cardinality(); }) {
      return found<counted_ids<function>>{};
    } else if constexpr (requires { &function::cardinality; }) {
      using statistics = boost::mp11::mp_copy_if<all_inputs<X>, is_statistic>;
      return found<
          boost::mp11::mp_apply<counted_ids, boost::mp11::mp_push_front<statistics, function>>>{};
    } else if constexpr (!std::is_void_v<typename id_inputs_of<function>::type>) {
      return find_passed_ids<X>(typename id_inputs_of<function>::type{});
    } else {
      return found<void>{};
    }
  }
}

/// `cardinality_t`, or the mistake.
template <text Function, class X>
constexpr auto find_id_count() {
  if constexpr (!element_expression<X>) {
    return found<operand_mistake<Function, need::elements, X>>{};
  } else if constexpr (!row_expression<X> || std::is_void_v<cardinality_t<X>>) {
    return found<mistake<mistakes::not_ids<subject_of<X>>>>{};
  } else {
    return found<cardinality_t<X>>{};
  }
}

/// Works out a cardinality that the graph lacks, from the statistics that it has.
template <class Count, class Fitted>
decltype(auto) count_in(Fitted const& fitted) {
  if constexpr (requires { Count::op::function::counts_ids; }) {
    return [&]<class... Inputs>(boost::mp11::mp_list<Inputs...> /*inputs*/) {
      return Count::op::function::eval(count_in<Inputs>(fitted)...);
    }(all_inputs<Count>{});
  } else {
    return fitted.value(Count{});
  }
}

}  // namespace detail

/// One more than the highest id that `ids` can give, as an int64 statistic: the size of its
/// embedding. OOV buckets, a default, a filling and a padding count; a negative id does not.
template <class X>
constexpr auto cardinality(X /*ids*/) {
  return typename decltype(detail::find_id_count<"cardinality", X>())::type{};
}

/// The same for an output of a fitted pipeline, which need not `keep` it.
template <text Name, class Fitted>
[[nodiscard]] auto cardinality(Fitted const& fitted) {
  using output = detail::fitted_output<Name, Fitted>;
  using count = typename decltype(detail::find_id_count<"cardinality", output>())::type;
  if constexpr (reported<output>) {
    return output{};
  } else if constexpr (reported<count>) {
    return count{};
  } else {
    return std::int64_t{detail::count_in<count>(fitted)};
  }
}

}  // namespace sinter

#pragma once

#include <sinter/runtime/fit.hpp>

#include <tuple>

namespace sinter {
namespace detail {

/// A large statistic is moved out, unless it is asked for again.
template <class X, class... All>
owned_t<X> take(box& fitted) {
  if constexpr (!scalar_expression<X> &&
                boost::mp11::mp_count<boost::mp11::mp_list<All...>, X>::value == 1) {
    return std::move(fitted.as<cell_t<X>>());
  } else {
    return owned_t<X>(fitted.as<cell_t<X>>());
  }
}

/// Reports a mistake, and still unpacks into one name for each statistic.
template <class Mistake, class... X>
struct invalid_tuple : Mistake {
  template <std::size_t Index>
  [[nodiscard]] invalid get() const {
    return {};
  }
};

template <class Source, class... Params, class... X>
constexpr auto find_analysis(boost::mp11::mp_list<Params...> /*params*/,
                             found<X>... /*statistics*/) {
  if constexpr (!all_of({statistic_expression<X>...})) {
    return found<invalid_tuple<statistic_mistake<"analyze", X...>, X...>>{};
  } else {
    using features = typename decltype(find_pipeline<keep_t<X>...>())::type;
    if constexpr (!std::is_same_v<features, pipeline_t<keep_t<X>...>>) {
      return found<invalid_tuple<features, X...>>{};
    } else {
      using fitted_type = fit_result<features, Source, false, Params...>;
      return found<
          std::conditional_t<std::is_same_v<fitted_type, basic_fitted<features>>,
                             std::tuple<owned_t<X>...>, invalid_tuple<fitted_type, X...>>>{};
    }
  }
}

template <class Source, class Params, class... X>
using analysis = typename decltype(find_analysis<Source>(Params{}, found<X>{}...))::type;

template <class X>
concept analyze_setting =
    std::same_as<X, run_options> || boost::mp11::mp_similar<X, param_list<>>::value;

}  // namespace detail

/// Statistics alone, as a `std::tuple`, in the fewest passes. Params and options, if any, come
/// between the source and the statistics.
template <class Source, class... Params, class... X>
[[nodiscard]] auto analyze(Source const& source, param_list<Params...> const& params,
                           run_options const& options, X... /*statistics*/)
    -> detail::analysis<Source, boost::mp11::mp_list<Params...>, X...> {
  using tuple = detail::analysis<Source, boost::mp11::mp_list<Params...>, X...>;
  if constexpr (reported<tuple>) {
    return {};
  } else {
    using plan_type = detail::plan_for<pipeline_t<keep_t<X>...>>;
    detail::statistics values = detail::fit_statistics<plan_type>(source, params, options);
    return tuple(detail::take<X, X...>(values[detail::node_of<plan_type, X>])...);
  }
}

template <class Source, class... Params, class... X>
  requires(detail::all_of({!detail::analyze_setting<X>...}))
[[nodiscard]] auto analyze(Source const& source, param_list<Params...> const& params,
                           X... statistics)
    -> detail::analysis<Source, boost::mp11::mp_list<Params...>, X...> {
  return analyze(source, params, run_options{}, statistics...);
}

template <class Source, class... X>
[[nodiscard]] auto analyze(Source const& source, run_options const& options, X... statistics)
    -> detail::analysis<Source, boost::mp11::mp_list<>, X...> {
  return analyze(source, param_list<>{}, options, statistics...);
}

template <class Source, class... X>
  requires(detail::all_of({!detail::analyze_setting<X>...}))
[[nodiscard]] auto analyze(Source const& source, X... statistics)
    -> detail::analysis<Source, boost::mp11::mp_list<>, X...> {
  return analyze(source, param_list<>{}, run_options{}, statistics...);
}

}  // namespace sinter

template <class Mistake, class... X>
struct std::tuple_size<sinter::detail::invalid_tuple<Mistake, X...>>
    : std::integral_constant<std::size_t, sizeof...(X)> {};

template <std::size_t Index, class Mistake, class... X>
struct std::tuple_element<Index, sinter::detail::invalid_tuple<Mistake, X...>> {
  using type = sinter::invalid;
};

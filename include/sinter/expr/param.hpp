#pragma once

#include <sinter/core/mistake.hpp>
#include <sinter/core/serialize.hpp>
#include <sinter/expr/as_option.hpp>
#include <sinter/expr/binding.hpp>
#include <sinter/expr/flatten.hpp>

#include <boost/hana/basic_tuple.hpp>

namespace sinter {
namespace ops {

/// A string parameter owns its text. Row work sees it as a `std::string_view`.
template <class T>
struct param {
  using value = per_dataset<T>;
  using stored = std::conditional_t<std::same_as<T, std::string_view>, std::string, T>;
  static constexpr op_info info{.name = "param",
                                .kind = op_kind::parameter,
                                .element = element_type_of<T>,
                                .signature = detail::portable_type<value>,
                                .result_type = detail::type_code<value>};
};

}  // namespace ops

/// A parameter with its value, as `rate = 0.5` makes it.
template <class Param>
struct param_value {
  typename Param::op::stored value;
};

template <text Name, class T>
struct param_t {
  using op = sinter::ops::param<T>;
  using value = typename op::value;
  using ops = op_list<op>;
  static constexpr detail::record record =
      detail::make_record(info_of<op>, label_of<Name>, nullptr, 0);

  template <detail::option_value Option>
  constexpr operator Option() const {
    return detail::refuse_as_option<Option, mistake<mistakes::not_a_plain_value<Name>>>();
  }

  template <class Given = typename op::stored>
  constexpr auto operator=(Given const& given) const {
    using plain = std::decay_t<Given const&>;
    if constexpr (!is_optional<plain> && detail::lossless<element_of<plain>, T>) {
      return param_value<param_t>{typename op::stored(given)};
    } else {
      return mistake<mistakes::narrowing<Name, plain>>{};
    }
  }
};

namespace mistakes {

template <text Param, class Given>
struct bad_param_type {
  static_assert(accepts<Param>,
                "sinter: a param is saved with the fit, so its type must be serializable; use a "
                "number, a string, a standard container or a Hana struct");
};

}  // namespace mistakes

/// A named value that is given to `fit` and saved with the result.
template <text Name, class T>
inline constexpr std::conditional_t<serializable<T> || std::same_as<T, std::string_view>,
                                    param_t<Name, element_of<T>>,
                                    mistake<mistakes::bad_param_type<Name, T>>>
    param{};

template <class... Params>
struct param_list {
  boost::hana::basic_tuple<param_value<Params>...> values;
};

/// The values for a fit: `params(rate = 0.5, unknown = "?")`.
template <class... Params>
constexpr param_list<Params...> params(param_value<Params>... values) {
  return {boost::hana::basic_tuple<param_value<Params>...>(std::move(values)...)};
}

}  // namespace sinter

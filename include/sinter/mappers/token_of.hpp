#pragma once

#include <sinter/mappers/cardinality.hpp>
#include <sinter/mappers/lookup.hpp>

// From an id back to its token. It takes the look-up and not only its vocabulary, because the
// look-up's buckets and default are part of what an id means.

namespace sinter {
namespace functions {

template <class Lookup, class T = typename Lookup::token>
struct token_of : row_function<maybe<T>(std::int64_t, token_list<T>), evaluation::guarded> {
  static constexpr std::string_view name = "token_of";
  static constexpr std::span<attribute const> attributes = Lookup::attributes;
  static constexpr bool may_be_unknown = false;

  static maybe<T> eval(std::int64_t id, token_list<T> const& tokens) {
    return Lookup::token_with(id, tokens);
  }
};

}  // namespace functions

namespace mistakes {

template <text Column>
struct not_a_lookup {
  static_assert(accepts<Column>,
                "sinter: token_of needs the look-up that gave the ids; pass the expression or name "
                "the output of apply_vocabulary or compute_and_apply_vocabulary");
};

}  // namespace mistakes

namespace detail {

template <class X>
constexpr auto find_lookup_behind();

/// The look-up whose ids X gives, or the mistake.
template <class X>
using lookup_behind = typename decltype(find_lookup_behind<X>())::type;

/// Whether an id means the same token in both.
template <class A, class B>
concept same_ids = !reported<A> && !reported<B> && std::same_as<function_of<A>, function_of<B>> &&
                   input_of<A, 1>::record.hash == input_of<B, 1>::record.hash;

/// X passes on the ids of its first input. What fills their gaps must not be another look-up's ids.
template <class X, std::size_t... Filling>
constexpr auto find_passed_lookup(std::index_sequence<0, Filling...> const* /*id_inputs*/) {
  using first = lookup_behind<input_of<X, 0>>;
  constexpr bool agree = ((statistic_expression<input_of<X, Filling>> ||
                           same_ids<first, lookup_behind<input_of<X, Filling>>>) &&
                          ...);
  return found<std::conditional_t<agree, first, mistake<mistakes::not_a_lookup<subject_of<X>>>>>{};
}

template <class X>
constexpr auto find_passed_lookup(void const* /*id_inputs*/) {
  return found<mistake<mistakes::not_a_lookup<subject_of<X>>>>{};
}

template <class X>
constexpr auto find_lookup_behind() {
  if constexpr (reported<X>) {
    return found<X>{};
  } else if constexpr (!expression<X>) {
    return found<operand_mistake<"token_of", need::elements, X>>{};
  } else if constexpr (X::op::info.kind != op_kind::row) {
    return found<mistake<mistakes::not_a_lookup<subject_of<X>>>>{};
  } else if constexpr (requires { &function_of<X>::token_with; }) {
    return found<X>{};
  } else {
    using id_inputs = typename id_inputs_of<function_of<X>>::type;
    return find_passed_lookup<X>(static_cast<id_inputs const*>(nullptr));
  }
}

template <class Token>
auto with_owned_text(Token const& token) {
  if constexpr (std::same_as<Token, std::optional<std::string_view>>) {
    return std::optional<std::string>(token);
  } else {
    return token;
  }
}

}  // namespace detail

/// The token that `lookup` gives each of `ids`. It is missing for an id that no token has.
template <class Ids, class Lookup>
constexpr auto token_of(Ids /*ids*/, Lookup /*lookup*/) {
  using lookup = detail::lookup_behind<Lookup>;
  if constexpr (!integer_expression<Ids>) {
    return detail::operand_mistake<"token_of", detail::need::integers, Ids>{};
  } else if constexpr (reported<lookup>) {
    return lookup{};
  } else {
    return call<functions::token_of<detail::function_of<lookup>>, Ids,
                detail::input_of<lookup, 1>>{};
  }
}

/// The same for one id of an output, such as a predicted class: a `std::optional` token. A string
/// points into `fitted`.
template <text Name, class Fitted>
[[nodiscard]] auto token_of(Fitted const& fitted, std::int64_t id) {
  using lookup = detail::lookup_behind<detail::fitted_output<Name, Fitted>>;
  if constexpr (reported<lookup>) {
    return lookup{};
  } else {
    auto const found =
        detail::function_of<lookup>::token_with(id, fitted.value(detail::input_of<lookup, 1>{}));
    return found.present ? std::optional(found.value) : std::nullopt;
  }
}

/// A temporary pipeline gives a copy of the string.
template <text Name, class Fitted>
[[nodiscard]] auto token_of(Fitted const&& fitted, std::int64_t id) {
  return detail::with_owned_text(token_of<Name>(fitted, id));
}

}  // namespace sinter

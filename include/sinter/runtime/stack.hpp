#pragma once

#include <sinter/core/converts_to.hpp>
#include <sinter/expr/definition.hpp>
#include <sinter/runtime/fitted.hpp>
#include <sinter/runtime/id_outputs.hpp>
#include <sinter/runtime/matrix_writer.hpp>

#include <span>

// Outputs as the row-major matrix that a model takes.

namespace sinter {

struct allow_unknown_ids_t {};

/// Lets `stack` write the -1 of an unknown token or of NaN's bucket, as a tree model can take it.
inline constexpr allow_unknown_ids_t allow_unknown_ids{};

namespace mistakes {

template <text Output>
struct stacked_output_may_be_missing {
  static_assert(accepts<Output>,
                "sinter: this output may be missing, which only a float matrix can show, as NaN; "
                "use fill_missing");
};

template <text Output>
struct stacked_output_not_numbers {
  static_assert(accepts<Output>,
                "sinter: a matrix holds numbers and vecs of them; turn text into ids, pad a list, "
                "or name only the outputs that you want");
};

template <text Output>
struct stacked_output_has_fractions {
  static_assert(
      accepts<Output>,
      "sinter: this output is real numbers, and the matrix integers; stack it as float or double");
};

template <text Output>
struct stacked_output_may_be_unknown {
  static_assert(
      accepts<Output>,
      "sinter: this output is -1 for an unknown token or NaN, which is no row of an "
      "embedding; add OOV buckets or a .default_value, or pass sinter::allow_unknown_ids");
};

template <class Given>
struct not_stackable {
  static_assert(accepts_type<Given>,
                "sinter: stack takes a fitted pipeline or a broadcast, and then a row, a range of "
                "rows, or a table of that pipeline");
};

}  // namespace mistakes

namespace detail {

/// One output, on its way into a matrix of `T`.
template <class T, class Features, text Name>
struct stacked {
  using outputs = outputs_in<plan_for<Features>>;
  using pipeline = definition_of<Features>;
  static constexpr auto name = Name;
  static constexpr int position = column_position<outputs, Name>;

  static constexpr bool is_single() { return !is_sequence(outputs::schema.data()[position].type); }

  static constexpr id_kind ids() {
    return ids_in<pipeline>.data()[pipeline::table.find(op_kind::output, Name.view())];
  }

  template <bool AllowsUnknown>
  static constexpr auto find_mistake() {
    if constexpr (position < 0) {
      return found<mistake<mistakes::unknown_output<Name>>>{};
    } else {
      constexpr column_spec spec = outputs::schema.data()[position];
      using item = scalar_for<spec.type>;
      constexpr bool is_ragged = is_sequence(spec.type) && !is_vec(spec.type);
      return found<first_mistake<
          mistake_if<!std::is_arithmetic_v<item> || is_ragged,
                     mistakes::stacked_output_not_numbers<Name>>,
          mistake_if<spec.optional && integer<T>, mistakes::stacked_output_may_be_missing<Name>>,
          mistake_if<real<item> && integer<T>, mistakes::stacked_output_has_fractions<Name>>,
          mistake_if<!AllowsUnknown && ids() == id_kind::maybe_unknown,
                     mistakes::stacked_output_may_be_unknown<Name>>>>{};
    }
  }

  /// As for `to_npy`, but a large integer that is no id may be rounded, as a double is: a server
  /// should not refuse a count because training never met one so large.
  template <class From>
  [[gnu::always_inline]] static bool fits(From value) {
    if constexpr (lossless<From, T> || (integer<From> && real<T> && ids() == id_kind::none)) {
      return true;
    } else {
      return converts_to<T>(value);
    }
  }

  [[gnu::always_inline]] static row_error error(std::string_view cause) {
    return {&plan_for<Features>::table, outputs::nodes.node[position], {"stack", cause}};
  }
};

template <class Input>
concept row_range =
    std::ranges::input_range<Input const> && row_like<std::ranges::range_value_t<Input>>;

/// Calls `use(cell_of)` for each row of the input, and returns false as soon as that does, or after
/// `on_failure(row_error)`. `cell_of(Output{})` gives an output's cell.
template <class Server, class Input, class Use, class OnFailure>
[[gnu::always_inline]] inline bool for_each_served(Server const& server, Input const& input,
                                                   workspace& memory, Use use,
                                                   OnFailure on_failure) {
  if constexpr (row_like<Input>) {
    auto served = server.try_serve(input, memory);
    if (!served) {
      on_failure(served.error());
      return false;
    }
    return use([&]<class Output>(Output)
                   __attribute__((always_inline)) { return get<Output::name>(*served); });
  } else if constexpr (row_range<Input>) {
    for (auto const& row : input) {
      if (!for_each_served(server, row, memory, use, on_failure)) return false;
    }
    return true;
  } else {
    for (std::size_t row = 0; row < input.size(); ++row) {
      auto const cell_of = [&]<class Output>(Output) __attribute__((always_inline)) {
        return get<Output::name>(input)[row];
      };
      if (!use(cell_of)) return false;
    }
    return true;
  }
}

template <class Input>
concept counted_rows =
    (std::ranges::forward_range<Input const> && std::ranges::sized_range<Input const>) ||
    (!row_like<Input> && !row_range<Input>);

template <class T, class Server, class Input, class... Outputs>
[[gnu::always_inline]] inline result<matrix_shape, row_error> write_matrix(
    Server const& server, Input const& input, std::span<T> buffer, workspace& memory,
    boost::mp11::mp_list<Outputs...> /*outputs*/) {
  matrix_writer<T, Outputs...> writer(buffer, !row_like<Input>);
  if constexpr (counted_rows<Input> && all_of({Outputs::is_single()...})) {
    auto const fill = [&](auto put_row) __attribute__((always_inline)) {
      auto const use = [&](auto cell_of) __attribute__((always_inline)) {
        put_row(cell_of);
        return true;
      };
      return for_each_served(server, input, memory, use, [](row_error const& /*why*/) {});
    };
    if (writer.add_all(static_cast<std::size_t>(std::size(input)), fill)) return writer.finish();
  }
  for_each_served(
      server, input, memory,
      [&](auto cell_of) __attribute__((always_inline)) { return writer.add_row(cell_of); },
      [&](row_error const& why) __attribute__((always_inline)) { writer.fail_with(why); });
  return writer.finish();
}

template <class T, class Features, int... Index>
auto stacked_in_order(std::integer_sequence<int, Index...>) -> boost::mp11::mp_list<
    stacked<T, Features, column_name<outputs_in<plan_for<Features>>, Index>>...>;

/// The named outputs, or all of them.
template <class T, class Features, text... Names>
constexpr auto find_stacked() {
  if constexpr (sizeof...(Names) == 0) {
    return decltype(stacked_in_order<T, Features>(
        typename row_layout<plan_for<Features>>::all_outputs{})){};
  } else {
    return boost::mp11::mp_list<stacked<T, Features, Names>...>{};
  }
}

template <bool AllowsUnknown, class... Outputs>
constexpr auto first_stacked_mistake(boost::mp11::mp_list<Outputs...> /*outputs*/) {
  using each = boost::mp11::mp_list<
      typename decltype(Outputs::template find_mistake<AllowsUnknown>())::type...>;
  using real_ones = boost::mp11::mp_remove<each, void>;
  return found<boost::mp11::mp_front<boost::mp11::mp_push_back<real_ones, void>>>{};
}

template <class Server, class Row>
using served_type = decltype(std::declval<Server const&>().try_serve(std::declval<Row const&>(),
                                                                     std::declval<workspace&>()));

template <class Server, class Input>
constexpr auto find_input_mistake() {
  if constexpr (reported<Input> || reported<Server>) {
    return found<invalid>{};
  } else if constexpr (!requires { typename Server::features_type; }) {
    return found<mistake<mistakes::not_stackable<Server>>>{};
  } else if constexpr (row_like<Input>) {
    return found<std::conditional_t<reported<served_type<Server, Input>>,
                                    served_type<Server, Input>, void>>{};
  } else if constexpr (row_range<Input>) {
    return find_input_mistake<Server, std::ranges::range_value_t<Input>>();
  } else {
    return found<mistake_if<!std::is_same_v<Input, basic_table<typename Server::features_type>>,
                            mistakes::not_stackable<Input>>>{};
  }
}

template <class T, class Server, class Input, bool AllowsUnknown, text... Names>
constexpr auto find_stack_mistake() {
  using problem = typename decltype(find_input_mistake<Server, Input>())::type;
  if constexpr (!std::is_void_v<problem>) {
    return found<problem>{};
  } else {
    return first_stacked_mistake<AllowsUnknown>(
        find_stacked<T, typename Server::features_type, Names...>());
  }
}

[[gnu::cold]] inline row_error order_error(statistics const& fitted) {
  return {&fitted.graph(), fitted.file_order()[0], {"stack", reordered_outputs}};
}

template <class Extra>
concept stack_option = std::same_as<Extra, workspace&> ||
                       std::same_as<std::remove_cvref_t<Extra>, allow_unknown_ids_t>;

template <class Result, class T, class Server, class Input, class Options, text... Names>
using stack_result = unless<
    typename decltype(find_stack_mistake<
                      T, Server, Input,
                      !boost::mp11::mp_empty<boost::mp11::mp_remove<Options, workspace&>>::value,
                      Names...>())::type,
    Result>;

}  // namespace detail

/// Writes the named outputs, or all, side by side into `buffer`, a row after a row. A vec takes as
/// many columns as it has values, and a missing value is NaN. `input` is a row or a range of rows
/// for `server`, which is a fitted pipeline or a broadcast; or else a table that it has made. The
/// options are `allow_unknown_ids`, and a `workspace` for rows that need more than 16 kB of one. It
/// allocates nothing.
template <number T, text... Names, class Server, class Input, detail::stack_option... Options>
[[nodiscard, gnu::always_inline]] inline auto try_stack(Server const& server, Input const& input,
                                                        std::span<std::type_identity_t<T>> buffer,
                                                        Options&&... options)
    -> detail::stack_result<result<matrix_shape, row_error>, T, Server, Input,
                            boost::mp11::mp_list<Options...>, Names...> {
  if constexpr (reported<detail::stack_result<void, T, Server, Input,
                                              boost::mp11::mp_list<Options...>, Names...>>) {
    return {};
  } else {
    if (sizeof...(Names) == 0 && !server.statistics().file_order().empty()) [[unlikely]]
      return {std::nullopt, detail::order_error(server.statistics())};
    detail::local_workspace local;
    constexpr std::size_t given =
        boost::mp11::mp_find<boost::mp11::mp_list<Options...>, workspace&>::value;
    workspace& memory = std::get<given>(std::tie(options..., local.memory));
    return detail::write_matrix<T>(
        server, input, buffer, memory,
        detail::find_stacked<T, typename Server::features_type, Names...>());
  }
}

/// `try_stack`, but a failure is thrown.
template <number T, text... Names, class Server, class Input, detail::stack_option... Options>
[[gnu::always_inline]] inline auto stack(Server const& server, Input const& input,
                                         std::span<std::type_identity_t<T>> buffer,
                                         Options&&... options)
    -> detail::stack_result<matrix_shape, T, Server, Input, boost::mp11::mp_list<Options...>,
                            Names...> {
  if constexpr (reported<detail::stack_result<void, T, Server, Input,
                                              boost::mp11::mp_list<Options...>, Names...>>) {
    return {};
  } else {
    return *try_stack<T, Names...>(server, input, buffer, options...);
  }
}

}  // namespace sinter

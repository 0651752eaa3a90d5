#pragma once

#include <sinter/core/element.hpp>
#include <sinter/core/fingerprint.hpp>

#include <boost/mp11/list.hpp>

#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>

namespace sinter {

enum class op_kind : std::uint8_t {
  function,    ///< any other work: a stream stage, or an operation in a hand-built graph
  source,      ///< a column
  constant,    ///< a value held in the operation's type
  parameter,   ///< a value given at run time
  row,         ///< work on each row
  check,       ///< an assertion on each row
  accumulate,  ///< folds rows into partial states
  merge,       ///< folds partial states into one
  extract,     ///< reads a statistic from a state
  derive,      ///< work on statistics, constants and parameters alone
  output,      ///< a named result
  keep,        ///< holds a statistic that no output uses
};

/// How many ports each argument of an operation takes. Ports run through the arguments in order.
struct widths {
  static constexpr int capacity = 8;
  int arguments = 0;
  int listed[capacity]{1, 1, 1, 1, 1, 1, 1, 1};

  constexpr widths() = default;
  constexpr widths(std::initializer_list<int> each) {
    for (int const width : each) listed[arguments++] = width;
  }
  /// Any number of arguments of one port each.
  static constexpr widths singles(int count) {
    widths all;
    all.arguments = count;
    return all;
  }

  constexpr int operator[](int argument) const {
    return argument < capacity ? listed[argument] : 1;
  }
  [[nodiscard]] constexpr int ports() const {
    int total = 0;
    for (int i = 0; i < arguments; ++i) total += (*this)[i];
    return total;
  }
  /// The argument that covers `port`, or -1. An empty argument covers none.
  [[nodiscard]] constexpr int argument_of(int port) const {
    for (int i = 0; i < arguments && port >= 0; ++i) {
      port -= (*this)[i];
      if (port < 0) return i;
    }
    return -1;
  }
};

/// An option or constant of an operation, for its fingerprint and its label.
struct attribute {
  std::string_view name;
  element_type type = element_type::none;
  std::uint64_t bits = 0;
  std::string_view text;

  constexpr attribute() = default;
  constexpr attribute(std::string_view key, std::string_view value)
      : name(key), type(element_type::string), bits(fingerprint_of(value)), text(value) {}
  template <std::integral T>
  constexpr attribute(std::string_view key, T value)
      : name(key),
        type(std::is_signed_v<T> ? element_type::int64 : element_type::uint64),
        bits(static_cast<std::uint64_t>(value)) {}
  constexpr attribute(std::string_view key, double value)
      : name(key), type(element_type::float64), bits(std::bit_cast<std::uint64_t>(value)) {}
};

/// Whether an operation's results may include the -1 of an unknown token.
enum class unknown_ids : std::uint8_t {
  as_inputs,  ///< if an input may, and the result is an int32, as ids are
  possible,
  never,
  passed_on,  ///< if an input may, whatever the result's type
  greatest,   ///< it gives the greatest of its inputs, so only if they all may be negative
};

/// What tables know of an operation. An operation is a type with a `static constexpr op_info info`.
struct op_info {
  std::string_view name{};
  int version = 1;
  op_kind kind = op_kind::function;
  widths inputs{};
  widths outputs{1};
  std::span<attribute const> attributes{};

  /// The result, where it is a column or a single element.
  element_type element = element_type::none;
  bool optional = false;
  /// The element types of the arguments, as part of the operation's definition.
  fingerprint signature = 0;

  /// The C++ types on the ports, so that edges can be checked after a pass. They differ between
  /// compilers, so they are no part of the definition. Empty and 0 mean unchecked.
  std::span<fingerprint const> input_types{};
  fingerprint result_type = 0;
  /// The C++ type that does the work, where the rest does not determine it.
  fingerprint worker_type = 0;

  /// Never merged with an equal node, and never pruned.
  bool effectful = false;
  /// May be part of a fused node.
  bool fusable = false;
  /// Its result may point into the workspace.
  bool uses_workspace = false;
  bool can_fail = false;
  /// It runs code that was written outside the library.
  bool is_users = false;
  /// Its result never points into an input.
  bool copies_inputs = false;
  /// It looks text up, hashes it or compares it, so it minds whether the training data was trimmed.
  bool takes_tokens = false;
  /// It has other rules for a pipeline that an earlier release fitted.
  bool follows_version = false;
  /// It gives the rows that were fitted other results than new rows, which depend on their numbers.
  bool differs_in_training = false;
  /// It looks at how many items a list has, and not at them.
  bool reads_only_size = false;
  unknown_ids unknown = unknown_ids::as_inputs;
  /// Whether tf.Transform packs this combiner.
  bool packed_by_tft = false;
  /// The `id` of an operation that can stand in for this one and its kin, or 0.
  fingerprint shared_as = 0;

  /// Filled in by `info_of`. `definition` is the same in every build, and goes into saved files.
  /// `id` also tells apart operations that differ only in their C++ types.
  fingerprint definition = 0;
  fingerprint id = 0;
};

template <class Op>
concept operation = requires {
  { Op::info } -> std::convertible_to<op_info>;
};

/// The operations of a graph. Tables refer to them by position.
template <class... Ops>
using op_list = boost::mp11::mp_list<Ops...>;

namespace detail {

/// A copy of the attributes of a user's function or combiner. GCC makes static data one object in
/// the whole process, by its name, so another library's type of the same name would lend its own.
/// All static data that depends on a user's type is hidden for this reason.
template <class Owner>
[[gnu::visibility("hidden")]] inline constexpr auto copied_attributes = [] {
  std::span<attribute const> const given = Owner::attributes;
  std::array<attribute, std::size(Owner::attributes)> copy;
  for (std::size_t i = 0; i != copy.size(); ++i) copy[i] = given[i];
  return copy;
}();

constexpr op_info identified(op_info info) {
  fingerprint id = mix(fingerprint_of(info.name), static_cast<std::uint64_t>(info.version));
  id = mix(id, static_cast<std::uint64_t>(info.kind));
  id = mix(id, 2 * static_cast<std::uint64_t>(info.element) + (info.optional ? 1 : 0));
  id = mix(id, info.signature);
  for (widths const& side : {info.inputs, info.outputs}) {
    id = mix(id, static_cast<std::uint64_t>(side.arguments));
    for (int i = 0; i < side.arguments; ++i) id = mix(id, static_cast<std::uint64_t>(side[i]));
  }
  for (attribute const& each : info.attributes) {
    id = mix(mix(id, fingerprint_of(each.name)), static_cast<std::uint64_t>(each.type));
    id = mix(id, each.bits);
  }
  info.definition = id;
  for (fingerprint const type : info.input_types) id = mix(id, type);
  info.id = mix(mix(id, info.result_type), info.worker_type);
  return info;
}

}  // namespace detail

template <operation Op>
[[gnu::visibility("hidden")]] inline constexpr op_info info_of = detail::identified(Op::info);

namespace detail {

/// The infos of an `op_list`. The spare last one keeps the array from being empty.
template <class Ops>
struct op_table;

template <class... Ops>
struct op_table<op_list<Ops...>> {
  static constexpr int size = sizeof...(Ops);
  [[gnu::visibility("hidden")]] static constexpr op_info infos[] = {info_of<Ops>..., op_info{}};
  /// These tell operations apart even where a compiler gives two lambdas one name, and so one `id`.
  static constexpr op_info const* addresses[] = {&info_of<Ops>..., nullptr};
};

}  // namespace detail
}  // namespace sinter

#pragma once

#include <sinter/core/serialize.hpp>
#include <sinter/runtime/statistics.hpp>

// Statistics and parameters as bytes. Writing and reading have a table each, so that a program
// compiles only what it does.

namespace sinter::detail {

constexpr bool is_saved(op_kind kind) {
  return kind == op_kind::extract || kind == op_kind::parameter;
}

struct value_writer {
  void (*write)(box const& value, byte_writer& writer) = nullptr;

  template <class Op>
  static constexpr value_writer of() {
    if constexpr (is_saved(Op::info.kind)) return {&write_as<typename Op::value::type>};
    return {};
  }

 private:
  template <class T>
  static void write_as(box const& value, byte_writer& writer) {
    writer(value.as<T>());
  }
};

struct value_reader {
  box (*read)(byte_reader& reader) = nullptr;

  template <class Op>
  static constexpr value_reader of() {
    if constexpr (is_saved(Op::info.kind)) return {&read_as<typename Op::stored>};
    return {};
  }

 private:
  template <class Stored>
  static box read_as(byte_reader& reader) {
    Stored value{};
    reader(value);
    return box::of_statistic(std::move(value));
  }
};

/// By operation.
template <class Plan>
inline constexpr value_writer const* writers_of = kernel_table<value_writer, Plan>::kernels;
template <class Plan>
inline constexpr value_reader const* readers_of = kernel_table<value_reader, Plan>::kernels;

/// Takes the parameters or statistics of `Plan` from a fit that has them all, under any plan.
template <class Plan>
void copy_values(statistics const& from, op_kind kind, statistics& target) {
  graph_view const& graph = target.graph();
  for (int const node : graph.find_all(kind)) {
    int const source = find_by_hash(from.graph(), graph.nodes[node].hash);
    byte_writer bytes;
    writers_of<Plan>[graph.nodes[node].op].write(from[source], bytes);
    byte_reader reader(bytes.bytes());
    target[node] = readers_of<Plan>[graph.nodes[node].op].read(reader);
    target.counted(node) = from.counted(source);
  }
}

/// What a refit starts from: the params of `earlier`, and its rule for text, on which ids depend.
template <class Plan>
statistics start_of_refit(statistics const& earlier) {
  auto values = statistics::for_plan<Plan>();
  copy_values<Plan>(earlier, op_kind::parameter, values);
  values.settings().unicode = earlier.settings().unicode;
  return values;
}

}  // namespace sinter::detail

#pragma once

#include <sinter/runtime/fitter.hpp>
#include <sinter/runtime/saved_file.hpp>

#include <boost/mp11/algorithm.hpp>

#include <algorithm>
#include <string>
#include <string_view>

namespace sinter::detail {

/// For bytes that this job wrote itself.
inline constexpr limits no_saved_limits{.saved_bytes = ~std::uint64_t{0},
                                        .saved_length = ~std::uint64_t{0}};

/// Writes and reads the state of an accumulate. It is apart from `combiner_kernel`, so that only
/// programs that fit in parts compile it.
struct state_codec {
  void (*write)(box const& state, byte_writer& writer) = nullptr;
  box (*read)(byte_reader& reader) = nullptr;
  /// Null unless the state can merge a saved one as it reads it, and the order does not matter.
  void (*add_saved)(box const& state, byte_reader& reader) = nullptr;

  template <class Op>
  static constexpr state_codec of() {
    if constexpr (Op::info.kind == op_kind::accumulate) {
      using state = typename Op::combiner::State;
      state_codec codec{&write_state<state>, &read_state<state>};
      if constexpr (is_order_free<typename Op::combiner> && requires { &state::add_saved; })
        codec.add_saved = &add_saved_state<state>;
      return codec;
    } else {
      return {};
    }
  }

  [[nodiscard]] std::string to_bytes(box const& state) const {
    byte_writer writer;
    write(state, writer);
    return writer.bytes();
  }
  /// An empty box if the bytes are not such a state.
  [[nodiscard]] box from_bytes(std::string_view bytes) const {
    byte_reader reader(bytes, no_saved_limits);
    box state = read(reader);
    return reader.ok() && reader.at_end() ? std::move(state) : box();
  }

  /// False if the bytes are not such a state, which leaves `total` spoilt.
  [[nodiscard]] bool add_bytes(box const& total, std::string_view bytes) const {
    byte_reader reader(bytes, no_saved_limits);
    add_saved(total, reader);
    return reader.ok() && reader.at_end();
  }

 private:
  template <class State>
  static void add_saved_state(box const& state, byte_reader& reader) {
    auto& both = state.as<tallied<State>>();
    tally counted;
    reader(counted);
    both.counted += counted;
    both.state.add_saved(reader);
  }

  template <class State>
  static void write_state(box const& state, byte_writer& writer) {
    auto const& both = state.as<tallied<State>>();
    writer(both.counted, both.state);
  }

  template <class State>
  static box read_state(byte_reader& reader) {
    box made = box::of(tallied<State>{});
    auto& both = made.as<tallied<State>>();
    reader(both.counted, both.state);
    return made;
  }
};

/// What fitting in parts needs of a plan.
struct parts_plan {
  graph_view graph;
  fit_kernels kernels;
  state_codec const* codecs;
  value_writer const* writers;
  value_reader const* readers;
  statistics (*make_statistics)();

  /// A plan without statistics has one phase too, which reads nothing.
  [[nodiscard]] constexpr int phases() const { return std::max(1, count_phases(graph)); }
};

template <class Op>
struct stand_in : found<Op> {};

template <class Combiner, class... Inputs>
struct stand_in<ops::accumulate<Combiner, Inputs...>>
    : found<typename ops::accumulate<Combiner, Inputs...>::shared> {};

template <class Op>
using stand_in_t = typename stand_in<Op>::type;

/// A state that outlives its scan is filled by the combiner's `shared` stand-in, as if all its kin
/// were in the plan. So it serves any of them, whatever their options and whichever passes ran.
template <class Plan>
[[gnu::visibility("hidden")]] inline constexpr parts_plan parts_plan_of{
    Plan::table,
    {tile_kernels_of<Plan>::value,
     kernel_table<combiner_kernel, Plan,
                  boost::mp11::mp_transform<stand_in_t, typename Plan::ops>>::kernels,
     witness_taker_for<Plan>()},
    kernel_table<state_codec, Plan>::kernels,
    writers_of<Plan>,
    readers_of<Plan>,
    &statistics::for_plan<Plan>};

/// Identifies what a state holds, in every build: the stand-in, and all the work on its inputs.
inline fingerprint key_of(graph_view const& graph, accumulator const& which,
                          fit_settings settings) {
  fingerprint const shared = graph.ops[which.op].shared_as;
  fingerprint key = graph.ops[shared == 0 ? which.op : graph.find_op(shared)].definition;
  for (int i = 0; i < which.inputs.count; ++i) {
    port const input = graph.regular_fanin({which.output.node, which.inputs.first + i});
    key = mix(key, saved_hash(graph.nodes[input.node], settings));
  }
  return key;
}

/// The params, and then the statistics of each phase before `phase`.
inline growable<int> given_nodes(graph_view const& graph, int phase) {
  growable<int> given = graph.find_all(op_kind::parameter);
  for (int earlier = 0; earlier < phase; ++earlier) {
    for (int const node : graph.find_all(op_kind::extract)) {
      if (graph.phase(node) == earlier) given.push_back(node);
    }
  }
  return given;
}

inline std::string describe_given(graph_view const& graph, int node) {
  if (graph.kind(node) != op_kind::parameter) return describe(graph, {node, 0});
  return join({"param '", graph.name(node), "'"});
}

}  // namespace sinter::detail

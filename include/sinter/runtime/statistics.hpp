#pragma once

#include <sinter/core/fixed_array.hpp>
#include <sinter/core/tally.hpp>
#include <sinter/expr/row_function.hpp>
#include <sinter/graph/describe.hpp>
#include <sinter/runtime/box.hpp>
#include <sinter/runtime/file_sections.hpp>
#include <sinter/runtime/kernel_table.hpp>

#include <limits>
#include <memory>
#include <string>
#include <utility>

namespace sinter::detail {

/// The code for a node that has one value for the whole dataset.
struct statistic_kernel {
  /// Constants, and work on other such values. Returns the cause of a failure, or nothing.
  std::string_view (*compute)(void const* const* inputs, fit_settings settings,
                              box& result) = nullptr;

  template <class Op>
  static constexpr statistic_kernel of() {
    constexpr op_kind kind = Op::info.kind;
    if constexpr (kind == op_kind::constant) {
      return {.compute = &make_constant<Op>};
    } else if constexpr (kind == op_kind::derive) {
      return {.compute = &derive<typename Op::function, typename Op::inputs>};
    } else {
      return {};
    }
  }

 private:
  template <class Op>
  static std::string_view make_constant(void const* const* /*inputs*/, fit_settings /*settings*/,
                                        box& result) {
    result = box::of(Op::known);
    return {};
  }

  template <class Function, class... Inputs, std::size_t... Index>
  static auto call_on(void const* const* inputs, fit_settings settings,
                      boost::mp11::mp_list<Inputs...> /*types*/,
                      std::index_sequence<Index...> /*all*/) {
    return caller<Function>::call(
        {.settings = settings}, certain<typename Inputs::type>{
                                    *static_cast<typename Inputs::type const*>(inputs[Index])}...);
  }

  template <class Function, class Inputs>
  static std::string_view derive(void const* const* inputs, fit_settings settings, box& result) {
    auto got = call_on<Function>(inputs, settings, Inputs{},
                                 std::make_index_sequence<boost::mp11::mp_size<Inputs>::value>{});
    if (!got.ok) return got.cause;
    result = box::of(std::move(got.value));
    return {};
  }
};

constexpr int find_by_hash(graph_view const& graph, fingerprint hash) {
  int node = 0;
  while (node < graph.node_count && graph.nodes[node].hash != hash) ++node;
  return node < graph.node_count ? node : no_node;
}

inline constexpr std::string_view reordered_outputs =
    "the pipeline has its outputs in another order than the file that it loaded, so a matrix "
    "without names would have a trained model's columns swapped; define them in the file's order, "
    "or name them in stack";

class statistics;

/// In witnesses/replay.hpp: which of the user's functions has changed, or nothing.
template <class Plan>
std::string check_witnesses(std::string_view section, statistics const& fitted);

/// The values of a plan's constants, parameters and statistics, by node. Copies share them, so
/// only finished ones may be copied.
class statistics {
 public:
  template <class Plan>
  static statistics for_plan() {
    statistics values(Plan::table, kernel_table<statistic_kernel, Plan>::kernels);
    if constexpr (Plan::table.any_op(&op_info::is_users)) values.check_ = &check_witnesses<Plan>;
    return values;
  }

  [[nodiscard]] graph_view const& graph() const { return graph_; }
  [[nodiscard]] box const& operator[](int node) const { return values_[node].value; }
  box& operator[](int node) { return values_[node].value; }

  /// What the statistic of an extract node was fitted on.
  [[nodiscard]] tally const& counted(int node) const { return values_[node].counted; }
  tally& counted(int node) { return values_[node].counted; }

  [[nodiscard]] fit_settings const& settings() const { return sections_.settings; }
  fit_settings& settings() { return sections_.settings; }
  [[nodiscard]] file_sections const& sections() const { return sections_; }
  file_sections& sections() { return sections_; }

  /// The output nodes in the order of the file that was loaded. It is empty if that is their own.
  [[nodiscard]] growable<int> const& file_order() const { return file_order_; }
  growable<int>& file_order() { return file_order_; }

  /// Why the user's code is no longer what gave these witnesses, or nothing. Those that need a
  /// value which is not here yet are passed over.
  [[nodiscard]] std::string check(std::string_view witnesses) const {
    return check_ == nullptr || witnesses.empty() ? std::string() : check_(witnesses, *this);
  }

  /// Computes all that follows from the phases before `phase`. Returns a failure, or nothing.
  [[nodiscard, gnu::noinline]] std::string derive(int phase = std::numeric_limits<int>::max()) {
    growable<void const*> inputs;
    for (int node = 0; node < graph_.size(); ++node) {
      auto* const compute = kernels_[graph_.nodes[node].op].compute;
      if (compute == nullptr || graph_.phase(node) > phase || !(*this)[node].empty()) continue;
      inputs.clear();
      for (int i = 0; i < graph_.nodes[node].regular; ++i) {
        inputs.push_back((*this)[graph_.regular_fanin({node, i}).node].get());
      }
      deriving_ = node;
      std::string_view const cause = compute(inputs.data(), settings(), (*this)[node]);
      deriving_ = no_node;
      if (!cause.empty()) return join({describe(graph_, {node, 0}), ": ", cause});
    }
    return {};
  }

  /// After an exception: its message, behind the work that `derive` was doing, if any.
  [[nodiscard]] std::string describe_thrown(std::string_view message) const {
    if (deriving_ == no_node) return std::string(message);
    return join({describe(graph_, {deriving_, 0}), ": ", message});
  }

 private:
  struct entry {
    box value;
    tally counted;
  };

  statistics(graph_view const& graph, statistic_kernel const* kernels)
      : graph_(graph),
        kernels_(kernels),
        values_(std::make_unique<entry[]>(static_cast<std::size_t>(graph.size()))) {}

  graph_view graph_;
  statistic_kernel const* kernels_;
  std::shared_ptr<entry[]> values_;
  file_sections sections_;
  growable<int> file_order_;
  int deriving_ = no_node;
  std::string (*check_)(std::string_view section, statistics const& fitted) = nullptr;
};

}  // namespace sinter::detail

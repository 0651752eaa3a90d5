#pragma once

#include <sinter/runtime/statistics.hpp>

namespace sinter::detail {

template <class Op>
concept gives_out_ids = Op::info.kind == op_kind::extract && requires(typename Op::stored fresh) {
  fresh.keep_ids_of(std::as_const(fresh));
};

/// The code that makes a fresh statistic keep the ids of an earlier one.
struct id_keeper {
  void (*keep)(box const& fresh, box const& earlier) = nullptr;

  template <class Op>
  static constexpr id_keeper of() {
    if constexpr (gives_out_ids<Op>) return {&keep_as<typename Op::stored>};
    return {};
  }

 private:
  template <class Result>
  static void keep_as(box const& fresh, box const& earlier) {
    fresh.as<Result>().keep_ids_of(earlier.as<Result const>());
  }
};

/// For a refit: a fit of the same plan whose ids are to be kept. By default there is none.
class earlier_fit {
 public:
  template <class Plan>
  static earlier_fit of(statistics const& values) {
    earlier_fit made;
    made.values_ = &values;
    made.keepers_ = kernel_table<id_keeper, Plan>::kernels;
    return made;
  }

  void keep_ids(int node, box const& fresh) const {
    if (values_ == nullptr) return;
    if (auto* const keep = keepers_[values_->graph().nodes[node].op].keep)
      keep(fresh, (*values_)[node]);
  }

 private:
  statistics const* values_ = nullptr;
  id_keeper const* keepers_ = nullptr;
};

}  // namespace sinter::detail

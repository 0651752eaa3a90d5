#pragma once

#include <sinter/stream/core/op.hpp>
#include <sinter/stream/core/step.hpp>

#include <utility>

namespace sinter::stream {
namespace ops {

struct filter : detail::stage_op<"filter", 1, "predicate">, detail::binds<detail::step_stage> {
  template <class Input, class Step>
  using mistake = detail::step_mistake<Input, Step>;
};

}  // namespace ops

/// Keeps the elements that satisfy `predicate`.
template <std::move_constructible Predicate>
auto filter(Predicate predicate) {
  return detail::adapt<ops::filter>(
      detail::selecting<Predicate>{detail::held<Predicate>(std::move(predicate))});
}

}  // namespace sinter::stream

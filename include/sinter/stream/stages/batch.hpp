#pragma once

#include <sinter/stream/core/op.hpp>
#include <sinter/stream/core/partial_batch.hpp>

#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

namespace sinter::stream {

struct batch_options {
  /// Whether to leave out a last batch that is short. Its elements are still computed.
  bool drop_remainder = false;
};

namespace detail {

template <class T, class Cursor>
struct batch_cursor {
  Cursor input;
  std::size_t size;
  bool drop_remainder;
  bool is_zipped;
  partial_batch<T> partial{};

  std::optional<std::vector<T>> next() {
    if constexpr (requires { input.next_block(size); }) {
      if (partial.size() == 0) {
        if (auto whole = input.next_block(size)) return whole;
      }
    }
    regrouping(is_zipped, [&] { partial.fill(input, size); });
    std::vector<T> items = partial.take();
    if (items.empty() || (drop_remainder && items.size() < size)) return std::nullopt;
    return items;
  }

  /// Takes back the memory of the batch before, unless the user has moved it away.
  void recycle(std::vector<T>& spent) {
    if (partial.size() == 0) partial.template reuse<Cursor>(spent, size);
  }

  void transfer(archive& saved) {
    saved.expect(size, "batch size");
    saved.expect_since_2(drop_remainder ? 1 : 0, "drop_remainder");
    saved(input);
    // Only a skipped failure leaves elements here between pulls.
    if (!saved.exchange(partial.size() != 0)) return;
    if constexpr (savable<T>) {
      saved(partial);
      archive::require_fit(partial.size() < size);
    } else {
      fail(
          {"cannot save the position: a failure interrupted a batch of elements that cannot be "
           "saved; put ignore_errors before batch"});
    }
  }
};

template <class Input, class... Parameters>
struct batch_stage {
  using element = std::vector<yielded<Input>>;

  Input input;
  std::size_t batch_size;
  bool drop_remainder;

  struct cursor : batch_cursor<yielded<Input>, cursor_of<Input>> {};

  cursor open(context from) const {
    auto const pulls = saturated_product(from.demand, batch_size);
    return {
        {input.open(from.wanting(pulls)), batch_size, drop_remainder, from.failures.is_zipped()}};
  }
  cardinality size() const {
    return every_nth(without_first(input.size(), drop_remainder ? batch_size - 1 : 0), batch_size);
  }
};

}  // namespace detail

namespace ops {
struct batch : detail::stage_op<"batch", 1, "size", "drop_remainder">,
               detail::binds<detail::batch_stage> {};
}  // namespace ops

/// Yields vectors of `size` elements. The last may be shorter, but is never empty.
template <count Size>
auto batch(Size size) {
  return detail::adapt<ops::batch>(
      detail::at_least(1, detail::count_parameter(size), "batch: the size"), std::false_type{});
}

template <count Size>
auto batch(Size size, batch_options options) {
  return detail::adapt<ops::batch>(
      detail::at_least(1, detail::count_parameter(size), "batch: the size"),
      options.drop_remainder);
}

}  // namespace sinter::stream

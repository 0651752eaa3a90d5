#pragma once

#include <sinter/stream/core/op.hpp>
#include <sinter/stream/core/read_ahead.hpp>

#include <cstdint>
#include <optional>

namespace sinter::stream {
namespace detail {

template <class Input, class Count>
struct prefetch_stage {
  using element = yielded<Input>;
  using unsaved = first_unsavable<element>;

  Input input;
  std::int64_t count;

  /// Holds one of the two: a count of 0 needs no thread.
  struct cursor {
    std::optional<cursor_of<Input>> direct{};
    std::optional<read_ahead<Input, unchanged>> ahead{};

    std::optional<element> next() {
      if (ahead) return ahead->next();
      return direct ? direct->next() : std::nullopt;
    }
    void transfer(archive& saved) {
      saved.expect(ahead ? 1 : 0, "choice of whether to prefetch");
      if (ahead) saved(*ahead);
      if (direct) saved(*direct);
    }
  };

  cursor open(context from) const {
    cursor opened;
    auto const window = static_cast<std::size_t>(count);
    if (window == 0) {
      opened.direct.emplace(input.open(from));
    } else {
      opened.ahead.emplace(input, unchanged{}, from, read_ahead_size{1, window, window});
    }
    return opened;
  }
  cardinality size() const { return input.size(); }
};

}  // namespace detail

namespace ops {
struct prefetch : detail::stage_op<"prefetch", 1, "count">,
                  detail::binds<detail::prefetch_stage> {};
}  // namespace ops

/// Runs everything before it on another thread, up to `elements` ahead of the consumer.
template <count Count = int>
auto prefetch(Count elements = 2) {
  auto const ahead = detail::count_parameter(elements);
  constexpr std::string_view what = "prefetch: the count";
  detail::require_at_most(detail::most_read_ahead, detail::at_least(0, ahead, what), what);
  return detail::adapt<ops::prefetch>(ahead);
}

}  // namespace sinter::stream

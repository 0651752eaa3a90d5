#pragma once

#include <sinter/stream/core/op.hpp>
#include <sinter/stream/core/upstream.hpp>

#include <cstdint>
#include <optional>
#include <utility>

// Stages that pair each element with something made from its position.

namespace sinter::stream {
namespace detail {

/// `tag(element, epoch, index)` makes the pair. A failed element uses up its index.
template <class Input, class Tag>
struct indexed_stage {
  using element = decltype(std::declval<Tag const&>()(std::declval<yielded<Input>>(), 0, 0));
  static constexpr properties adds = Tag::adds;

  Input input;
  Tag tag;

  struct cursor {
    cursor_of<Input> input;
    Tag tag;
    std::uint64_t epoch;
    std::uint64_t index = 0;

    std::optional<element> next() {
      std::uint64_t const at = index++;
      std::optional<yielded<Input>> plain = input.next();
      if (!plain) return std::nullopt;
      return tag(std::move(*plain), epoch, at);
    }
    template <class Sink>
    bool push(std::uint64_t most, Sink& sink) {
      return push_counting(
          input, most, index,
          [&sink, tag = tag, epoch = epoch](std::uint64_t at, yielded<Input>&& plain) {
            sink(tag(std::move(plain), epoch, at));
          });
    }
    void transfer(archive& saved) { saved(tag, index, input); }
  };

  cursor open(context from) const { return {input.open(from), tag.after(input, from), from.epoch}; }
  cardinality size() const { return input.size(); }
  std::uint64_t salt(purpose use, std::uint64_t seed) const {
    return tag.draws_like(use, seed) ? 1 : 0;
  }
};

struct index_first {
  static constexpr properties adds = 0;
  std::uint64_t start;

  template <class T>
  std::pair<std::int64_t, T> operator()(T element, std::uint64_t /*epoch*/,
                                        std::uint64_t index) const {
    return {static_cast<std::int64_t>(start + index), std::move(element)};
  }
  void transfer(archive& saved) const { saved.expect(start, "start for enumerate"); }

  template <class Input>
  index_first after(Input const& /*input*/, context const& /*from*/) const {
    return *this;
  }
  static bool draws_like(purpose /*use*/, std::uint64_t /*seed*/) { return false; }
};

struct draws_second {
  static constexpr properties adds = draws;
  std::uint64_t seed;
  std::uint64_t salted = seed;

  template <class T>
  std::pair<T, random_draws> operator()(T element, std::uint64_t epoch, std::uint64_t index) const {
    return {std::move(element), draws_for(purpose::element, salted, epoch, index)};
  }
  void transfer(archive& saved) const { saved.expect(seed, "seed for with_random"); }

  template <class Input>
  draws_second after(Input const& input, context const& from) const {
    return {seed, salted_seed(input, from, purpose::element, seed)};
  }
  [[nodiscard]] bool draws_like(purpose use, std::uint64_t other) const {
    return use == purpose::element && other == seed;
  }
};

}  // namespace detail

namespace ops {
struct enumerate : detail::stage_op<"enumerate", 1, "start">,
                   detail::binds<detail::indexed_stage> {};
struct with_random : detail::stage_op<"with_random", 1, "seed">,
                     detail::binds<detail::indexed_stage> {};
}  // namespace ops

/// Yields pairs of an index, counted from `start`, and an element.
inline auto enumerate(std::int64_t start = 0) {
  return detail::adapt<ops::enumerate>(detail::index_first{static_cast<std::uint64_t>(start)});
}

/// Yields pairs of an element and its own `random_draws`, which depend on the seed, the epoch, the
/// element's index and the shard or part that it is in. A map that draws from them gives the same
/// on any number of threads.
inline auto with_random(std::uint64_t seed = 0) {
  return detail::adapt<ops::with_random>(detail::draws_second{seed});
}

}  // namespace sinter::stream

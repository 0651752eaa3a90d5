#pragma once

#include <sinter/stream/core/op.hpp>
#include <sinter/stream/core/upstream.hpp>

#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

namespace sinter::stream {

/// A template argument, because it decides at compile time whether the stream can be split.
struct shuffle_options {
  bool reshuffle_each_iteration = true;
};

/// As a buffer size: shuffle the whole stream.
inline constexpr std::int64_t everything = INT64_MAX;

namespace detail {

template <class Input, class Capacity, class Seed, class Reshuffles>
struct shuffle_stage {
  using element = yielded<Input>;
  using unsaved = first_unsavable<element>;
  static constexpr properties adds = Reshuffles::value ? draws | reorders : 0;

  Input input;
  std::uint64_t capacity;
  std::uint64_t seed;
  Reshuffles reshuffles;

  struct cursor {
    cursor_of<Input> input;
    std::uint64_t capacity;
    std::uint64_t seed;
    random_draws random;
    bool is_zipped;
    std::vector<element> buffer{};

    std::optional<element> next() {
      regrouping(is_zipped, [&]() __attribute__((always_inline)) {
        while (buffer.size() < capacity) {
          std::optional<element> arrived = input.next();
          if (!arrived) break;
          buffer.push_back(std::move(*arrived));
        }
      });
      if (buffer.empty()) return std::nullopt;
      std::size_t const chosen = random.below(buffer.size());
      std::optional<element> result(std::in_place, std::move(buffer[chosen]));
      if (chosen + 1 != buffer.size()) buffer[chosen] = std::move(buffer.back());
      buffer.pop_back();
      return result;
    }
    void transfer(archive& saved) {
      saved.expect(capacity, "shuffle buffer size");
      saved.expect(seed, "shuffle seed");
      saved(random, buffer, input);
    }
  };

  /// An order that is fixed may define a split, so it depends on nothing but the seed.
  cursor open(context from) const {
    std::uint64_t const own = reshuffles ? salted_seed(input, from, purpose::shuffle, seed) : seed;
    return {input.open(from.wanting(saturated_sum(from.demand, capacity - 1))), capacity, seed,
            draws_for(purpose::shuffle, own, reshuffles ? from.epoch : 0),
            from.failures.is_zipped()};
  }
  cardinality size() const { return input.size(); }
  std::uint64_t salt(purpose use, std::uint64_t other) const {
    return use == purpose::shuffle && other == seed ? 1 : 0;
  }
};

}  // namespace detail

namespace ops {
struct shuffle : detail::stage_op<"shuffle", 1, "buffer_size", "seed", "reshuffle">,
                 detail::binds<detail::shuffle_stage> {};
}  // namespace ops

/// Keeps `buffer_size` elements and yields a random one of them each time. The seed fixes the order
/// of every epoch, with any compiler and standard library.
template <shuffle_options Options = shuffle_options{}, count Size>
auto shuffle(Size buffer_size, std::uint64_t seed = 0) {
  return detail::adapt<ops::shuffle>(
      detail::at_least(1, detail::count_parameter(buffer_size), "shuffle: the buffer size"), seed,
      std::bool_constant<Options.reshuffle_each_iteration>{});
}

}  // namespace sinter::stream

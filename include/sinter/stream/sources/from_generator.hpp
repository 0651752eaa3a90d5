#pragma once

#include <sinter/stream/core/attach.hpp>
#include <sinter/stream/core/first_use.hpp>

#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

namespace sinter::mistakes {

template <class Given>
struct not_a_generator {
  static_assert(accepts_type<Given>,
                "sinter: a generator takes no arguments and returns a std::optional, which is "
                "empty at the end");
};

}  // namespace sinter::mistakes

namespace sinter::stream {

template <class Function>
concept generator =
    std::move_constructible<Function> && std::invocable<Function&> &&
    std::same_as<std::invoke_result_t<Function&>,
                 std::optional<typename std::invoke_result_t<Function&>::value_type>>;

namespace detail {

template <class Generator>
struct generator_source {
  using element = typename std::invoke_result_t<Generator&>::value_type;
  /// A generator without members has its state somewhere else.
  using unsaved =
      std::conditional_t<transferable<Generator> && !std::is_empty_v<Generator>, void, Generator>;
  static constexpr bool restarts = std::is_copy_constructible_v<Generator>;
  static constexpr properties adds = restarts ? 0 : single_pass;

  std::shared_ptr<Generator> pristine;
  [[no_unique_address]] first_use<!restarts> use{};

  struct cursor {
    std::unique_ptr<Generator> generate;
    stop_flag const* stop;
    bool ended = false;

    std::optional<element> next() {
      throw_if_stopped(stop);
      if (ended) return std::nullopt;
      std::optional<element> result = (*generate)();
      ended = !result;
      return result;
    }
    template <class Sink>
    bool push(std::uint64_t most, Sink& sink) {
      throw_if_stopped(stop);
      if (ended) return false;
      auto const call = [](Generator& each) { return each(); };
      ended = !push_results(*generate, call, std::min(most, between_stop_checks), sink);
      return !ended;
    }
    void transfer(archive& saved) { saved(ended, *generate); }
  };

  [[nodiscard]] cursor open(context from) const {
    use.claim("a generator that cannot be copied");
    using start = std::conditional_t<restarts, Generator const&, Generator&&>;
    return {std::make_unique<Generator>(static_cast<start>(*pristine)), from.stop};
  }
  [[nodiscard]] cardinality size() const { return unknown; }
  [[nodiscard]] std::uint64_t source_id() const { return id_of(pristine.get()); }
};

}  // namespace detail

namespace ops {
struct from_generator : detail::source_op<"from_generator", "generator"> {};
}  // namespace ops

/// What `function()` returns, until that is empty. Each pass calls a fresh copy of `function`, so a
/// mutable lambda starts again. A generator that has a `codec` can be resumed.
template <generator Function>
auto from_generator(Function function) {
  return detail::make_source<ops::from_generator>(
      detail::generator_source<Function>{std::make_shared<Function>(std::move(function))});
}

template <class Function>
  requires(!generator<Function>)
mistake<mistakes::not_a_generator<Function>> from_generator(Function /*function*/) {
  return {};
}

}  // namespace sinter::stream

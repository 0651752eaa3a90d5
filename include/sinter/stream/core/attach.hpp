#pragma once

#include <sinter/core/mistake.hpp>
#include <sinter/stream/core/basic_stream.hpp>
#include <sinter/stream/core/op.hpp>

#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/concat.hpp>
#include <boost/mp11/list.hpp>

#include <utility>

// Adding a stage to streams: `|`, and what sources and `zip` use in its place.

namespace sinter::mistakes {

template <class Given>
struct not_a_stream {
  static_assert(accepts_type<Given>,
                "sinter: this is not a stream; make one with stream::from_range, stream::rows or "
                "another source");
};

}  // namespace sinter::mistakes

namespace sinter::stream::detail {

/// Unlike `reported`, this does not complete the type, so it reports nothing.
template <class T>
inline constexpr bool is_mistake = std::is_same_v<T, invalid>;

template <class Reason>
inline constexpr bool is_mistake<mistake<Reason>> = true;

template <class X>
using stream_mistake =
    std::conditional_t<reported<X>, invalid, mistake_if<!any_stream<X>, mistakes::not_a_stream<X>>>;

/// The type of the stream that an adaptor makes of its inputs, once they are known to suit it.
template <class Adaptor, class... Inputs>
struct checked_attachment;

template <class Op, class... Parameters, class... Inputs>
struct checked_attachment<adaptor<Op, Parameters...>, Inputs...> {
  using stage = decltype(Op::bind(typename Inputs::facts{}..., std::declval<Parameters>()...));
  using type = basic_stream<
      branch<Op, typename Inputs::shape..., leaf<typename op_of_parameter<Parameters>::type>...>,
      facts_of_stage<Op, stage, typename Inputs::facts...>,
      boost::mp11::mp_append<boost::hana::basic_tuple<>, typename Inputs::value_tuple...,
                             boost::hana::basic_tuple<Parameters...>>>;
};

/// `type` is that stream, or the first mistake. Each check runs only if those before it passed.
template <class Adaptor, class... Inputs>
struct attachment : found<first_mistake<stream_mistake<Inputs>...>> {};

template <class Op, class... Parameters, any_stream... Inputs>
struct attachment<adaptor<Op, Parameters...>, Inputs...> {
  using mistake = typename Op::template mistake<typename Inputs::facts..., Parameters...>;
  using type =
      typename std::conditional_t<std::is_void_v<mistake>,
                                  checked_attachment<adaptor<Op, Parameters...>, Inputs...>,
                                  found<mistake>>::type;
};

template <class First, class Second, class Input>
struct attachment<adaptor_pair<First, Second>, Input> {
  using between = typename attachment<First, Input>::type;
  using type = typename std::conditional_t<is_mistake<between>, found<between>,
                                           attachment<Second, between>>::type;
};

struct overlap_permit {
  using is_stream_adaptor = void;
};

/// It changes only what the compiler knows, so it is no node, and no part of a saved position.
template <any_stream Input>
struct attachment<overlap_permit, Input> {
  using known = typename Input::facts;
  using type = basic_stream<typename Input::shape,
                            facts<typename known::element, (known::all & ~repeats) | may_overlap,
                                  typename known::obstacle>,
                            typename Input::value_tuple>;
};

template <class Adaptor, class... Inputs>
using attached = typename attachment<Adaptor, Inputs...>::type;

template <class First, class... Rest>
auto concatenated(First first, Rest... rest) {
  if constexpr (sizeof...(Rest) == 0) {
    return first;
  } else {
    return boost::hana::concat(std::move(first), detail::concatenated(std::move(rest)...));
  }
}

template <class Op, class... Parameters, class... Inputs>
attached<adaptor<Op, Parameters...>, Inputs...> attach(adaptor<Op, Parameters...> stage,
                                                       Inputs const&... inputs) {
  using result = attached<adaptor<Op, Parameters...>, Inputs...>;
  if constexpr (is_mistake<result>) {
    return {};
  } else {
    // One adaptor may be used on several streams, which must not share such state as a cache.
    if constexpr (requires { Op::prepare(stage.parameters, typename Inputs::facts{}...); }) {
      Op::prepare(stage.parameters, typename Inputs::facts{}...);
    }
    epoch_counter epochs;
    (epochs.share_with(inputs.epochs()), ...);
    if constexpr (result::facts::has(draws)) epochs.start_counting();
    return {detail::concatenated(inputs.values()..., std::move(stage.parameters)),
            std::move(epochs)};
  }
}

template <class Input>
attached<overlap_permit, Input> attach(overlap_permit /*stage*/,
                                       [[maybe_unused]] Input const& input) {
  if constexpr (any_stream<Input>) {
    return {input.values(), input.epochs()};
  } else {
    return {};
  }
}

template <class First, class Second, class Input>
attached<adaptor_pair<First, Second>, Input> attach(adaptor_pair<First, Second> stages,
                                                    Input const& input) {
  if constexpr (is_mistake<attached<adaptor_pair<First, Second>, Input>>) {
    return {};
  } else {
    return attach(std::move(stages.second), attach(std::move(stages.first), input));
  }
}

template <class Input, stream_adaptor Adaptor>
  requires(!stream_adaptor<Input>)
attached<Adaptor, Input> operator|(Input const& input, Adaptor stage) {
  return detail::attach(std::move(stage), input);
}

/// A stream with no input.
template <class Op, class... Parameters>
attached<adaptor<Op, Parameters...>> make_source(Parameters... parameters) {
  return detail::attach(adapt<Op>(std::move(parameters)...));
}

}  // namespace sinter::stream::detail

namespace sinter::stream {

/// Lets `skip`, `shard` and `split` follow although an element may come more than once, and so may
/// land in two parts.
inline detail::overlap_permit allow_overlap() { return {}; }

/// A stage that has been reported spoils the stream in silence.
template <any_stream Input, reported Stage>
invalid operator|(Input const& /*input*/, Stage const& /*stage*/) {
  return {};
}

}  // namespace sinter::stream

#pragma once

#include <sinter/stream/core/cursor.hpp>
#include <sinter/stream/core/facts.hpp>
#include <sinter/stream/core/random.hpp>

#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/for_each.hpp>

#include <cstdint>

// What a stage can learn about the stages before it, which it holds as `input` or `inputs`. The
// answers are the same whichever passes have run.

namespace sinter::stream::detail {

/// Visits the stages that feed `stage`, from the sources on, and then `stage` itself.
template <class Stage, class Visit>
void for_each_stage(Stage const& stage, Visit const& visit);

template <class... Stages, class Visit>
void for_each_stage(boost::hana::basic_tuple<Stages...> const& stages, Visit const& visit) {
  boost::hana::for_each(stages, [&](auto const& each) { detail::for_each_stage(each, visit); });
}

template <class Stage, class Visit>
void for_each_stage(Stage const& stage, Visit const& visit) {
  if constexpr (requires { stage.input; }) {
    detail::for_each_stage(stage.input, visit);
  } else if constexpr (requires { stage.inputs; }) {
    detail::for_each_stage(stage.inputs, visit);
  }
  visit(stage);
}

/// Those of the stream that ends in `Stage`.
template <class Stage>
inline constexpr properties properties_of = properties_after<Stage>(0);

template <class... Stages>
inline constexpr properties properties_of<boost::hana::basic_tuple<Stages...>> =
    (properties_of<Stages> | ...);

template <class Stage>
  requires requires { Stage::input; }
inline constexpr properties properties_of<Stage> =
    properties_after<Stage>(properties_of<decltype(Stage::input)>);

template <class Stage>
  requires requires { Stage::inputs; }
inline constexpr properties properties_of<Stage> =
    properties_after<Stage>(properties_of<decltype(Stage::inputs)>);

/// The seed that a random stage really uses.
///
/// Two shards of one stream, or two stages of one chain, would draw the same numbers from one seed.
/// So an earlier stage may have a `salt(use, seed)`, which is folded in unless it is 0.
template <class Input>
std::uint64_t salted_seed(Input const& input, context const& from, purpose use,
                          std::uint64_t seed) {
  std::uint64_t salted = seed;
  if (from.is_version_1) return salted;
  detail::for_each_stage(input, [&](auto const& stage) {
    if constexpr (requires { stage.salt(use, seed); }) {
      if (std::uint64_t const salt = stage.salt(use, seed)) salted = mix(salted, salt);
    }
  });
  return salted;
}

}  // namespace sinter::stream::detail

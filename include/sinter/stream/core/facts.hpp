#pragma once

#include <sinter/core/mistake.hpp>
#include <sinter/stream/core/archive.hpp>
#include <sinter/stream/core/call.hpp>

#include <iterator>
#include <type_traits>

// What the compiler knows of a stream before any pass has run.

namespace sinter::mistakes {

template <class Stage, class Held>
struct cannot_resume {
  static_assert(accepts_type<Stage, Held>,
                "sinter: this stage cannot resume, because what it holds cannot be saved; give "
                "that type a sinter::stream::codec, or build the stream without it");
};

template <class Stage>
struct split_would_leak {
  static_assert(accepts_type<Stage>,
                "sinter: this would select other elements in every epoch, so a split would leak; "
                "split before shuffling, or use shuffle<{.reshuffle_each_iteration = false}>");
};

template <class Stage>
struct split_of_repeats {
  static_assert(accepts_type<Stage>,
                "sinter: after repeat each element comes several times, so this would put it in "
                "more than one part; put repeat last, use split_by_key, or put allow_overlap() "
                "before this stage");
};

}  // namespace sinter::mistakes

namespace sinter::stream::detail {

/// A set of the flags below. A stage inherits those of its inputs, and may declare `adds` and
/// `removes`.
using properties = unsigned;

/// The stream depends on the epoch, so it counts its iterations.
inline constexpr properties draws = 1U;
/// Which element stands at a position depends on the epoch.
inline constexpr properties reorders = 2U;
/// The stream can be iterated only once.
inline constexpr properties single_pass = 4U;
/// Of a stage alone: where an element lands depends on the values before it.
inline constexpr properties places_by_value = 8U;
/// An element may come more than once in an epoch.
inline constexpr properties repeats = 16U;
/// The user has said that this is no fault.
inline constexpr properties may_overlap = 32U;
/// Some stage places by value, so an epoch may be empty although the sources are not.
inline constexpr properties drops = 64U;
/// And it does so after a draw.
inline constexpr properties drops_at_random = 128U;
/// It may hold rows of a source that trims text.
inline constexpr properties may_trim = 256U;

constexpr properties settled(properties own, properties inherited) {
  properties all = own | inherited;
  if ((own & places_by_value) != 0) all |= drops;
  if ((own & places_by_value) != 0 && (all & draws) != 0) all |= reorders | drops_at_random;
  return all & ~places_by_value;
}

/// `Obstacle` is what keeps a position from being saved, or void. A stage's type is worked out with
/// `facts` in place of its inputs, which keeps that cheap however long the stream is.
template <class Element, properties Properties, class Obstacle>
struct facts {
  using element = Element;
  using obstacle = Obstacle;
  static constexpr properties all = Properties;

  static constexpr bool has(properties wanted) { return (Properties & wanted) != 0; }
};

/// The first of the types that cannot be saved, or void. A stage that holds elements between pulls
/// declares `using unsaved = first_unsavable<...>`.
template <class... Held>
using first_unsavable = first_mistake<std::conditional_t<savable<Held>, void, Held>...>;

template <class Stage>
inline constexpr properties added_by = 0;

template <class Stage>
  requires requires { Stage::adds; }
inline constexpr properties added_by<Stage> = Stage::adds;

template <class Stage>
inline constexpr properties removed_by = 0;

template <class Stage>
  requires requires { Stage::removes; }
inline constexpr properties removed_by<Stage> = Stage::removes;

template <class Stage>
constexpr properties properties_after(properties inherited) {
  return settled(added_by<Stage>, inherited) & ~removed_by<Stage>;
}

/// Stands in for a position or an iterator, and allows what would be done with either.
template <class Reason>
struct refused_position : mistake<Reason> {
  static invalid bytes() { return {}; }
  invalid operator*() const { return {}; }
  void operator++() const {}
  bool operator==(std::default_sentinel_t /*end*/) const { return true; }
};

/// Not a `mistake` itself, since argument-dependent lookup would complete that, and so report it.
template <class Op, class Held>
struct obstacle {
  using reported_as = refused_position<mistakes::cannot_resume<Op, Held>>;
};

template <class Op, class Stage>
struct own_obstacle : found<void> {};

template <class Op, class Stage>
  requires(!std::is_void_v<typename Stage::unsaved>)
struct own_obstacle<Op, Stage> : found<obstacle<Op, typename Stage::unsaved>> {};

template <class Op, class Stage, class... Inputs>
using facts_of_stage =
    facts<typename Stage::element, properties_after<Stage>((0U | ... | Inputs::all)),
          first_mistake<typename Inputs::obstacle..., typename own_obstacle<Op, Stage>::type>>;

/// For stages that drop elements by position.
template <class Op, class Input>
using leak_mistake =
    std::conditional_t<Input::has(reorders), mistake<mistakes::split_would_leak<Op>>,
                       mistake_if<Input::has(repeats), mistakes::split_of_repeats<Op>>>;

}  // namespace sinter::stream::detail

#pragma once

#include <sinter/analyzers/by_key.hpp>
#include <sinter/analyzers/keyed_states.hpp>
#include <sinter/analyzers/wrapped.hpp>

#include <utility>
#include <vector>

namespace sinter {
namespace detail {

template <class Key, class Inner>
struct per_key_state {
  keyed_states<Key, Inner> each;
  Inner whole{};

  void write(byte_writer& out) const { out(each, whole); }
  void read(byte_reader& in) { in(each, whole); }
};

}  // namespace detail

namespace combiners {

/// `Combiner` for the rows of each key, and for all rows, which stands for a key that is not seen.
template <class Combiner, class Key, class T, class... More>
struct per_key : detail::wrapped<"per_key", Combiner> {
  using State = detail::per_key_state<Key, typename Combiner::State>;
  using shared = per_key<detail::shared_t<Combiner>, Key, T, More...>;
  static constexpr bool packed_by_tft = false;

  static void add(State& state, std::span<T const> values, std::span<Key const> keys,
                  std::span<More const>... more) {
    Combiner::add(state.whole, values, more...);
    std::vector<std::size_t> numbers = state.each.numbers_of(keys);
    detail::grouping const groups(std::move(numbers), state.each.states.size());
    groups.for_each([&](std::size_t number,
                        auto... rows) { Combiner::add(state.each.states[number], rows...); },
                    groups.arrange(values), groups.arrange(more)...);
  }

  static void seal(State& state)
    requires detail::sealable<Combiner>
  {
    Combiner::seal(state.whole);
  }

  static void merge(State& into, State&& from) {
    Combiner::merge(into.whole, std::move(from.whole));
    into.each.merge(std::move(from.each),
                    [](auto& mine, auto theirs) { Combiner::merge(mine, std::move(theirs)); });
  }

  static auto extract(State const& state, fit_settings settings = {}) {
    return by_key<Key, result_of_combiner<Combiner>>(
        state.each.keys, detail::extract_under<Combiner>(settings, state.whole),
        [&](std::size_t number) {
          return detail::extract_under<Combiner>(settings, state.each.states[number]);
        });
  }
};

template <class Key>
struct count_per_key {
  using State = detail::keyed_states<Key, std::int64_t>;
  static constexpr std::string_view name = "count_per_key";
  static constexpr int version = 1;
  static constexpr bool order_free = true;
  static constexpr bool packed_by_tft = false;

  static void add(State& counts, std::span<Key const> keys) {
    for (std::size_t const number : counts.numbers_of(keys)) ++counts.states[number];
  }
  static void merge(State& into, State&& from) {
    into.merge(std::move(from), [](std::int64_t& mine, std::int64_t theirs) { mine += theirs; });
  }
  static by_key<Key, std::int64_t> extract(State const& counts) {
    return {counts.keys, 0, [&](std::size_t number) { return counts.states[number]; }};
  }
};

}  // namespace combiners

/// Strings, integers or conditions.
template <class X>
concept key_expression = row_expression<X> && (token_expression<X> || condition_expression<X>);

namespace mistakes {

template <text Function, text Column>
struct needs_keys {
  static_assert(accepts<Column>,
                "sinter: a key is a string, an integer or a condition; use bucketize to make one "
                "from a real number, or a calendar part from a time");
};

}  // namespace mistakes

namespace detail {

template <text Function, class Key>
constexpr auto find_key_mistake() {
  if constexpr (key_expression<Key>) {
    return no_mistake{};
  } else if constexpr (element_expression<Key> && row_expression<Key>) {
    return found<mistake<mistakes::needs_keys<Function, subject_of<Key>>>>{};
  } else {
    return found<analyzer_mistake<Function, need::elements, Key>>{};
  }
}

template <text Function, class Key>
using key_mistake = typename decltype(find_key_mistake<Function, Key>())::type;

}  // namespace detail

/// How often each key occurs, as a `by_key`. A key that was not seen has 0.
template <class Key>
constexpr auto count_per_key(Key /*key*/) {
  if constexpr (key_expression<Key>) {
    return statistic_t<combiners::count_per_key<value_t<Key>>, Key>{};
  } else {
    return detail::key_mistake<"count_per_key", Key>{};
  }
}

}  // namespace sinter

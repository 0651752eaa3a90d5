#pragma once

#include <sinter/stream/core/attach.hpp>
#include <sinter/stream/core/upstream.hpp>

#include <boost/hana/at.hpp>
#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/for_each.hpp>
#include <boost/hana/unpack.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

// Stages with several inputs.

namespace sinter::mistakes {

template <class... Elements>
struct elements_differ {
  static_assert(accepts_type<Elements...>,
                "sinter: these streams must have one element type; map them to it first");
};

}  // namespace sinter::mistakes

namespace sinter::stream {
namespace detail {

/// The cursors of several streams of one element type, addressed by number.
template <class Element, class... Cursors>
struct alternatives {
  boost::hana::basic_tuple<Cursors...> cursors;

  template <class Use>
  void with(std::uint64_t chosen, Use use) {
    std::uint64_t number = 0;
    boost::hana::for_each(cursors, [&](auto& cursor) {
      if (number++ == chosen) use(cursor);
    });
  }
  std::optional<Element> next_of(std::uint64_t chosen) {
    if constexpr (boost::mp11::mp_same<Cursors...>::value) {
      // A random choice costs no mispredicted branch.
      auto const all =
          boost::hana::unpack(cursors, [](auto&... each) { return std::array{&each...}; });
      return all[chosen]->next();
    } else {
      std::optional<Element> result;
      with(chosen, [&](auto& cursor) {
        if (auto found = cursor.next()) result.emplace(std::move(*found));
      });
      return result;
    }
  }
  void transfer(archive& saved) { boost::hana::unpack(cursors, saved); }
};

template <class... Inputs>
using shared_element = yielded<boost::mp11::mp_first<boost::mp11::mp_list<Inputs...>>>;

template <class... Inputs>
using alternatives_of = alternatives<shared_element<Inputs...>, cursor_of<Inputs>...>;

template <class... Inputs>
using same_element_mistake =
    mistake_if<!(std::same_as<yielded<Inputs>, shared_element<Inputs...>> && ...),
               mistakes::elements_differ<yielded<Inputs>...>>;

/// Each input gets epochs of its own, so a stream that is given twice is shuffled twice.
template <class... Inputs>
alternatives_of<Inputs...> open_alternatives(boost::hana::basic_tuple<Inputs...> const& inputs,
                                             context from) {
  // Inputs that number epochs in turn, each with another stride, would meet on the same numbers.
  bool may_collide = false;
  detail::for_each_stage(inputs, [&]<class Stage>([[maybe_unused]] Stage const& stage) {
    if constexpr (requires { Stage::takes_turns; }) may_collide = true;
    if constexpr (requires { stage.has_rounds(); }) may_collide = may_collide || stage.has_rounds();
  });
  std::uint64_t index = 0;
  auto const next_epoch = [&] {
    if (may_collide && !from.is_version_1) return mix(from.epoch, ~index++);
    return from.epoch * sizeof...(Inputs) + index++;
  };
  return boost::hana::unpack(inputs, [&](Inputs const&... input) {
    return alternatives_of<Inputs...>{
        boost::hana::basic_tuple<cursor_of<Inputs>...>{input.open(from.in_epoch(next_epoch()))...}};
  });
}

template <class... Inputs>
struct concatenate_stage {
  using element = shared_element<Inputs...>;
  static constexpr bool takes_turns = true;

  boost::hana::basic_tuple<Inputs...> inputs;

  struct cursor {
    alternatives_of<Inputs...> inputs;
    std::uint64_t current = 0;

    std::optional<element> next() {
      for (; current < sizeof...(Inputs); ++current) {
        if (std::optional<element> found = inputs.next_of(current)) return found;
      }
      return std::nullopt;
    }
    template <class Sink>
    bool push(std::uint64_t most, Sink& sink) {
      inputs.with(current, [&](auto& input) {
        if (!push_from(input, most, sink)) ++current;
      });
      return current < sizeof...(Inputs);
    }
    void transfer(archive& saved) { saved(current, inputs); }
  };

  cursor open(context from) const { return {open_alternatives(inputs, from)}; }
  cardinality size() const {
    cardinality total(0);
    boost::hana::for_each(inputs, [&](auto const& each) { total = total_of(total, each.size()); });
    return total;
  }
};

/// The failures of the inputs for one tuple.
class zip_failure {
 public:
  /// In the handler for each.
  [[gnu::cold]] void note() {
    ++count_;
    try {
      throw;
    } catch (uncounted_failure const& failure) {
      cause_ = failure.what();
    } catch (...) {
      static_cast<void>(skippable_failure());
    }
  }

  /// Inputs that all fail at once are taken for views of one stream.
  [[gnu::cold]] void require_aligned(std::size_t inputs) const {
    if (!cause_ || count_ == inputs) return;
    throw fatal_error(
        join({"zip: skipping this failure would put the streams out of step; zip "
              "single elements before they are batched or shuffled, and files one "
              "by one: ",
              *cause_}));
  }

 private:
  std::size_t count_ = 0;
  /// Of a failure that did not cost exactly one element.
  std::optional<std::string> cause_;
};

template <class... Inputs>
struct zip_stage {
  using element = std::tuple<yielded<Inputs>...>;

  boost::hana::basic_tuple<Inputs...> inputs;

  struct cursor {
    boost::hana::basic_tuple<cursor_of<Inputs>...> inputs;
    /// An `ignore_errors` follows, so the tuples after a failure matter.
    bool goes_on;
    bool is_version_1;
    bool ended = false;

    std::optional<element> next() {
      if (ended) return std::nullopt;
      return complete();
    }

    /// Pulls the inputs after those that gave `parts`, from left to right.
    template <class... Parts>
    std::optional<element> complete(Parts&... parts) {
      constexpr std::size_t index = sizeof...(Parts);
      if constexpr (index == sizeof...(Inputs)) {
        return std::optional<element>(std::in_place, std::move(parts)...);
      } else {
        auto part = pull<index>();
        if (part) return complete(parts..., *part);
        ended = true;
        return std::nullopt;
      }
    }

    template <std::size_t Index>
    auto pull() {
      try {
        return boost::hana::at_c<Index>(inputs).next();
      } catch (...) {
        if (!goes_on) throw;
        zip_failure failure;
        failure.note();
        drop_from<Index + 1>(failure);
        if (!ended && !is_version_1) failure.require_aligned(sizeof...(Inputs));
        throw;
      }
    }

    /// After a failure the later inputs lose their element too, so that all stay aligned.
    template <std::size_t Index>
    void drop_from([[maybe_unused]] zip_failure& failure) {
      if constexpr (Index < sizeof...(Inputs)) {
        try {
          ended = ended || !boost::hana::at_c<Index>(inputs).next();
        } catch (...) {
          failure.note();
        }
        drop_from<Index + 1>(failure);
      }
    }

    void transfer(archive& saved) {
      saved(ended);
      boost::hana::unpack(inputs, saved);
    }
  };

  cursor open(context from) const {
    return boost::hana::unpack(inputs, [&](Inputs const&... input) {
      // A batch that lost rows would no longer match its partners.
      context const whole = from.failing_to({from.failures.log, false});
      return cursor{boost::hana::basic_tuple<cursor_of<Inputs>...>{input.open(whole)...},
                    from.failures.log != nullptr, from.is_version_1};
    });
  }
  cardinality size() const {
    cardinality least = infinite;
    boost::hana::for_each(inputs,
                          [&](auto const& each) { least = shorter_of(least, each.size()); });
    return least;
  }
};

/// `bind` for a stage whose one member is the tuple of its inputs.
template <template <class...> class Stage>
struct binds_together {
  template <class... Inputs>
  static Stage<Inputs...> bind(Inputs... inputs) {
    return {boost::hana::basic_tuple<Inputs...>{std::move(inputs)...}};
  }
};

}  // namespace detail

namespace ops {

template <int Inputs>
struct zip : detail::stage_op<"zip", Inputs>, detail::binds_together<detail::zip_stage> {};

template <int Inputs>
struct concatenate : detail::stage_op<"concatenate", Inputs>,
                     detail::binds_together<detail::concatenate_stage> {
  template <class... Streams>
  using mistake = detail::same_element_mistake<Streams...>;
};

}  // namespace ops

/// Tuples of one element from each stream, until the shortest ends. All inputs are in the same
/// epoch, so two views of one shuffled stream stay aligned.
template <class... Inputs>
  requires(sizeof...(Inputs) >= 2)
auto zip(Inputs const&... inputs)
    -> detail::attached<detail::adaptor<ops::zip<sizeof...(Inputs)>>, Inputs...> {
  return detail::attach(detail::adapt<ops::zip<sizeof...(Inputs)>>(), inputs...);
}

/// The streams one after another.
template <class... Inputs>
  requires(sizeof...(Inputs) >= 2)
auto concatenate(Inputs const&... inputs)
    -> detail::attached<detail::adaptor<ops::concatenate<sizeof...(Inputs)>>, Inputs...> {
  return detail::attach(detail::adapt<ops::concatenate<sizeof...(Inputs)>>(), inputs...);
}

}  // namespace sinter::stream

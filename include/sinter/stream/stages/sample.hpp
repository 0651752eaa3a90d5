#pragma once

#include <sinter/stream/core/random.hpp>
#include <sinter/stream/stages/join.hpp>

#include <boost/hana/back.hpp>
#include <boost/hana/drop_back.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

namespace sinter::stream {

struct sample_options {
  /// One for each stream, in any scale. None means equal weights.
  std::vector<double> weights{};
  std::uint64_t seed = 0;
  /// Whether to end when a chosen stream has run out, instead of going on with the others.
  bool stop_on_empty = false;
};

namespace detail {

/// Whole-number weights, so that no rounding can make a choice differ between builds.
struct sampling {
  std::vector<std::uint64_t> tickets;
  std::uint64_t seed;
  bool stop_on_empty;
};

inline sampling sampling_for(sample_options options, std::size_t streams) {
  std::vector<double>& weights = options.weights;
  if (weights.empty()) weights.assign(streams, 1);
  if (weights.size() != streams) {
    fail({"sample_from: ", std::to_string(streams), " streams need as many weights, not ",
          std::to_string(weights.size())});
  }
  double const largest = *std::max_element(weights.begin(), weights.end());
  sampling plan{{}, options.seed, options.stop_on_empty};
  for (double const weight : weights) {
    if (!std::isfinite(weight) || weight < 0 || largest == 0) {
      fail({"sample_from: weights must be finite and not negative, and one must be positive"});
    }
    plan.tickets.push_back(static_cast<std::uint64_t>(std::ceil(weight / largest * 0x1p48)));
  }
  return plan;
}

template <class... Inputs>
struct sample_stage {
  using element = shared_element<Inputs...>;
  static constexpr properties adds = draws | reorders | places_by_value;
  static constexpr bool takes_turns = true;

  boost::hana::basic_tuple<Inputs...> inputs;
  held<sampling> plan;

  struct cursor {
    alternatives_of<Inputs...> inputs;
    held<sampling> plan;
    random_draws random;
    /// A stream that has run out has none.
    std::vector<std::uint64_t> tickets = (*plan).tickets;

    std::optional<element> next() {
      for (;;) {
        std::uint64_t ends[sizeof...(Inputs)];
        std::uint64_t total = 0;
        for (std::size_t i = 0; i < sizeof...(Inputs); ++i) ends[i] = total += tickets[i];
        if (total == 0) return std::nullopt;
        std::uint64_t const ticket = random.below(total);
        std::size_t chosen = 0;
        for (std::uint64_t const end : ends) chosen += ticket >= end ? 1 : 0;
        if (std::optional<element> found = inputs.next_of(chosen)) return found;
        tickets[chosen] = 0;
        if ((*plan).stop_on_empty) tickets.assign(sizeof...(Inputs), 0);
      }
    }
    void transfer(archive& saved) {
      saved.expect((*plan).seed, "seed for sample_from");
      for (std::uint64_t const each : (*plan).tickets) saved.expect(each, "weight");
      saved.expect_since_2((*plan).stop_on_empty ? 1 : 0, "stop_on_empty");
      saved(random, tickets, inputs);
      archive::require_fit(tickets.size() == sizeof...(Inputs));
    }
  };

  cursor open(context from) const {
    std::uint64_t const seed = salted_seed(inputs, from, purpose::sample, (*plan).seed);
    return {open_alternatives(inputs, from), plan, draws_for(purpose::sample, seed, from.epoch)};
  }
  std::uint64_t salt(purpose use, std::uint64_t seed) const {
    return use == purpose::sample && seed == (*plan).seed ? 1 : 0;
  }
  cardinality size() const {
    cardinality total(0);
    bool all_endless = true;
    auto tickets = (*plan).tickets.begin();
    boost::hana::for_each(inputs, [&](auto const& each) {
      if (*tickets++ == 0) return;
      total = total_of(total, each.size());
      all_endless = all_endless && each.size() == infinite;
    });
    return (*plan).stop_on_empty && !all_endless ? unknown : total;
  }
};

}  // namespace detail

namespace ops {

/// The weights come last, after the input streams.
template <int Inputs>
struct sample_from : detail::stage_op<"sample_from", Inputs, "weights"> {
  template <class... Arguments>
  using mistake =
      boost::mp11::mp_apply<detail::same_element_mistake,
                            boost::mp11::mp_pop_back<boost::mp11::mp_list<Arguments...>>>;

  template <class... Arguments>
  static auto bind(Arguments... arguments) {
    boost::hana::basic_tuple<Arguments...> const all{std::move(arguments)...};
    return stage_of(boost::hana::drop_back(all), boost::hana::back(all));
  }

 private:
  template <class... Streams>
  static detail::sample_stage<Streams...> stage_of(boost::hana::basic_tuple<Streams...> inputs,
                                                   detail::held<detail::sampling> plan) {
    return {std::move(inputs), std::move(plan)};
  }
};

}  // namespace ops

/// Takes each element from a stream chosen at random by weight. A stream of weight 0 is never read.
template <class... Inputs>
  requires(sizeof...(Inputs) >= 2)
auto sample_from(sample_options options, Inputs const&... inputs) -> detail::attached<
    detail::adaptor<ops::sample_from<sizeof...(Inputs)>, detail::held<detail::sampling>>,
    Inputs...> {
  detail::held<detail::sampling> plan(detail::sampling_for(std::move(options), sizeof...(Inputs)));
  return detail::attach(detail::adapt<ops::sample_from<sizeof...(Inputs)>>(std::move(plan)),
                        inputs...);
}

}  // namespace sinter::stream

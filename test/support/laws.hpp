#pragma once

// The law of every combiner: any split, saved and read back, merges in any order to the whole.

#include <support/tables.hpp>

#include <algorithm>
#include <random>

namespace support {

/// Equal, but for rounding. A result of its own type is compared through `members()`.
struct nearly_equal {
  double tolerance = 1e-9;

  template <class T>
  bool operator()(T const& a, T const& b) const {
    if constexpr (sinter::real<T>) {
      return a == b || a == doctest::Approx(b).epsilon(tolerance);
    } else if constexpr (requires { a.members(); }) {
      return (*this)(a.members(), b.members());
    } else if constexpr (requires { a.unseen(); }) {
      bool same = a.size() == b.size() && (*this)(a.unseen(), b.unseen());
      for (std::size_t i = 0; same && i < a.size(); ++i)
        same = a.key(i) == b.key(i) && (*this)(a.value(i), b.value(i));
      return same;
    } else if constexpr (requires { a.counts(); }) {
      return std::equal(a.begin(), a.end(), b.begin(), b.end()) && (*this)(a.counts(), b.counts());
    } else if constexpr (std::ranges::range<T>) {
      return std::equal(a.begin(), a.end(), b.begin(), b.end(), *this);
    } else if constexpr (sinter::detail::tuple_like<T>) {
      return [&]<std::size_t... Index>(std::index_sequence<Index...> /*all*/) {
        return ((*this)(std::get<Index>(a), std::get<Index>(b)) && ...);
      }(std::make_index_sequence<std::tuple_size_v<T>>{});
    } else {
      return a == b;
    }
  }
};

template <class T>
T round_trip(T const& value) {
  sinter::byte_writer out;
  out(value);
  sinter::byte_reader in(out.bytes());
  T read{};
  in(read);
  CHECK((in.ok() && in.at_end()));
  return read;
}

/// `columns` are what the statistic's combiner adds, and `same` compares two of its results.
template <class Same, class Statistic, class First, class... Rest>
void check_laws_by(Same same, Statistic /*statistic*/, std::vector<First> const& first,
                   std::vector<Rest> const&... rest) {
  using combiner = typename sinter::op_of<Statistic>::combiner;
  using state = typename combiner::State;
  static_assert(sinter::combiner<combiner, First, Rest...> && sinter::serializable<state>);
  CAPTURE(std::string(combiner::name));
  auto const state_of = [&](std::size_t start, std::size_t size) {
    state made{};
    combiner::add(made, std::span(first).subspan(start, size),
                  std::span(rest).subspan(start, size)...);
    return made;
  };
  auto const whole = combiner::extract(state_of(0, first.size()));

  std::mt19937_64 random(first.size());
  for (int trial = 0; trial < 10; ++trial) {
    std::vector<state> parts(1);  // an empty part too
    for (std::size_t start = 0, size = 0; start < first.size(); start += size) {
      size = 1 + random() % (first.size() - start);
      parts.push_back(round_trip(state_of(start, size)));
    }
    while (parts.size() > 1) {
      std::swap(parts[random() % parts.size()], parts.back());
      combiner::merge(parts[random() % (parts.size() - 1)], std::move(parts.back()));
      parts.pop_back();
    }
    CHECK(same(round_trip(combiner::extract(parts[0])), whole));
  }
}

template <class Statistic, class... T>
void check_laws(Statistic statistic, std::vector<T> const&... columns) {
  check_laws_by(nearly_equal{}, statistic, columns...);
}

}  // namespace support

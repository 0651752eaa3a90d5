#pragma once

#include <sinter/analyzers/per_key.hpp>
#include <sinter/core/fitted_parts.hpp>
#include <sinter/expr/cast.hpp>
#include <sinter/expr/roles.hpp>

#include <array>
#include <cmath>
#include <limits>

namespace sinter {

struct target_options {
  /// From 2 to 100.
  int folds = 5;
  /// A key's mean is pulled towards that of all labels, as if by this many further rows.
  double smoothing = 10;
};

/// The mean label of each key, and what it takes to encode the fitted rows without their own
/// labels.
template <class Key>
struct target_means {
  by_key<Key, double> means;
  /// For each fold: that of a key that was not seen, then those of the keys in order. A version 1
  /// file has neither these nor `parts`.
  std::vector<std::vector<float>> without_fold;
  detail::fitted_parts<> parts;

  template <class Fields>
  void summarize(Fields& fields) const {
    fields("means", means);
  }
  void write(byte_writer& out) const {
    out(means);
    if (!without_fold.empty()) out(without_fold, parts);
  }
  void read(byte_reader& in) {
    in(means);
    if (in.at_end()) return;
    in(without_fold, parts);
    auto const is_whole = [&](auto const& fold) { return fold.size() == means.size() + 1; };
    if (without_fold.empty() || !std::all_of(without_fold.begin(), without_fold.end(), is_whole))
      in.reject();
  }
};

namespace detail {

/// Each run of `folds` rows has one row in every fold, starting at a fold that a hash chooses. So
/// the folds have one size, and no period in the data lines up with them.
[[gnu::always_inline]] inline std::size_t fold_of(std::uint64_t row, std::size_t folds) {
  constexpr std::uint64_t seed = 0x666F6C6473U;
  return (row + (mix(mix(seed, row / folds), 0) >> 32U)) % folds;
}

}  // namespace detail

namespace combiners {

struct label_sum {
  double count = 0;
  double sum = 0;

  void operator+=(label_sum const& other) {
    count += other.count;
    sum += other.sum;
  }
  void write(byte_writer& out) const { out(count, sum); }
  void read(byte_reader& in) { in(count, sum); }
};

template <class Key, int Folds, double Smoothing>
struct fit_target_means {
  using sums = std::array<label_sum, Folds>;
  struct State : detail::keyed_states<Key, sums> {
    /// A version 1 state has none.
    detail::fitted_parts<> parts;

    void write(byte_writer& out) const {
      State::keyed_states::write(out);
      out(parts);
    }
    void read(byte_reader& in) {
      State::keyed_states::read(in);
      if (!in.at_end()) in(parts);
    }
  };

  static constexpr std::string_view name = "target_means";
  static constexpr int version = 1;
  static constexpr attribute attributes[] = {{"folds", Folds}, {"smoothing", Smoothing}};
  static constexpr bool packed_by_tft = false;
  static constexpr bool remembers_rows = true;

  static void add(State& state, std::span<Key const> keys, std::span<double const> labels,
                  std::span<std::uint8_t const> folds) {
    std::vector<std::size_t> const numbers = state.numbers_of(keys);
    for (std::size_t i = 0; i < keys.size(); ++i)
      state.states[numbers[i]][folds[i]] += {1, labels[i]};
  }

  static void merge(State& into, State&& from) {
    into.parts.merge(from.parts);
    into.merge(std::move(from), add_to);
  }

  static target_means<Key> extract(State const& state) {
    std::vector<std::size_t> const order = state.keys.sorted();
    sums all{};
    for (std::size_t const number : order) add_to(all, state.states[number]);
    if (state.states.empty()) fail<undefined_statistic>({"there are no values to fit"});
    double const overall = mean_of(all, no_fold, 0, 0);
    if (!std::isfinite(overall)) fail<undefined_statistic>({"a label is infinite, or too large"});

    target_means<Key> made;
    made.means = {state.keys, overall, [&](std::size_t number) {
                    return mean_of(state.states[number], no_fold, overall, Smoothing);
                  }};
    made.parts = state.parts;
    for (std::size_t fold = 0; fold < Folds && !made.parts.all().empty(); ++fold) {
      double const prior = mean_of(all, fold, std::numeric_limits<double>::quiet_NaN(), 0);
      std::vector<float>& means = made.without_fold.emplace_back(1, static_cast<float>(prior));
      for (std::size_t const number : order)
        means.push_back(static_cast<float>(mean_of(state.states[number], fold, prior, Smoothing)));
    }
    return made;
  }

 private:
  static constexpr std::size_t no_fold = Folds;

  static void add_to(sums& into, sums const& from) {
    for (std::size_t fold = 0; fold < Folds; ++fold) into[fold] += from[fold];
  }

  /// The other folds are summed afresh: subtracting this one would leave a trace of its labels.
  static double mean_of(sums const& folds, std::size_t left_out, double prior, double smoothing) {
    label_sum total;
    for (std::size_t fold = 0; fold < Folds; ++fold) {
      if (fold != left_out) total += folds[fold];
    }
    if (total.count == 0) return prior;
    return (total.sum + (smoothing == 0 ? 0 : smoothing * prior)) / (total.count + smoothing);
  }
};

}  // namespace combiners

namespace functions {

/// It takes the label only to be row work that is missing where the label is.
template <int Folds>
struct fold_of_row : row_function<std::uint8_t(double)> {
  static constexpr std::string_view name = "fold";
  static constexpr attribute attributes[] = {{"folds", Folds}};
  static constexpr bool uses_site = true;
  static std::uint8_t eval(call_site const& at, double /*label*/) {
    return static_cast<std::uint8_t>(detail::fold_of(at.row, Folds));
  }
};

template <class Key>
struct encode_target : row_function<float(Key, target_means<Key>), evaluation::guarded> {
  static constexpr std::string_view name = "target_encode";
  static constexpr bool uses_site = true;
  static constexpr bool differs_in_training = true;

  static float eval(call_site const& at, Key key, target_means<Key> const& fitted) {
    if (at.training == nullptr || fitted.without_fold.empty())
      return static_cast<float>(fitted.means.look_up(key, at.settings));
    std::size_t const fold =
        detail::fold_of(at.training->number_of(at.row), fitted.without_fold.size());
    return fitted.without_fold[fold].data()[fitted.means.find(key, at.settings) + 1];
  }
};

}  // namespace functions

namespace mistakes {

template <text Column, int Folds, double Smoothing>
struct bad_target_options {
  static_assert(accepts<Column>,
                "sinter: target_encode needs .folds from 2 to 100 and a .smoothing of at least 0");
};

template <text Column>
struct needs_numeric_labels {
  static_assert(accepts<Column>,
                "sinter: target_encode needs one number or condition in each row as its labels; "
                "write target_encode(key, sinter::labels(y))");
};

}  // namespace mistakes

namespace detail {

template <class Given>
inline constexpr bool is_numeric_labels = false;

template <class Y>
inline constexpr bool is_numeric_labels<labels_t<Y>> =
    numeric_expression<Y> && scalar_expression<Y>;

}  // namespace detail

/// The smoothed mean label of each row's key, as a float; that of all labels for a key that was not
/// seen. A row that was fitted gets the mean of the other folds, which leaves its own label out.
template <target_options Options = target_options{}, class Key, class Labels>
constexpr auto target_encode(Key /*key*/, Labels /*labels*/) {
  if constexpr (!key_expression<Key>) {
    return detail::key_mistake<"target_encode", Key>{};
  } else if constexpr (reported<Labels>) {
    return invalid{};
  } else if constexpr (!detail::is_numeric_labels<Labels>) {
    return mistake<mistakes::needs_numeric_labels<detail::subject_of<Key>>>{};
  } else if constexpr (Options.folds < 2 || Options.folds > 100 || !(Options.smoothing >= 0)) {
    return mistake<
        mistakes::bad_target_options<detail::subject_of<Key>, Options.folds, Options.smoothing>>{};
  } else {
    using label = decltype(cast<double>(typename Labels::expression{}));
    using combiner = combiners::fit_target_means<value_t<Key>, Options.folds, Options.smoothing>;
    using means =
        statistic_t<combiner, Key, label, call<functions::fold_of_row<Options.folds>, label>>;
    return call<functions::encode_target<value_t<Key>>, Key, means>{};
  }
}

}  // namespace sinter

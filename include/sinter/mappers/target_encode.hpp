#pragma once

#include <sinter/analyzers/per_key.hpp>
#include <sinter/expr/cast.hpp>
#include <sinter/expr/roles.hpp>

#include <array>
#include <cmath>
#include <limits>

namespace sinter {

struct target_options {
  /// Row n is in fold n % folds. From 2 to 100.
  int folds = 5;
  /// A key's mean is pulled towards that of all labels, as if by this many further rows.
  double smoothing = 10;
};

/// The mean label of each key. Only the fit that made it knows the means without each fold, which
/// are of no use later and are not saved.
template <class Key>
struct target_means {
  by_key<Key, double> means;
  /// For each fold: that of a key that was not seen, then those of the keys in order.
  std::vector<std::vector<double>> without_fold;

  template <class Fields>
  void summarize(Fields& fields) const {
    fields("means", means);
  }
  void write(byte_writer& out) const { out(means); }
  void read(byte_reader& in) { in(means); }
};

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
  using State = detail::keyed_states<Key, sums>;
  static constexpr std::string_view name = "target_means";
  static constexpr int version = 1;
  static constexpr attribute attributes[] = {{"folds", Folds}, {"smoothing", Smoothing}};
  static constexpr bool packed_by_tft = false;

  static void add(State& state, std::span<Key const> keys, std::span<double const> labels,
                  std::span<std::uint8_t const> folds) {
    std::vector<std::size_t> const numbers = state.numbers_of(keys);
    for (std::size_t i = 0; i < keys.size(); ++i)
      state.states[numbers[i]][folds[i]] += {1, labels[i]};
  }

  static void merge(State& into, State&& from) { into.merge(std::move(from), add_to); }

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
    for (std::size_t fold = 0; fold < Folds; ++fold) {
      double const prior = mean_of(all, fold, std::numeric_limits<double>::quiet_NaN(), 0);
      std::vector<double>& means = made.without_fold.emplace_back(1, prior);
      for (std::size_t const number : order)
        means.push_back(mean_of(state.states[number], fold, prior, Smoothing));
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
    return static_cast<std::uint8_t>(at.row % Folds);
  }
};

template <class Key>
struct encode_target : row_function<float(Key, target_means<Key>), evaluation::guarded> {
  static constexpr std::string_view name = "target_encode";
  static constexpr bool uses_site = true;
  static constexpr bool differs_in_training = true;

  static float eval(call_site const& at, Key key, target_means<Key> const& fitted) {
    if (!at.is_training) return static_cast<float>(fitted.means[key]);
    std::vector<double> const& means = fitted.without_fold.at(at.row % fitted.without_fold.size());
    return static_cast<float>(means.data()[fitted.means.keys().find(key) + 1]);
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
/// seen. `fit_transform` gives each row the mean of the other folds, so that its label cannot leak.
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

#pragma once

// Fitting in parts: `accumulate`, `merge`, `finish_phase`, and `fit` of a state.

#include <sinter/runtime/fit.hpp>
#include <sinter/runtime/parts/state_file.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace sinter {
namespace detail {

template <class Features>
inline constexpr parts_plan const& parts_plan_for = parts_plan_of<plan_for<Features>>;

template <class Features, class... Params>
partial_fit begin_fit(param_list<Params...> const& params) {
  return {parts_plan_for<Features>, with_params<plan_for<Features>>(params)};
}

}  // namespace detail

/// The accumulators of one phase over some rows. Made by default, it holds no part, and merging
/// with it changes nothing. A copy takes as long as saving and loading, so prefer to move it.
template <features_like Features, int Phase>
class basic_state {
 public:
  basic_state() = default;
  /// Use `accumulate`, `merge` or `load_state`.
  explicit basic_state(detail::phase_state contents) : contents_(std::move(contents)) {}

  [[nodiscard]] std::uint64_t rows() const { return contents_.rows(); }
  /// If it fails, an older file of that name is left whole.
  void save(std::string const& path) const {
    detail::save_sealed(detail::state_format, detail::payload_of(contents_).bytes(), path);
  }
  /// What `save` writes, for sending.
  [[nodiscard]] std::string to_bytes() const { return detail::encode(contents_); }

  [[nodiscard]] detail::phase_state const& contents() const { return contents_; }
  detail::phase_state& contents() { return contents_; }

 private:
  detail::phase_state contents_{detail::parts_plan_for<Features>, Phase};
};

/// `sinter::state<decltype(features)>`.
template <class Features, int Phase = 0>
using state = basic_state<std::remove_cvref_t<Features>, Phase>;

/// A pipeline with its params and the statistics of the phases before `Phase`. For that phase, it
/// takes the place of the pipeline in `accumulate`, `load_state`, `finish_phase` and `fit`.
template <features_like Features, int Phase>
class basic_partly_fitted {
 public:
  /// Use `finish_phase` or `load_partly_fitted`.
  explicit basic_partly_fitted(detail::partial_fit contents) : contents_(std::move(contents)) {}

  void save(std::string const& path) const {
    detail::save_sealed(detail::partial_fit_format, detail::payload_of(contents_).bytes(), path);
  }
  [[nodiscard]] std::string to_bytes() const { return detail::encode(contents_); }
  [[nodiscard]] detail::partial_fit const& contents() const { return contents_; }

 private:
  detail::partial_fit contents_;
};

template <class Features, int Phase>
using partly_fitted = basic_partly_fitted<std::remove_cvref_t<Features>, Phase>;

namespace mistakes {

template <int Phases, int PhasesDone>
struct phases_left {
  static_assert(accepts<Phases>,
                "sinter: this pipeline has several phases, so a single state cannot fit it; call "
                "finish_phase(features, state), and accumulate every part again with its result");
};

template <int Phases>
struct no_further_phase {
  static_assert(accepts<Phases>,
                "sinter: the pipeline has no further phase; give the state of its last one to fit");
};

template <int Expected, int Given>
struct state_of_another_phase {
  static_assert(accepts<Given>,
                "sinter: this state is of another phase; keep each state with the pipeline, or the "
                "result of finish_phase, that it was accumulated with");
};

template <int Phase>
struct state_of_another_pipeline {
  static_assert(
      accepts<Phase>,
      "sinter: this state is of another pipeline; accumulate the part again with this one");
};

}  // namespace mistakes

namespace detail {

/// What a phase starts from: the pipeline, or the result of `finish_phase`.
template <class Start>
struct start_of {
  using features = Start;
  static constexpr int phase = 0;
};

template <class Features, int Phase>
struct start_of<basic_partly_fitted<Features, Phase>> {
  using features = Features;
  static constexpr int phase = Phase;
};

template <class Features>
inline constexpr int phases_in = std::max(1, count_phases(plan_for<Features>::table));

/// A short name for a pipeline, such as `struct census : decltype(features) {}`, is another type.
template <class Features, int Phase, class StateFeatures, int StatePhase>
using state_mistake = first_mistake<
    mistake_if<!std::is_same_v<Features, StateFeatures>,
               mistakes::state_of_another_pipeline<Phase>>,
    mistake_if<Phase != StatePhase, mistakes::state_of_another_phase<Phase, StatePhase>>>;

template <class Start>
constexpr auto find_state() {
  using features = typename start_of<Start>::features;
  if constexpr (features_like<features>) {
    return found<basic_state<features, start_of<Start>::phase>>{};
  } else {
    return found<features_mistake<features>>{};
  }
}

template <class Start>
using state_from = typename decltype(find_state<Start>())::type;

template <class Start, class Source, class... Params>
constexpr auto find_accumulate() {
  if constexpr (reported<state_from<Start>>) {
    return found<state_from<Start>>{};
  } else {
    using plan = plan_for<typename start_of<Start>::features>;
    constexpr int phase = start_of<Start>::phase;
    using problem = first_mistake<
        source_mistake<Source, columns_by<plan, columns_to_fit>, count_scans(plan::table, phase)>,
        std::conditional_t<phase == 0,
                           typename decltype(find_param_mistake<plan, Params...>())::type, void>>;
    return found<unless<problem, state_from<Start>>>{};
  }
}

template <class Start, class Source, class... Params>
using accumulate_result = typename decltype(find_accumulate<Start, Source, Params...>())::type;

/// What follows from a state: a fitted pipeline if `Last`, else the start of the next phase.
template <bool Last, class Start, class Features, int Phase>
constexpr auto find_finished() {
  using start = start_of<Start>;
  using problem = state_mistake<typename start::features, start::phase, Features, Phase>;
  constexpr int phases = phases_in<Features>;
  if constexpr (reported<Start>) {
    return found<invalid>{};
  } else if constexpr (Last && Phase + 1 < phases) {
    return found<mistake<mistakes::phases_left<phases, Phase + 1>>>{};
  } else if constexpr (!std::is_void_v<problem>) {
    return found<problem>{};
  } else if constexpr (Last) {
    return found<basic_fitted<Features>>{};
  } else if constexpr (Phase + 1 == phases) {
    return found<mistake<mistakes::no_further_phase<phases>>>{};
  } else {
    return found<basic_partly_fitted<Features, Phase + 1>>{};
  }
}

template <bool Last, class Start, class Features, int Phase>
using finished = typename decltype(find_finished<Last, Start, Features, Phase>())::type;

template <class Start>
partial_fit after_phase(Start const& start, phase_state const& whole, run_options const& options) {
  partial_fit known = [&] {
    if constexpr (start_of<Start>::phase == 0) {
      return partial_fit::before(whole);
    } else {
      // A copy, so that `start` can be used again.
      return parts_loader(whole.plan(), "the earlier phases", start.to_bytes()).load_partial_fit();
    }
  }();
  known.finish_phase(whole, options);
  return known;
}

template <class Features, int Phase>
constexpr auto find_partly_fitted() {
  if constexpr (!features_like<Features>) {
    return found<features_mistake<Features>>{};
  } else if constexpr (Phase < 1 || Phase >= phases_in<Features>) {
    return found<mistake<mistakes::no_further_phase<phases_in<Features>>>>{};
  } else {
    return found<basic_partly_fitted<Features, Phase>>{};
  }
}

template <class Features, int Phase>
using partly_fitted_result = typename decltype(find_partly_fitted<Features, Phase>())::type;

template <class Start>
state_from<Start> load_state_from(std::string origin, std::optional<std::string_view> bytes,
                                  limits const& most) {
  if constexpr (reported<state_from<Start>>) {
    return {};
  } else {
    parts_loader loader(parts_plan_for<typename start_of<Start>::features>, std::move(origin),
                        bytes, most);
    return state_from<Start>(loader.load_state(start_of<Start>::phase));
  }
}

template <class Features, int Phase>
partly_fitted_result<Features, Phase> load_partly_fitted_from(std::string origin,
                                                              std::optional<std::string_view> bytes,
                                                              limits const& most) {
  if constexpr (reported<partly_fitted_result<Features, Phase>>) {
    return {};
  } else {
    parts_loader loader(parts_plan_for<Features>, std::move(origin), bytes, most);
    return partly_fitted_result<Features, Phase>(loader.load_partial_fit(Phase));
  }
}

}  // namespace detail

/// The first phase's state for one part of the data, which may be empty. It carries the params.
template <class Features, class Source, class... Params>
  requires(detail::start_of<Features>::phase == 0)
[[nodiscard]] auto accumulate(Features const& /*features*/, Source const& part,
                              param_list<Params...> const& params, run_options const& options = {})
    -> detail::accumulate_result<Features, Source, Params...> {
  using state_type = detail::accumulate_result<Features, Source, Params...>;
  if constexpr (reported<state_type>) {
    return {};
  } else {
    auto const& scanned = detail::as_scannable(part);
    return state_type(
        detail::begin_fit<Features>(params).accumulate(detail::any_source::of(scanned), options));
  }
}

/// `start` is a pipeline without params, or for a later phase the result of `finish_phase`.
template <class Start, class Source>
[[nodiscard]] auto accumulate(Start const& start, Source const& part,
                              run_options const& options = {})
    -> detail::accumulate_result<Start, Source> {
  using state_type = detail::accumulate_result<Start, Source>;
  if constexpr (reported<state_type>) {
    return {};
  } else if constexpr (detail::start_of<Start>::phase == 0) {
    return sinter::accumulate(start, part, param_list<>{}, options);
  } else {
    auto const& scanned = detail::as_scannable(part);
    return state_type(start.contents().accumulate(detail::any_source::of(scanned), options));
  }
}

/// The state of the rows of both.
template <class Features, int Phase, class OtherFeatures, int OtherPhase>
[[nodiscard]] auto merge(basic_state<Features, Phase> first,
                         basic_state<OtherFeatures, OtherPhase> second,
                         run_options const& options = {})
    -> detail::unless<detail::state_mistake<Features, Phase, OtherFeatures, OtherPhase>,
                      basic_state<Features, Phase>> {
  if constexpr (std::is_same_v<decltype(first), decltype(second)>) {
    first.contents().merge(std::move(second.contents()), options);
    return first;
  } else {
    return {};
  }
}

/// After a mistake, nothing more is reported.
template <class First, class Second>
  requires(reported<First> || reported<Second>)
invalid merge(First const& /*first*/, Second const& /*second*/) {
  return {};
}

/// Ends a phase that is not the last, given the merged state of all the parts.
template <class Start, class Features, int Phase>
[[nodiscard]] auto finish_phase(Start const& start, basic_state<Features, Phase> const& whole,
                                run_options const& options = {})
    -> detail::finished<false, Start, Features, Phase> {
  using next = detail::finished<false, Start, Features, Phase>;
  if constexpr (reported<next>) {
    return {};
  } else {
    return next(detail::after_phase(start, whole.contents(), options));
  }
}

/// Ends the last phase, given the merged state of all the parts.
template <class Start, class Features, int Phase>
[[nodiscard]] auto fit(Start const& start, basic_state<Features, Phase> const& whole,
                       run_options const& options = {})
    -> detail::finished<true, Start, Features, Phase> {
  using fitted_type = detail::finished<true, Start, Features, Phase>;
  if constexpr (reported<fitted_type>) {
    return {};
  } else {
    return fitted_type(detail::after_phase(start, whole.contents(), options).take_statistics());
  }
}

/// Reads a saved state. It refuses one that is damaged, or of another definition or phase.
template <class Start>
[[nodiscard]] auto load_state(Start const& /*start*/, std::string const& path,
                              limits const& most = {}) -> detail::state_from<Start> {
  return detail::load_state_from<Start>(path, {}, most);
}

template <class Start>
[[nodiscard]] auto load_state_bytes(Start const& /*start*/, std::string_view bytes,
                                    limits const& most = {}) -> detail::state_from<Start> {
  return detail::load_state_from<Start>("the state", bytes, most);
}

/// Reads the saved result of `finish_phase` that starts phase `Phase`.
template <int Phase, class Features>
[[nodiscard]] auto load_partly_fitted(Features const& /*features*/, std::string const& path,
                                      limits const& most = {})
    -> detail::partly_fitted_result<Features, Phase> {
  return detail::load_partly_fitted_from<Features, Phase>(path, {}, most);
}

template <int Phase, class Features>
[[nodiscard]] auto load_partly_fitted_bytes(Features const& /*features*/, std::string_view bytes,
                                            limits const& most = {})
    -> detail::partly_fitted_result<Features, Phase> {
  return detail::load_partly_fitted_from<Features, Phase>("the earlier phases", bytes, most);
}

}  // namespace sinter

#pragma once

#include <sinter/passes/plan.hpp>
#include <sinter/runtime/broadcast.hpp>
#include <sinter/runtime/saved_file.hpp>

#include <string>
#include <utility>

namespace sinter {

template <class Features>
class basic_table;

/// A pipeline, a selection or a plan: what `fit` and `load` take.
template <class X>
concept features_like = pipeline_like<X> || plan_like<X>;

namespace mistakes {

template <text Statistic, text Column>
struct statistic_not_fitted {
  static_assert(accepts<Statistic, Column>,
                "sinter: the pipeline does not compute this statistic; add keep(...) for it, or "
                "give it the options that the pipeline uses");
};

template <text Output>
struct output_of_fitted {
  static_assert(accepts<Output>,
                "sinter: a fitted pipeline holds no rows; get this from the result of transform or "
                "of serving a row, or use value(mean(x)) for a statistic");
};

template <class Source>
struct transform_not_included {
  static_assert(accepts_type<Source>,
                "sinter: serve.hpp serves rows, and has no transform; include <sinter/sinter.hpp>, "
                "or use stack for many rows");
};

}  // namespace mistakes

namespace detail {

/// The batch path, which transform.hpp specialises. A server that includes only serve.hpp has none.
template <class Features, class Source>
struct batch_path {
  using options_type = invalid::any_options;
  using mistake = sinter::mistake<mistakes::transform_not_included<Source>>;
};

/// The same for the way to a file, which write_job.hpp specialises.
template <class Features, class Source, class Target>
struct writer_path {
  using mistake = sinter::mistake<mistakes::transform_not_included<Source>>;
};

/// A bare path counts, so that it is reported as a mistake.
template <class Target>
concept write_target =
    std::convertible_to<Target, std::string> ||
    requires(Target& target, std::span<column_spec const> schema) { target.open_writer(schema); };

template <class X>
using features_mistake = std::conditional_t<plan_like<X>, void, pipeline_mistake<X>>;

template <class X>
inline constexpr bool serves_selection = requires { X::is_selection; };

template <plan_like X>
inline constexpr bool serves_selection<X> = serves_selection<typename X::planned>;

template <class Plan, class X>
inline constexpr int node_of = find_by_hash(Plan::table, X::record.hash);

/// A statistic that owns its text.
template <class X>
using owned_t =
    std::conditional_t<std::is_same_v<cell_t<X>, std::string_view>, std::string, cell_t<X>>;

template <class Plan, class X>
constexpr auto find_value_type() {
  if constexpr (!statistic_expression<X>) {
    return found<statistic_mistake<"value", X>>{};
  } else if constexpr (node_of<Plan, X> == no_node) {
    constexpr std::string_view name = X::op::info.name;
    return found<
        mistake<mistakes::statistic_not_fitted<text<name.size() + 1>(name), subject_of<X>>>>{};
  } else {
    return found<std::conditional_t<element<cell_t<X>>, cell_t<X>, cell_t<X> const&>>{};
  }
}

}  // namespace detail

/// A fitted pipeline. It is immutable, so any number of threads may use it at once, and its copies
/// share its values.
template <features_like Features>
class basic_fitted
    : public detail::row_server<basic_fitted<Features>, Features, detail::whole_rows> {
 public:
  using plan_type = detail::plan_for<Features>;

  /// Use `fit` or `load`.
  explicit basic_fitted(detail::statistics values) : values_(std::move(values)) {}

  /// Any statistic or parameter in the graph.
  template <class X>
  [[nodiscard]] auto value(X /*statistic*/) const& ->
      typename decltype(detail::find_value_type<plan_type, X>())::type {
    if constexpr (statistic_expression<X>) {
      if constexpr (constexpr int node = detail::node_of<plan_type, X>; node != no_node) {
        return values_[node].template as<cell_t<X>>();
      }
    }
    std::abort();  // only a mistake comes here, and then the program does not compile
  }

  /// A temporary gives a copy, since a reference or a view would dangle.
  template <statistic_expression X>
    requires(detail::node_of<plan_type, X> != no_node && std::copy_constructible<cell_t<X>>)
  [[nodiscard]] detail::owned_t<X> value(X statistic) const&& {
    return detail::owned_t<X>(value(statistic));
  }

  /// Does the work that needs only the columns of `request`, and returns something that serves rows
  /// of the other columns. This object and the request's text and lists must outlive it.
  template <class Request>
  [[nodiscard, gnu::always_inline]] auto broadcast(Request const& request)
      const& -> detail::unless<detail::row_type_mistake<Request>, broadcast_of<Features, Request>> {
    if constexpr (row_like<Request>) {
      return {values_, request};
    } else {
      return {};
    }
  }

  template <class Request>
    requires detail::lends_to_broadcast<plan_type, Request>
  [[nodiscard]] detail::temporary_request<plan_type, Request> broadcast(
      Request const&& /*request*/) const& {
    return {};
  }

  template <class Request>
  [[nodiscard]] mistake<mistakes::broadcast_of_temporary_pipeline<std::remove_cvref_t<Request>>>
  broadcast(Request&& /*request*/) const&& {
    return {};
  }

  /// Transforms a whole source.
  template <class Source,
            class Options = typename detail::batch_path<Features, Source>::options_type>
  [[nodiscard]] auto transform(Source const& source,
                               std::type_identity_t<Options> const& options = {}) const
      -> detail::unless<typename detail::batch_path<Features, Source>::mistake,
                        basic_table<Features>> {
    decltype(transform(source, options)) table;
    if constexpr (!reported<decltype(table)>) transform(source, table, options);
    return table;
  }

  /// The same, reusing the memory of `table`. After a failure the table is empty.
  template <class Source,
            class Options = typename detail::batch_path<Features, Source>::options_type>
  auto transform(Source const& source, basic_table<Features>& table,
                 std::type_identity_t<Options> const& options = {}) const ->
      typename detail::batch_path<Features, Source>::mistake {
    if constexpr (std::is_void_v<typename detail::batch_path<Features, Source>::mistake>) {
      detail::batch_path<Features, Source>::run(values_, source, table, options);
    } else {
      return {};
    }
  }

  /// The same, into a file or other target, in flat memory.
  template <class Source, detail::write_target Target,
            class Options = typename detail::batch_path<Features, Source>::options_type,
            class Path = detail::writer_path<Features, Source, std::remove_cvref_t<Target>>>
  auto transform(Source const& source, Target&& target,
                 std::type_identity_t<Options> const& options = {}) const ->
      typename Path::mistake {
    if constexpr (std::is_void_v<typename Path::mistake>) {
      Path::run(values_, source, target, options);
    } else {
      return {};
    }
  }

  /// Writes one self-contained file. If that fails, an older file of that name is left whole.
  void save(std::string const& path) const {
    detail::save_sealed(detail::fitted_format, payload().bytes(), path);
  }

  /// The contents of that file, for `try_load_bytes`.
  [[nodiscard]] std::string to_bytes() const {
    return detail::sealed_bytes(detail::fitted_format, payload().bytes());
  }

  /// Sixteen hexadecimal digits that cover the definition and every fitted value. They survive
  /// saving and loading, so a model can record which features it was trained on.
  [[nodiscard]] std::string digest() const {
    return detail::digest_of(values_, detail::writers_of<plan_type>);
  }

  /// The untyped values, for the library's other headers.
  [[nodiscard]] detail::statistics const& statistics() const { return values_; }

 private:
  friend typename basic_fitted::row_server;

  [[nodiscard]] byte_writer payload() const {
    return detail::payload_of(values_, detail::writers_of<plan_type>);
  }

  template <class Schedule, class Result, class Row, class OnFailure>
  [[gnu::always_inline]] Result serve(Row const& row, workspace* memory,
                                      OnFailure on_failure) const {
    return detail::serve_row<plan_type, Schedule, Result>(values_, row, memory, nullptr,
                                                          on_failure);
  }

  detail::statistics values_;
};

/// The result of `fit` and `load`: `sinter::fitted<decltype(features)>`.
template <class Features>
using fitted = basic_fitted<std::remove_cvref_t<Features>>;

template <text Name, class Features>
mistake<mistakes::output_of_fitted<Name>> get(basic_fitted<Features> const& /*fitted*/) {
  return {};
}

namespace detail {

template <class Features, template <class> class Result>
constexpr auto find_fitted() {
  if constexpr (features_like<Features>) {
    return found<Result<basic_fitted<Features>>>{};
  } else {
    return found<features_mistake<Features>>{};
  }
}

template <class Fitted>
using load_result = result<Fitted>;

/// Whether what a user's code throws becomes the reason of a failed load.
enum class on_throw : bool { propagate, report };

template <class Features, on_throw Policy = on_throw::report, class Input>
result<basic_fitted<Features>> load_with(std::string (file_loader::*read)(Input),
                                         std::type_identity_t<Input> input, limits const& most) {
  auto values = statistics::for_plan<plan_for<Features>>();
  file_loader loader(values, readers_of<plan_for<Features>>, serves_selection<Features>, most);
  auto const attempt = [&] { return (loader.*read)(input); };
  std::string failure;
  if constexpr (Policy == on_throw::report) {
    caught_exception thrown;
    failure = thrown.catch_from(
        attempt, [&](std::string_view message) { return values.describe_thrown(message); });
  } else {
    failure = attempt();
  }
  if (!failure.empty()) return {std::nullopt, std::move(failure)};
  return result<basic_fitted<Features>>(basic_fitted<Features>(std::move(values)));
}

}  // namespace detail

/// Reads a saved file, or says why not: it is unreadable, damaged, or from another definition.
template <class Features>
[[nodiscard]] auto try_load(Features const& /*features*/, std::string const& path,
                            limits const& most = {}) ->
    typename decltype(detail::find_fitted<Features, detail::load_result>())::type {
  if constexpr (features_like<Features>) {
    return detail::load_with<Features>(&detail::file_loader::load, path, most);
  } else {
    return {};
  }
}

/// The same from the contents of a file.
template <class Features>
[[nodiscard]] auto try_load_bytes(Features const& /*features*/, std::string_view bytes,
                                  limits const& most = {}) ->
    typename decltype(detail::find_fitted<Features, detail::load_result>())::type {
  if constexpr (features_like<Features>) {
    return detail::load_with<Features>(&detail::file_loader::load_bytes, bytes, most);
  } else {
    return {};
  }
}

/// `try_load`, but a failure is thrown, and so is what a user's function throws.
template <class Features>
[[nodiscard]] auto load(Features const& /*features*/, std::string const& path,
                        limits const& most = {}) ->
    typename decltype(detail::find_fitted<Features, std::type_identity_t>())::type {
  if constexpr (features_like<Features>) {
    return *detail::load_with<Features, detail::on_throw::propagate>(&detail::file_loader::load,
                                                                     path, most);
  } else {
    return {};
  }
}

}  // namespace sinter

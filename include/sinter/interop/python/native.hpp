#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <sinter/cache.hpp>
#include <sinter/graph/dot.hpp>
#include <sinter/interop/python/input.hpp>
#include <sinter/interop/python/input_stamp.hpp>
#include <sinter/interop/python/outputs.hpp>
#include <sinter/interop/python/spare_table.hpp>
#include <sinter/runtime/fit_transform.hpp>
#include <sinter/summary.hpp>

#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

// What the Python half calls. None of it is a template, so pybind11's code is compiled once for any
// number of pipelines.

#pragma GCC visibility push(hidden)
namespace sinter::detail::python {

using names = std::vector<std::string>;

/// Takes a param's value from Python, and gives it back.
struct param_kernel {
  box (*from_python)(py::handle value) = nullptr;
  py::object (*to_python)(box const& value) = nullptr;

  template <class Op>
  static constexpr param_kernel of() {
    if constexpr (Op::info.kind == op_kind::parameter) {
      return {
          [](py::handle value) { return box::of_statistic(value.cast<typename Op::stored>()); },
          [](box const& value) { return py::cast(value.as<typename Op::value::type const>()); }};
    } else {
      return {};
    }
  }
};

/// All that depends on the type of a pipeline.
struct pipeline_code {
  parts_plan const* plan;
  /// Those of a plain `fit`.
  fit_kernels kernels;
  param_kernel const* params;
  summary_kernel const* summaries;
  bool is_selection;
  /// Whether fitted rows get other values than new ones.
  bool has_folds;
  std::span<column_spec const> output_schema;

  [[nodiscard]] graph_view const& graph() const { return plan->graph; }
};

class native_fitted {
 public:
  native_fitted(pipeline_code const& code, statistics values,
                std::shared_ptr<spare_table> spare = std::make_shared<spare_table>())
      : code_(&code), values_(std::move(values)), spare_(std::move(spare)) {}
  // A vector of boxes looks copyable to pybind11.
  native_fitted(native_fitted const&) = delete;
  native_fitted(native_fitted&&) noexcept = default;

  [[nodiscard]] outputs transform(py::handle rows, std::size_t threads, bool are_new) const {
    std::shared_ptr<table_data> table;
    // Holding a stream tells its length, so that threads can write straight into the table.
    with_source(
        rows, code_->graph(), false, threads, [&](any_source source, run_options const& options) {
          table = spare_->lend(code_->output_schema, source);
          auto const origin = are_new ? batch_origin::kind::new_rows : origin_of(source, options);
          transform_into(values_, code_->kernels.rows, source, *table, options, origin);
        });
    return outputs(std::move(table));
  }

  [[nodiscard]] std::shared_ptr<spare_table> const& spare() const { return spare_; }

  [[nodiscard]] py::dict params() const {
    py::dict all;
    graph_view const& graph = code_->graph();
    for (int const node : graph.find_all(op_kind::parameter))
      all[py::cast(graph.name(node))] =
          code_->params[graph.nodes[node].op].to_python(values_[node]);
    return all;
  }

  [[nodiscard]] std::string summary(std::size_t top, bool as_json) const {
    fit_summary const shown(values_, code_->summaries, digest(), {.top = top});
    return as_json ? shown.to_json() : shown.to_string();
  }

  [[nodiscard]] byte_writer payload() const { return payload_of(values_, code_->plan->writers); }
  [[nodiscard]] std::string digest() const { return digest_of(values_, code_->plan->writers); }

  /// That of the table that was fitted, if the pipeline has folds. It is pickled, but not saved.
  std::optional<input_stamp> fitted_inputs;

 private:
  [[nodiscard]] batch_origin::kind origin_of(any_source source, run_options const& options) const {
    bool const is_fitted =
        fitted_inputs && is_stamped_without_labels(*fitted_inputs, code_->graph(), source, options);
    return is_fitted ? batch_origin::kind::just_fitted : batch_origin::kind::unknown;
  }

  pipeline_code const* code_;
  statistics values_;
  std::shared_ptr<spare_table> spare_;
};

class native_pipeline {
 public:
  explicit native_pipeline(pipeline_code const& code) : code_(&code) {}

  [[nodiscard]] native_pipeline with_witnesses(bool takes_them) const {
    native_pipeline other = *this;
    other.takes_witnesses_ = takes_them;
    return other;
  }

  [[nodiscard]] pipeline_code const& code() const { return *code_; }
  [[nodiscard]] graph_view const& graph() const { return code_->graph(); }

  [[nodiscard]] names names_of(growable<int> const& nodes) const {
    names all;
    for (int const node : nodes) all.emplace_back(graph().name(node));
    return all;
  }

  /// The columns that each phase reads. A pipeline without statistics has none.
  [[nodiscard]] std::vector<names> phase_inputs() const {
    std::vector<names> phases;
    for (int phase = 0; phase < count_phases(graph()); ++phase) {
      growable<int> sinks;
      for (int const node : graph().find_all(op_kind::accumulate)) {
        if (graph().phase(node) == phase) sinks.push_back(node);
      }
      phases.push_back(names_of(
          sources_of(graph(), sinks, {.follow = controls::included, .through_statistics = false})));
    }
    return phases;
  }

  /// Each pass over the data: its name, what it reads, and what it computes.
  [[nodiscard]] std::vector<std::tuple<std::string, names, names>> steps() const {
    std::vector<std::tuple<std::string, names, names>> all;
    for (names const& columns : phase_inputs()) {
      names computed;
      for (int const node : graph().find_all(op_kind::extract)) {
        if (std::cmp_equal(graph().phase(node), all.size()))
          computed.push_back(describe(graph(), {node, 0}));
      }
      all.emplace_back(join({"fit, phase ", std::to_string(all.size())}), columns, computed);
    }
    names formulas;
    for (int const node : output_nodes(graph())) {
      formulas.push_back(
          join({graph().name(node), " = ", describe(graph(), graph().regular_fanin({node, 0}))}));
    }
    all.emplace_back("transform", names_of(columns_to_transform(graph())), formulas);
    return all;
  }

  [[nodiscard]] native_fitted fit(py::handle rows, py::dict const& params,
                                  std::size_t threads) const {
    statistics values = with_params(params);
    std::optional<input_stamp> stamp;
    with_source(rows, code_->graph(), count_scans(graph()) <= 1, threads,
                [&](any_source source, run_options const& options) {
                  fit_whole(values, code_->kernels, source, to_fit(options));
                  if (code_->has_folds) stamp = stamp_inputs(graph(), source, options);
                });
    native_fitted fitted(*code_, std::move(values));
    fitted.fitted_inputs = stamp;
    return fitted;
  }

  [[nodiscard]] py::tuple fit_cached(py::handle files, std::string const& folder,
                                     py::dict const& params, std::size_t threads) const {
    std::optional<cached_fit<statistics>> result;
    partial_fit start(*code_->plan, with_params(params));
    with_csv(files, graph(), [&](csv_source const& source) {
      run_interruptibly(threads, [&](run_options const& options) {
        result = fit_through(folder, std::move(start), source, to_fit(options));
      });
    });
    cache_report const& report = result->report;
    return py::make_tuple(native_fitted(*code_, std::move(result->fitted)), report.hits,
                          report.misses, report.damaged, report.parts_read);
  }

  /// `replaced` may be null.
  [[nodiscard]] py::tuple fit_transform(py::handle rows, py::dict const& params,
                                        std::size_t threads, native_fitted const* replaced) const {
    auto const spare = replaced != nullptr ? replaced->spare() : std::make_shared<spare_table>();
    statistics values = with_params(params);
    std::shared_ptr<table_data> table;
    std::optional<input_stamp> stamp;
    with_source(rows, code_->graph(), false, threads,
                [&](any_source source, run_options const& options) {
                  table = spare->lend(code_->output_schema, source);
                  fit_and_transform(values, code_->kernels, &text_coder::code_with, source, *table,
                                    to_fit(options));
                  if (code_->has_folds) stamp = stamp_inputs(graph(), source, options);
                });
    native_fitted fitted(*code_, std::move(values), spare);
    fitted.fitted_inputs = stamp;
    return py::make_tuple(std::move(fitted), outputs(std::move(table)));
  }

  /// Called without the GIL, as are `from_bytes` and `finish`.
  [[nodiscard]] native_fitted load(std::string const& path) const {
    return loaded([&](file_loader& loader) { return loader.load(path); });
  }
  [[nodiscard]] native_fitted from_bytes(std::string_view bytes) const {
    return loaded([&](file_loader& loader) { return loader.load_bytes(bytes); });
  }

  // Fitting in parts. `known` is the bytes of a `partial_fit`, and a state is bytes too.

  [[nodiscard]] py::bytes begin(py::dict const& params) const {
    return encode(partial_fit(*code_->plan, with_params(params)));
  }

  [[nodiscard]] py::bytes accumulate(std::string_view known, py::handle rows,
                                     std::size_t threads) const {
    partial_fit const so_far = read_known(known);
    std::string state;
    with_source(rows, code_->graph(), count_scans(graph(), so_far.phase()) <= 1, threads,
                [&](any_source source, run_options const& options) {
                  state = encode(so_far.accumulate(source, to_fit(options)));
                });
    return state;
  }

  [[nodiscard]] py::bytes merge(int phase, std::vector<std::string_view> const& states,
                                std::size_t threads) const {
    return bytes_from(threads, [&](run_options const& options) {
      return encode(merged(phase, states, options));
    });
  }

  [[nodiscard]] py::bytes finish_phase(std::string_view known,
                                       std::vector<std::string_view> const& states,
                                       std::size_t threads) const {
    return bytes_from(threads, [&](run_options const& options) {
      partial_fit so_far = read_known(known);
      so_far.finish_phase(merged(so_far.phase(), states, options), to_fit(options));
      return encode(so_far);
    });
  }

  [[nodiscard]] native_fitted finish(std::string_view known) const {
    partial_fit so_far = read_known(known);
    if (so_far.phase() < count_phases(graph())) fail({"the fit has phases left"});
    return {*code_, std::move(so_far).take_statistics()};
  }

 private:
  [[nodiscard]] run_options to_fit(run_options options) const {
    options.witnesses = takes_witnesses_;
    return options;
  }

  [[nodiscard]] statistics with_params(py::dict const& given) const {
    statistics values = code_->plan->make_statistics();
    for (int const node : graph().find_all(op_kind::parameter)) {
      py::object const value = given[py::cast(graph().name(node))];
      try {
        values[node] = code_->params[graph().nodes[node].op].from_python(value);
      } catch (py::cast_error const&) {
        std::string_view const type = name_of(graph().op(node).element);
        fail({describe_given(graph(), node), " is ", std::string(py::repr(value)),
              ", which does not convert to ", type.empty() ? "its type" : type});
      }
    }
    return values;
  }

  template <class Read>
  [[nodiscard]] native_fitted loaded(Read read) const {
    statistics values = code_->plan->make_statistics();
    file_loader loader(values, code_->plan->readers, code_->is_selection, limits{});
    if (std::string const failure = read(loader); !failure.empty()) fail({failure});
    return {*code_, std::move(values)};
  }

  [[nodiscard]] partial_fit read_known(std::string_view bytes) const {
    return parts_loader(*code_->plan, "the earlier phases", bytes).load_partial_fit();
  }

  [[nodiscard]] phase_state merged(int phase, std::vector<std::string_view> const& states,
                                   run_options const& options) const {
    phase_state whole(*code_->plan, phase);
    for (std::string_view const bytes : states)
      whole.merge(parts_loader(*code_->plan, "a state", bytes).load_state(phase), options);
    return whole;
  }

  static py::bytes bytes_from(std::size_t threads,
                              std::function<std::string(run_options const&)> const& work) {
    std::string made;
    run_interruptibly(threads, [&](run_options const& options) { made = work(options); });
    return made;
  }

  pipeline_code const* code_;
  bool takes_witnesses_ = true;
};

}  // namespace sinter::detail::python
#pragma GCC visibility pop

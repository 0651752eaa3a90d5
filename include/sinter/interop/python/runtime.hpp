#pragma once

#include <pybind11/eval.h>
#include <sinter/interop/python/native.hpp>

#include <string>
#include <string_view>

// Sets up a module's private submodule `_sinter`: the native classes, and the Python half.

#pragma GCC visibility push(hidden)
namespace sinter::detail::python {

inline constexpr char const* estimator_source =
#include <sinter/interop/python/__init__.py>
    ;
inline constexpr char const* notebook_source =
#include <sinter/interop/python/notebook.py>
    ;
inline constexpr char const* spark_source =
#include <sinter/interop/python/spark.py>
    ;
inline constexpr char const* spark_scan_source =
#include <sinter/interop/python/spark_scan.py>
    ;
inline constexpr char const* tables_source =
#include <sinter/interop/python/tables.py>
    ;

/// Messages and summaries quote the data, which need not be UTF-8.
inline py::str decoded(std::string_view text) {
  return py::bytes(text.data(), text.size()).attr("decode")("utf-8", "backslashreplace");
}

/// Puts back the opening of the file's docstring, which C++ took for the start of a raw string.
inline void run_source(py::module_ const& module, py::handle package, char const* source) {
  module.attr("__package__") = package;
  py::module_ const builtins = py::module_::import("builtins");
  py::object const code =
      builtins.attr("compile")(join({R"(R""")", source}), module.attr("__name__"), "exec");
  builtins.attr("exec")(code, module.attr("__dict__"));
}

inline void translate_errors_to(py::object exception) {
  // It is never freed: Python does not unload extensions.
  static py::handle const error_type = exception.release();
  py::register_local_exception_translator([](std::exception_ptr thrown) {  // NOLINT(*-value-param)
    try {
      if (thrown) std::rethrow_exception(thrown);
    } catch (error const& failure) {
      PyErr_SetObject(error_type.ptr(), decoded(failure.what()).ptr());
    }
  });
}

template <class Work>
std::string without_gil(Work work) {
  gil_release const unlocked;
  return work();
}

inline void add_results(py::module_ const& runtime) {
  py::class_<outputs>(runtime, "Outputs", py::module_local())
      .def("rows", &outputs::rows)
      .def("widths", &outputs::widths)
      .def("stack_into", &outputs::stack_into)
      .def(
          "__arrow_c_stream__",
          [](outputs const& self, py::handle /*a wish*/) { return self.to_capsule(); },
          py::arg("requested_schema") = py::none());

  using fitted = native_fitted;
  py::class_<fitted>(runtime, "Fitted", py::module_local())
      .def("transform", &fitted::transform)
      .def_readwrite("fitted_inputs", &fitted::fitted_inputs)
      .def("params", &fitted::params)
      .def("digest", [](fitted const& self) { return without_gil([&] { return self.digest(); }); })
      .def("summary",
           [](fitted const& self, std::size_t top, bool as_json) {
             return decoded(without_gil([&] { return self.summary(top, as_json); }));
           })
      .def("to_bytes",
           [](fitted const& self) {
             return py::bytes(
                 without_gil([&] { return sealed_bytes(fitted_format, self.payload().bytes()); }));
           })
      .def("save", [](fitted const& self, std::string const& path) {
        gil_release const unlocked;
        save_sealed(fitted_format, self.payload().bytes(), path);
      });
}

inline void add_pipeline(py::module_ const& runtime) {
  using pipeline = native_pipeline;
  py::call_guard<gil_release> const unlocked;
  py::class_<pipeline>(runtime, "Pipeline", py::module_local())
      .def("facts",
           [](pipeline const& self) {
             graph_view const& graph = self.graph();
             names vec_outputs;
             for (column_spec const& spec : self.code().output_schema) {
               if (is_vec(spec.type)) vec_outputs.emplace_back(spec.name);
             }
             py::dict facts;
             facts["params"] = self.names_of(graph.find_all(op_kind::parameter));
             facts["inputs"] = self.names_of(columns_to_transform(graph));
             facts["fit_inputs"] = self.names_of(columns_to_fit(graph));
             facts["phase_inputs"] = self.phase_inputs();
             facts["outputs"] = self.names_of(output_nodes(graph));
             facts["vec_outputs"] = vec_outputs;
             facts["has_folds"] = self.code().has_folds;
             facts["has_users_code"] = graph.any_op(&op_info::is_users);
             return facts;
           })
      .def_static("before_exit", &before_exit)
      .def_static("list_files", &list_files)
      .def("with_witnesses", &pipeline::with_witnesses)
      .def("steps", &pipeline::steps)
      .def("to_dot", [](pipeline const& self) { return dot_writer(self.graph()).write(); })
      .def("no_outputs",
           [](pipeline const& self) {
             return outputs(std::make_shared<table_data>(self.code().output_schema));
           })
      .def("fit", &pipeline::fit)
      .def("fit_cached", &pipeline::fit_cached)
      .def("fit_transform", &pipeline::fit_transform)
      .def("load", &pipeline::load, unlocked)
      .def("from_bytes", &pipeline::from_bytes, unlocked)
      .def("begin", &pipeline::begin)
      .def("accumulate", &pipeline::accumulate)
      .def("merge", &pipeline::merge)
      .def("finish_phase", &pipeline::finish_phase)
      .def("finish", &pipeline::finish, unlocked);
}

/// Made on the first call.
inline py::module_ runtime_of(py::module_& module) {
  if (py::hasattr(module, "_sinter")) return module.attr("_sinter");
  py::module_ runtime = module.def_submodule("_sinter");
  py::object const package = runtime.attr("__name__");
  run_source(runtime.def_submodule("notebook"), package, notebook_source);
  run_source(runtime.def_submodule("tables"), package, tables_source);
  run_source(runtime.def_submodule("spark_scan"), package, spark_scan_source);
  run_source(runtime.def_submodule("spark"), package, spark_source);
  run_source(runtime, package, estimator_source);
  translate_errors_to(runtime.attr("Error"));
  watch_for_exit();
  add_results(runtime);
  add_pipeline(runtime);
  return runtime;
}

}  // namespace sinter::detail::python
#pragma GCC visibility pop

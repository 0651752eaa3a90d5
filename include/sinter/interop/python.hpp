#pragma once

// A pipeline as a Python class. docs/python.md tells how to build and use one.

#include <sinter/interop/python/runtime.hpp>

#include <string_view>

// As pybind11's own are, these names are private to each module, whatever flags build it.
#pragma GCC visibility push(hidden)
namespace sinter {
namespace detail::python {

template <class Features, class Plan = plan_for<Features>>
[[gnu::visibility("hidden")]] inline constexpr pipeline_code code_of{
    &parts_plan_of<Plan>,
    fit_kernels_of<Plan>,
    kernel_table<param_kernel, Plan>::kernels,
    kernel_table<summary_kernel, Plan>::kernels,
    serves_selection<Features>,
    differs_in_training<Plan>,
    outputs_in<Plan>::schema};

}  // namespace detail::python

namespace python {

/// Adds the class `name` to a module, with `fit`, `transform`, `fit_transform`, `save` and `load`.
/// The pipeline's params are its keyword arguments. A module may hold any number of pipelines.
template <class Features>
auto bind(pybind11::module_& module, std::string_view name, Features const& /*features*/)
    -> std::conditional_t<features_like<Features>, void, detail::features_mistake<Features>> {
  if constexpr (features_like<Features>) {
    pybind11::module_ const runtime = detail::python::runtime_of(module);
    runtime.attr("define")(module, name,
                           detail::python::native_pipeline(detail::python::code_of<Features>));
  } else {
    return {};
  }
}

}  // namespace python
}  // namespace sinter
#pragma GCC visibility pop

#include <sinter/interop/python.hpp>

#include "../census.hpp"
#include "income.hpp"
#include "trips.hpp"

PYBIND11_MODULE(census_features, module) {
  sinter::python::bind(module, "Census", census::features{});
  sinter::python::bind(module, "Income", income::features{});
  sinter::python::bind(module, "Trips", trips::features{});
}

# sinter_add_python_module(NAME SOURCE...)
#
# Builds the Python extension NAME from sources that include <sinter/interop/python.hpp>. Under
# scikit-build-core it also puts the module in the wheel. Python and pybind11 are looked for only
# when this is called.
function(sinter_add_python_module name)
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 2.10 CONFIG REQUIRED)
  Python_add_library(${name} MODULE WITH_SOABI ${ARGN})
  target_link_libraries(${name} PRIVATE sinter::sinter pybind11::headers)
  # Hidden symbols keep two modules with different versions of sinter apart.
  set_target_properties(${name} PROPERTIES
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  if(SKBUILD)
    install(TARGETS ${name} LIBRARY DESTINATION .)
  endif()
endfunction()

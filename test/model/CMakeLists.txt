# The XGBoost example. A model must be read by the release that wrote it, so the program links the
# library of the Python package. That package lacks the C header, which is libxgboost-dev's.
if(NOT SINTER_INTEROP)
  return()
endif()

find_package(Python REQUIRED COMPONENTS Interpreter)
find_library(XGBOOST_LIBRARY xgboost PATHS ${Python_SITEARCH}/xgboost/lib NO_DEFAULT_PATH REQUIRED)
set(example ${PROJECT_SOURCE_DIR}/docs/examples/xgboost)
add_executable(census_model ${example}/census_model.cpp)
target_link_libraries(census_model PRIVATE sinter_strict ${XGBOOST_LIBRARY})
add_dependencies(interop_tests census_model)
add_test(NAME model/xgboost COMMAND Python::Interpreter ${example}/train.py $<TARGET_FILE:census_model>)
set_tests_properties(model/xgboost PROPERTIES LABELS interop)

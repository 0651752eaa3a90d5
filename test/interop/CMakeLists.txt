# Python, Spark and MPI. Python_EXECUTABLE must have the packages in requirements.txt.
if(NOT SINTER_INTEROP)
  return()
endif()

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(examples ${PROJECT_SOURCE_DIR}/docs/examples)
find_package(Python REQUIRED COMPONENTS Interpreter)
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)

add_executable(test_mpi mpi.cpp)
target_link_libraries(test_mpi PRIVATE test_support doctest::doctest MPI::MPI_CXX)
add_executable(example_mpi ${examples}/mpi/fit.cpp)
target_link_libraries(example_mpi PRIVATE sinter_strict MPI::MPI_CXX)
add_executable(serve_income serve_income.cpp)
target_include_directories(serve_income PRIVATE ${examples})
target_link_libraries(serve_income PRIVATE sinter_strict)
foreach(program test_mpi example_mpi serve_income)
  target_compile_options(${program} PRIVATE -O0)
  add_dependencies(interop_tests ${program})
endforeach()

# pip builds the module that is tested. This target only tells the linters how to compile it.
sinter_add_python_module(census_features EXCLUDE_FROM_ALL ${examples}/python/module.cpp)
target_link_libraries(census_features PRIVATE sinter_strict)

# Built as by hand, with every symbol visible.
set(variants ${CMAKE_CURRENT_BINARY_DIR}/variants)
foreach(name variant_one variant_two)
  sinter_add_python_module(${name} variants.cpp)
  target_link_libraries(${name} PRIVATE sinter_strict)
  target_compile_options(${name} PRIVATE -O0)
  target_compile_definitions(${name} PRIVATE $<UPPER_CASE:${name}>)
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${variants}
                        CXX_VISIBILITY_PRESET default VISIBILITY_INLINES_HIDDEN OFF)
  add_dependencies(interop_tests ${name})
endforeach()

set(site ${CMAKE_CURRENT_BINARY_DIR}/site)
add_test(NAME python/install
         COMMAND ${Python_EXECUTABLE} -m pip install ${examples}/python --no-build-isolation
                 --no-deps --no-index --upgrade --target ${site}
                 --config-settings=build-dir=${CMAKE_CURRENT_BINARY_DIR}/wheel
                 "--config-settings=cmake.define.CMAKE_CXX_FLAGS=-Wall -Wextra -Wconversion -Werror")
set_tests_properties(python/install PROPERTIES FIXTURES_SETUP python_module
                     ENVIRONMENT CXX=${CMAKE_CXX_COMPILER})

foreach(subject estimator variants csv spark)
  add_test(NAME python/${subject}
           COMMAND ${here}/on_loopback.sh ${Python_EXECUTABLE} -B -m pytest -q -p no:cacheprovider
                   ${here}/test_${subject}.py)
  set_tests_properties(python/${subject} PROPERTIES FIXTURES_REQUIRED python_module
                       ENVIRONMENT
                       "PYTHONPATH=${site}:${variants};SINTER_SERVER=$<TARGET_FILE:serve_income>")
endforeach()

add_test(NAME mpi COMMAND ${here}/on_loopback.sh ${here}/run_ranks.sh $<TARGET_FILE:test_mpi>)
add_test(NAME mpi/example
         COMMAND ${here}/on_loopback.sh ${here}/run_ranks.sh $<TARGET_FILE:example_mpi> fitted.sinter
                 ${here}/monday.csv ${here}/tuesday.csv)

set_tests_properties(python/install python/estimator python/variants python/csv python/spark mpi
                     mpi/example PROPERTIES LABELS interop TIMEOUT 600)

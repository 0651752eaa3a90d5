find_package(benchmark REQUIRED)

# One program for each workload. report.py runs them beside their peers.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  set(target bench_${name})
  add_executable(${target} ${source})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/docs/examples)
  target_link_libraries(${target} PRIVATE sinter_strict benchmark::benchmark)
  include(${CMAKE_CURRENT_SOURCE_DIR}/${name}.cmake OPTIONAL)  # its further libraries
endforeach()

add_subdirectory(width)

# The workloads that are also timed with plain -O2.
add_custom_target(compared_with_plain)
foreach(name moments zscore clicks census quantiles serve stream)
  add_dependencies(compared_with_plain bench_${name})
endforeach()

# Only timed by report.py, but listed here so that the linters know how to compile them.
file(GLOB sources CONFIGURE_DEPENDS compile_time/*.cpp)
add_library(compile_time_programs OBJECT EXCLUDE_FROM_ALL ${sources})
target_include_directories(compile_time_programs PRIVATE ${PROJECT_SOURCE_DIR}/docs/examples)
target_link_libraries(compile_time_programs PRIVATE sinter_strict)

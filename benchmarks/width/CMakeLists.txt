# One Python module for each family of cases. ../width.py runs them beside their peers.
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
foreach(family row_work statistics scalers tokens)
  set(target bench_width_${family})
  sinter_add_python_module(${target} ${family}.cpp)
  target_link_libraries(${target} PRIVATE sinter_strict benchmark::benchmark Eigen3::Eigen)
endforeach()
find_library(FARMHASH_LIBRARY farmhash REQUIRED)
target_link_libraries(bench_width_tokens PRIVATE ${FARMHASH_LIBRARY})

cmake_minimum_required(VERSION 3.22)
project(sinter VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Feature preprocessing, planned at compile time")

option(SINTER_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SINTER_EXAMPLES "Build the demo and the manual's examples" ${SINTER_TESTS})
option(SINTER_BENCHMARKS "Build the benchmarks" OFF)
option(SINTER_INTEROP "Build the tests that need Python, Arrow, Spark or MPI" OFF)
option(SINTER_FUZZ "Build the fuzzers; needs Clang" OFF)
option(SINTER_INSTALL "Add install rules" ${PROJECT_IS_TOP_LEVEL})

# The installed package finds its dependencies with the same lines. The three small libraries are
# found by their headers: xxHash has no CMake package on Debian, and xsimd's asks to link xtl.
set(SINTER_FIND_DEPENDENCIES [[
find_package(Threads REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED)
find_path(SINTER_XSIMD_DIR xsimd/xsimd.hpp REQUIRED)
find_path(SINTER_XXHASH_DIR xxhash.h REQUIRED)
find_path(SINTER_FAST_FLOAT_DIR fast_float/fast_float.h REQUIRED)
if(NOT TARGET sinter::dependencies)
  add_library(sinter::dependencies INTERFACE IMPORTED)
  target_link_libraries(sinter::dependencies INTERFACE Boost::headers Threads::Threads)
  target_include_directories(sinter::dependencies INTERFACE
    "${SINTER_XSIMD_DIR}" "${SINTER_XXHASH_DIR}" "${SINTER_FAST_FLOAT_DIR}")
endif()
]])
cmake_language(EVAL CODE "${SINTER_FIND_DEPENDENCIES}")

include(GNUInstallDirs)
add_library(sinter INTERFACE)
add_library(sinter::sinter ALIAS sinter)
target_compile_features(sinter INTERFACE cxx_std_20)
target_include_directories(sinter INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(sinter INTERFACE sinter::dependencies)

# Functions that look for Python and Arrow only when they are called.
set(helpers include/sinter/interop/python.cmake include/sinter/io/parquet/find_arrow.cmake)
foreach(helper ${helpers})
  include(${helper})
endforeach()

if(SINTER_INSTALL)
  include(CMakePackageConfigHelpers)
  set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/sinter)
  file(CONFIGURE OUTPUT sinterConfig.cmake @ONLY CONTENT [[
@SINTER_FIND_DEPENDENCIES@
include("${CMAKE_CURRENT_LIST_DIR}/sinterTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/python.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/find_arrow.cmake")
]])
  write_basic_package_version_file(sinterConfigVersion.cmake
    COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
  install(DIRECTORY include/sinter DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(TARGETS sinter EXPORT sinterTargets)
  install(EXPORT sinterTargets NAMESPACE sinter:: DESTINATION ${package_dir})
  install(FILES ${PROJECT_BINARY_DIR}/sinterConfig.cmake
                ${PROJECT_BINARY_DIR}/sinterConfigVersion.cmake ${helpers}
          DESTINATION ${package_dir})
endif()

if(SINTER_TESTS OR SINTER_EXAMPLES OR SINTER_BENCHMARKS)
  # sinter with the warnings that its own programs build under. Users do not inherit them.
  set(CMAKE_CXX_STANDARD 20)
  set(CMAKE_CXX_EXTENSIONS OFF)
  add_library(sinter_strict INTERFACE)
  target_link_libraries(sinter_strict INTERFACE sinter)
  target_compile_options(sinter_strict INTERFACE -Wall -Wextra -Wconversion -Werror)
endif()
if(SINTER_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
if(SINTER_EXAMPLES)
  add_subdirectory(docs/examples)
endif()
if(SINTER_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()

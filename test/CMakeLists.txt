# Labels: "run" tests are programs; "compile" tests run the compiler; "project" tests check the docs
# and the ways to depend on sinter; "interop" and "fuzz" tests need SINTER_INTEROP and SINTER_FUZZ.
# The targets `run_tests`, `interop_tests` and `fuzzers` build what those labels need.

find_package(doctest REQUIRED)
find_library(FARMHASH_LIBRARY farmhash REQUIRED)
find_library(ISAL_LIBRARY isal REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)

add_library(test_support INTERFACE)
target_link_libraries(test_support INTERFACE sinter_strict Eigen3::Eigen)
target_include_directories(test_support INTERFACE .)
target_compile_definitions(test_support INTERFACE
  DOCTEST_CONFIG_SUPER_FAST_ASSERTS SINTER_TEST_DIR="${CMAKE_CURRENT_SOURCE_DIR}")

add_library(test_main STATIC support/main.cpp)
target_link_libraries(test_main PUBLIC test_support doctest::doctest)
target_compile_options(test_main PRIVATE -O0)

add_custom_target(run_tests)
add_custom_target(interop_tests)

# Joins sources into one unit, so that the library is parsed and instantiated once for them all. That
# halves the build. Their includes come first, and then each source in a namespace of its own.
function(join_sources unit)
  foreach(source ${ARGN})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
    file(STRINGS ${source} lines REGEX "^#include")
    list(APPEND includes ${lines})
    cmake_path(GET source STEM name)
    string(APPEND bodies "\nnamespace ${name}_tests {\n"
                         "#include \"${source}\"  // NOLINT(bugprone-suspicious-include)\n}\n")
  endforeach()
  list(REMOVE_DUPLICATES includes)
  list(JOIN includes "\n" includes)
  file(CONFIGURE OUTPUT ${unit} CONTENT "${includes}\n${bodies}" @ONLY)
endfunction()

# The optimiser must not change what these compute. The rest build much faster without it.
set(optimised_folders expr analyzers mappers runtime serve)

# One program for each folder, from every source file in it.
function(add_test_folder folder)
  set(path ${PROJECT_SOURCE_DIR}/test/${folder})
  file(GLOB sources CONFIGURE_DEPENDS ${path}/*.cpp)
  list(LENGTH sources count)
  if(count GREATER 1)
    set(unit ${PROJECT_BINARY_DIR}/test/joined/${folder}.cpp)
    join_sources(${unit} ${sources})
    set(sources ${unit})
  endif()
  add_executable(test_${folder} ${sources})
  target_include_directories(test_${folder} PRIVATE ${path})
  if(NOT folder IN_LIST optimised_folders)
    target_compile_options(test_${folder} PRIVATE -O0)
  endif()
  target_link_libraries(test_${folder} PRIVATE ${ARGN})
  add_dependencies(run_tests test_${folder})
  add_test(NAME ${folder} COMMAND test_${folder})
  set_tests_properties(${folder} PROPERTIES LABELS run SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

foreach(folder core graph expr analyzers passes runtime stream parts)
  add_test_folder(${folder} test_main)
endforeach()
foreach(folder mappers text version_1)
  add_test_folder(${folder} test_main ${FARMHASH_LIBRARY})
endforeach()
foreach(folder io formats real_data promise)
  add_test_folder(${folder} test_main ${ISAL_LIBRARY})
endforeach()

add_test_folder(serve test_support)
target_compile_options(test_serve PRIVATE -fno-exceptions -fno-rtti)
target_link_options(test_serve PRIVATE LINKER:--wrap=_Znwm,--wrap=_ZnwmSt11align_val_t)

foreach(folder headers linking compile_fail fuzz arrow interop model)
  add_subdirectory(${folder})
endforeach()

foreach(way installed subdirectory fetched plain)
  add_test(NAME consumer/${way}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/consumers/build.sh ${way} ${PROJECT_SOURCE_DIR}
                   ${CMAKE_CXX_COMPILER})
  set_tests_properties(consumer/${way} PROPERTIES LABELS project)
endforeach()

add_test(NAME docs COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/docs/test_manual.py)
set_tests_properties(docs PROPERTIES LABELS project)

foreach(flags -ffast-math -funsafe-math-optimizations "-ffast-math;-fno-finite-math-only"
              -freciprocal-math)
  string(REPLACE ";" "" name "refuses${flags}")
  add_test(NAME ${name}
           COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 ${flags} -fsyntax-only -Wfatal-errors -x c++
                   "-I$<JOIN:$<TARGET_PROPERTY:sinter,INTERFACE_INCLUDE_DIRECTORIES>,;-I>"
                   ${PROJECT_SOURCE_DIR}/include/sinter/serve.hpp COMMAND_EXPAND_LISTS)
  set_tests_properties(${name} PROPERTIES LABELS compile
                       PASS_REGULAR_EXPRESSION "sinter: -f[^\n]*-ffast-math")
endforeach()

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_test(NAME optimiser
           COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -O2 -fopt-info-vec-optimized -S -o /dev/null
                   "-I$<JOIN:$<TARGET_PROPERTY:sinter,INTERFACE_INCLUDE_DIRECTORIES>,;-I>"
                   ${CMAKE_CURRENT_SOURCE_DIR}/optimiser/after_calls.cpp COMMAND_EXPAND_LISTS)
  set(vectorised "after_calls.cpp[0-9:]+ optimized: loop vectorized")
  set_tests_properties(optimiser PROPERTIES LABELS compile
                       PASS_REGULAR_EXPRESSION "${vectorised}.*${vectorised}.*${vectorised}")
endif()

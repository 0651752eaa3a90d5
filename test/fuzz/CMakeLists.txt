# Each source here is a libFuzzer target, under ASan and UBSan. NAME.dict and seeds/NAME are used if
# they exist. The tests run each for a few seconds; for longer, give its program -max_total_time.

if(NOT SINTER_FUZZ)
  return()
endif()
if(NOT CMAKE_CXX_COMPILER_ID MATCHES Clang)
  message(FATAL_ERROR "SINTER_FUZZ needs Clang, for libFuzzer")
endif()
set(SINTER_FUZZ_SECONDS 5 CACHE STRING "How long the tests run each fuzzer")

set(flags -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
add_custom_target(fuzzers)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(fuzz_${name} ${source})
  target_compile_options(fuzz_${name} PRIVATE -O1 -g1 ${flags})
  target_link_options(fuzz_${name} PRIVATE ${flags})
  target_link_libraries(fuzz_${name} PRIVATE test_support ${ISAL_LIBRARY})
  add_dependencies(fuzzers fuzz_${name})

  # New inputs go to the first folder, so the seeds stay as they are.
  set(corpus ${CMAKE_CURRENT_BINARY_DIR}/corpus/${name})
  file(MAKE_DIRECTORY ${corpus})
  file(GLOB seeds ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${name})
  file(GLOB dictionary ${CMAKE_CURRENT_SOURCE_DIR}/${name}.dict)
  list(TRANSFORM dictionary PREPEND -dict=)
  add_test(NAME fuzz/${name}
           COMMAND fuzz_${name} -max_total_time=${SINTER_FUZZ_SECONDS} -timeout=20
                   -malloc_limit_mb=512 ${dictionary} ${corpus} ${seeds})
  set_tests_properties(fuzz/${name} PROPERTIES LABELS fuzz)
endforeach()

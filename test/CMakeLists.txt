# Labels: "run" tests are programs; "compile" tests run the compiler; "project" tests check the docs
# and the ways to depend on sinter. The target `run_tests` builds what the "run" tests need.

find_package(doctest REQUIRED)
find_library(FARMHASH_LIBRARY farmhash REQUIRED)
find_library(ISAL_LIBRARY isal REQUIRED)

add_library(test_support INTERFACE)
target_link_libraries(test_support INTERFACE sinter_strict)
target_include_directories(test_support INTERFACE .)
target_compile_definitions(test_support INTERFACE
  DOCTEST_CONFIG_SUPER_FAST_ASSERTS SINTER_TEST_DIR="${CMAKE_CURRENT_SOURCE_DIR}")

add_library(test_main STATIC support/main.cpp)
target_link_libraries(test_main PUBLIC test_support doctest::doctest)
target_compile_options(test_main PRIVATE -O0)

add_custom_target(run_tests)
add_custom_target(interop_tests)

# One program for each folder, from every source file in it.
function(add_test_folder folder)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/test/${folder}/*.cpp)
  add_executable(test_${folder} ${sources})
  target_link_libraries(test_${folder} PRIVATE ${ARGN})
  add_dependencies(run_tests test_${folder})
  add_test(NAME ${folder} COMMAND test_${folder})
  set_tests_properties(${folder} PROPERTIES LABELS run SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

foreach(folder core graph expr analyzers passes runtime stream real_data)
  add_test_folder(${folder} test_main)
endforeach()
add_test_folder(mappers test_main ${FARMHASH_LIBRARY})

add_test_folder(serve test_support)
target_compile_options(test_serve PRIVATE -fno-exceptions -fno-rtti)
target_link_options(test_serve PRIVATE LINKER:--wrap=_Znwm,--wrap=_ZnwmSt11align_val_t)

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${lists})
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

foreach(way installed subdirectory fetched)
  add_test(NAME consumer/${way}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/consumers/build.sh ${way} ${PROJECT_SOURCE_DIR}
                   ${CMAKE_CXX_COMPILER})
  set_tests_properties(consumer/${way} PROPERTIES LABELS project)
endforeach()

add_test(NAME docs COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}
                           -P ${CMAKE_CURRENT_SOURCE_DIR}/docs_match_examples.cmake)
set_tests_properties(docs PROPERTIES LABELS project)

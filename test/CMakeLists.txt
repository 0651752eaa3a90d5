find_package(doctest REQUIRED)

add_library(test_main STATIC support/main.cpp)
target_link_libraries(test_main PUBLIC sinter_strict doctest::doctest)
target_include_directories(test_main PUBLIC .)
target_compile_definitions(test_main PUBLIC
  DOCTEST_CONFIG_SUPER_FAST_ASSERTS SINTER_TEST_DIR="${CMAKE_CURRENT_SOURCE_DIR}")

# One program for each folder, from every source file in it.
function(add_test_folder folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(sources)
  add_executable(test_${folder} ${sources})
  target_link_libraries(test_${folder} PRIVATE test_main ${ARGN})
  add_test(NAME ${folder} COMMAND test_${folder})
  set_tests_properties(${folder} PROPERTIES LABELS run)
  endif()
endfunction()

foreach(folder core graph expr analyzers mappers passes runtime io stream)
  add_test_folder(${folder})
endforeach()

add_subdirectory(compile_fail)

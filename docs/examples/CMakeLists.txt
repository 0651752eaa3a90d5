# Every example is a program that must run to its end.
add_custom_target(examples)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  set(target example_${name})
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE sinter_strict)
  if(NOT name STREQUAL demo)
    target_compile_options(${target} PRIVATE -O0)  # they run for moments, and would build for minutes
  endif()
  add_dependencies(examples ${target})
  add_test(NAME example/${name} COMMAND ${target})
  set_tests_properties(example/${name} PROPERTIES LABELS example)
  include(${CMAKE_CURRENT_SOURCE_DIR}/${name}.cmake OPTIONAL)  # its further libraries
endforeach()

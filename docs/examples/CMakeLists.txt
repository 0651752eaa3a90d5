# Every example is a program that must run to its end.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE sinter_strict)
  add_test(NAME example/${name} COMMAND example_${name})
  set_tests_properties(example/${name} PROPERTIES LABELS example)
endforeach()

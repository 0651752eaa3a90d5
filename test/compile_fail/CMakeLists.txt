# Each source makes one mistake unless MENDED is defined; check.cmake says what must come of it.
# A source includes one of the headers below, which is precompiled once for all that do.

set(include_dirs "$<TARGET_PROPERTY:sinter,INTERFACE_INCLUDE_DIRECTORIES>")
set(compile ${CMAKE_CXX_COMPILER} -std=c++20 "-I$<JOIN:${include_dirs},$<SEMICOLON>-I>")

file(GLOB preludes CONFIGURE_DEPENDS */prelude.hpp)
foreach(prelude ${preludes})
  cmake_path(GET prelude PARENT_PATH folder)
  cmake_path(GET folder FILENAME area)
  # Both compilers look for a precompiled header beside the one named by -include.
  set(stub ${CMAKE_CURRENT_BINARY_DIR}/${area}.hpp)
  file(CONFIGURE OUTPUT ${stub} CONTENT "#include \"${prelude}\"\n")
  add_test(NAME compile_fail/${area} COMMAND ${compile} -x c++-header ${stub} -o ${stub}.gch
           COMMAND_EXPAND_LISTS)
  set_tests_properties(compile_fail/${area} PROPERTIES FIXTURES_SETUP ${area} LABELS compile)

  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  foreach(source ${sources})
    cmake_path(GET source STEM name)
    add_test(NAME compile_fail/${area}/${name}
             COMMAND ${CMAKE_COMMAND} "-DCOMPILE=${compile};-include;${stub}" -DSOURCE=${source}
                     -DSKIP_MENDED=${SINTER_SKIP_MENDED}
                     -P ${CMAKE_CURRENT_SOURCE_DIR}/check.cmake)
    set_tests_properties(compile_fail/${area}/${name} PROPERTIES
                         FIXTURES_REQUIRED ${area} LABELS compile)
  endforeach()
endforeach()

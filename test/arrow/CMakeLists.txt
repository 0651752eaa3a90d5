# Arrow and Parquet with pyarrow and Polars on the other side. Python loads the library that
# bridge.cpp makes, with ctypes.
if(NOT SINTER_INTEROP)
  return()
endif()

find_package(Python REQUIRED COMPONENTS Interpreter)
sinter_find_parquet()

add_library(arrow_bridge MODULE bridge.cpp)
add_dependencies(interop_tests arrow_bridge)
target_link_libraries(arrow_bridge PRIVATE test_support sinter::parquet ${ISAL_LIBRARY})

add_test(NAME arrow COMMAND ${Python_EXECUTABLE} -B -m unittest discover -s ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(arrow PROPERTIES LABELS interop TIMEOUT 600
                     ENVIRONMENT SINTER_BRIDGE=$<TARGET_FILE:arrow_bridge>)

add_executable(test_parquet parquet.cpp)
add_dependencies(interop_tests test_parquet)
target_link_libraries(test_parquet PRIVATE test_main sinter::parquet)
add_test(NAME parquet COMMAND test_parquet)
set_tests_properties(parquet PROPERTIES LABELS interop TIMEOUT 600)

# The Parquet tests again, with the oldest Arrow that is supported.
set(SINTER_OLDEST_ARROW "" CACHE PATH "A folder into which pip has installed the oldest pyarrow")
if(SINTER_OLDEST_ARROW)
  add_library(oldest_arrow INTERFACE IMPORTED)
  _sinter_link_arrow_wheel(oldest_arrow ${SINTER_OLDEST_ARROW}/pyarrow)
  add_library(oldest_arrow_bridge MODULE bridge.cpp)
  add_dependencies(interop_tests oldest_arrow_bridge)
  target_link_libraries(oldest_arrow_bridge PRIVATE test_support oldest_arrow ${ISAL_LIBRARY})
  add_test(NAME parquet/oldest
           COMMAND ${Python_EXECUTABLE} -B -m unittest discover -s ${CMAKE_CURRENT_SOURCE_DIR}
                   -p "test_parquet*.py")
  set_tests_properties(parquet/oldest PROPERTIES LABELS interop TIMEOUT 600 ENVIRONMENT
    "SINTER_BRIDGE=$<TARGET_FILE:oldest_arrow_bridge>;PYTHONPATH=${SINTER_OLDEST_ARROW}")
endif()

# A wheel of Arrow 21, as far as CMake looks at one.
set(old ${CMAKE_CURRENT_BINARY_DIR}/too_old)
file(WRITE ${old}/include/arrow/util/config.h "#define ARROW_VERSION_STRING \"21.0.0\"\n")
file(WRITE ${old}/use.cmake "include(${PROJECT_SOURCE_DIR}/include/sinter/io/parquet/find_arrow.cmake)
_sinter_link_arrow_wheel(unused ${old})")
add_test(NAME parquet/too_old COMMAND ${CMAKE_COMMAND} -P ${old}/use.cmake)
set_tests_properties(parquet/too_old PROPERTIES LABELS interop PASS_REGULAR_EXPRESSION
                     "sinter: Parquet needs Arrow C\\+\\+ 22 or later, not 21.0.0")

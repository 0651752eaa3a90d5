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

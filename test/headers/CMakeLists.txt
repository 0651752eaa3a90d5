# Each header is compiled alone, and all are compiled together. Linking the lot puts every header in
# at least two translation units.

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include
     ${PROJECT_SOURCE_DIR}/include/*.hpp)
# The tests of these compile them, where their libraries are installed.
list(FILTER headers EXCLUDE REGEX "/interop/|/parquet")
set(everything "")
foreach(header ${headers})
  string(MAKE_C_IDENTIFIER ${header} name)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "#include <${header}>\n")
  list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  string(APPEND everything "#include <${header}>\n")
endforeach()
file(CONFIGURE OUTPUT everything.cpp CONTENT "${everything}\nint main() {}\n")

add_executable(test_headers ${sources} ${CMAKE_CURRENT_BINARY_DIR}/everything.cpp)
target_link_libraries(test_headers PRIVATE sinter_strict ${ISAL_LIBRARY})
target_compile_options(test_headers PRIVATE -O0)

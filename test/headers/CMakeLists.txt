# Each header that a user includes is compiled alone, and all headers are compiled together. Linking
# the lot puts every header in at least two translation units.

set(root ${PROJECT_SOURCE_DIR}/include)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${root} ${root}/*.hpp)
# The tests of these compile them, where their libraries are installed.
list(FILTER headers EXCLUDE REGEX "/interop/|/parquet")

set(everything "")
foreach(header ${headers})
  string(APPEND everything "#include <${header}>\n")
  if(header MATCHES "^sinter/(io/)?[a-z_]+\\.hpp$|/(covariance|pca|gaussian|farmhash)\\.hpp$")
    string(MAKE_C_IDENTIFIER ${header} name)
    file(CONFIGURE OUTPUT ${name}.cpp CONTENT "#include <${header}>\n")
    list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  endif()
endforeach()
file(CONFIGURE OUTPUT everything.cpp CONTENT "${everything}\nint main() {}\n")

add_executable(test_headers ${sources} ${CMAKE_CURRENT_BINARY_DIR}/everything.cpp)
target_link_libraries(test_headers PRIVATE test_support ${ISAL_LIBRARY})
target_compile_options(test_headers PRIVATE -O0)

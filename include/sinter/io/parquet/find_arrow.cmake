# sinter_find_parquet() defines the target sinter::parquet: sinter with Arrow C++. It takes the
# libraries from the pyarrow wheel of Python_EXECUTABLE if that is set and has one, and otherwise
# from Arrow's own CMake package.

function(sinter_find_parquet)
  if(TARGET sinter::parquet)
    return()
  endif()
  add_library(sinter::parquet INTERFACE IMPORTED GLOBAL)
  target_link_libraries(sinter::parquet INTERFACE sinter::sinter)

  if(Python_EXECUTABLE)
    execute_process(COMMAND ${Python_EXECUTABLE} -c "import pyarrow; print(pyarrow.__path__[0])"
                    OUTPUT_VARIABLE wheel OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  endif()
  if(NOT wheel)
    find_package(Parquet CONFIG QUIET)
    if(NOT Parquet_FOUND)
      message(FATAL_ERROR "sinter: Parquet needs Arrow C++; install it, or set Python_EXECUTABLE "
                          "to a Python that has pyarrow")
    endif()
    target_link_libraries(sinter::parquet INTERFACE Parquet::parquet_shared)
    return()
  endif()

  # The wheel's libraries have only names with a version, which find_library passes over.
  target_include_directories(sinter::parquet INTERFACE ${wheel}/include)
  foreach(name parquet arrow)
    file(GLOB library ${wheel}/lib${name}.so.* ${wheel}/lib${name}.*.dylib)
    if(NOT library)
      message(FATAL_ERROR "sinter: ${wheel} has no lib${name}; install pyarrow's wheel with pip")
    endif()
    target_link_libraries(sinter::parquet INTERFACE ${library})
  endforeach()
endfunction()

# sinter_find_parquet() defines the target sinter::parquet: sinter with Arrow C++. It takes the
# libraries from the pyarrow wheel of Python_EXECUTABLE if that is set and has one, and otherwise
# from Arrow's own CMake package.

function(_sinter_require_arrow version place)
  if(version VERSION_LESS 22)
    message(FATAL_ERROR "sinter: Parquet needs Arrow C++ 22 or later, not ${version} (${place})")
  endif()
endfunction()

# `wheel` is the folder of an installed pyarrow package.
function(_sinter_link_arrow_wheel target wheel)
  set(config ${wheel}/include/arrow/util/config.h)
  if(NOT EXISTS ${config})
    message(FATAL_ERROR "sinter: ${wheel} has no Arrow C++; install pyarrow's wheel with pip")
  endif()
  file(STRINGS ${config} line REGEX "define ARROW_VERSION_STRING")
  string(REGEX MATCH "[0-9][0-9.]*" version "${line}")
  _sinter_require_arrow("${version}" "${wheel}")

  # The wheel's libraries have only names with a version, which find_library passes over.
  foreach(name parquet arrow)
    file(GLOB library ${wheel}/lib${name}.so.* ${wheel}/lib${name}.*.dylib)
    if(NOT library)
      message(FATAL_ERROR "sinter: ${wheel} has no lib${name}; install pyarrow's wheel with pip")
    endif()
    target_link_libraries(${target} INTERFACE ${library})
  endforeach()
  target_include_directories(${target} INTERFACE ${wheel}/include)
endfunction()

function(sinter_find_parquet)
  if(TARGET sinter::parquet)
    return()
  endif()
  add_library(sinter::parquet INTERFACE IMPORTED GLOBAL)
  target_link_libraries(sinter::parquet INTERFACE sinter::sinter)

  set(wheel "")
  if(Python_EXECUTABLE)
    execute_process(COMMAND ${Python_EXECUTABLE} -c "import pyarrow; print(pyarrow.__path__[0])"
                    OUTPUT_VARIABLE wheel OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  endif()
  if(wheel)
    _sinter_link_arrow_wheel(sinter::parquet ${wheel})
    return()
  endif()

  find_package(Parquet CONFIG QUIET)
  if(NOT Parquet_FOUND)
    message(FATAL_ERROR "sinter: Parquet needs Arrow C++ 22 or later; install it, or set "
                        "Python_EXECUTABLE to a Python that has pyarrow")
  endif()
  _sinter_require_arrow("${Parquet_VERSION}" "${Parquet_DIR}")
  target_link_libraries(sinter::parquet INTERFACE Parquet::parquet_shared)
endfunction()

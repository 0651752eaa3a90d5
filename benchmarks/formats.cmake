include(${PROJECT_SOURCE_DIR}/docs/examples/formats.cmake)  # the same libraries

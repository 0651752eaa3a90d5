cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(sinter GIT_REPOSITORY file://${SINTER_SOURCE} GIT_TAG main)
FetchContent_MakeAvailable(sinter)

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE sinter::sinter)

cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

add_subdirectory(${SINTER_SOURCE} sinter)

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE sinter::sinter)

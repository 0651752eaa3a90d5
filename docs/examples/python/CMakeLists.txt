cmake_minimum_required(VERSION 3.22)
project(census_features LANGUAGES CXX)

# Outside sinter's own tree, use find_package(sinter REQUIRED) or FetchContent.
add_subdirectory(../../.. sinter)

sinter_add_python_module(census_features module.cpp)

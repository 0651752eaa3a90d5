# Definitions that are shared by two files of one program, and that differ between two libraries of
# one process. Without the optimiser, the most symbols are left for the linker to see.

add_executable(test_shared_header server.cpp trainer.cpp)
target_link_libraries(test_shared_header PRIVATE test_support)
target_compile_options(test_shared_header PRIVATE -O0)

foreach(commit 1 2)
  add_library(commit_${commit} MODULE commit.cpp)
  target_link_libraries(commit_${commit} PRIVATE test_support)
  target_compile_definitions(commit_${commit} PRIVATE COMMIT=${commit})
  target_compile_options(commit_${commit} PRIVATE -O0)
endforeach()

add_executable(test_two_commits two_commits.cpp)
target_link_libraries(test_two_commits PRIVATE test_main ${CMAKE_DL_LIBS})
target_compile_options(test_two_commits PRIVATE -O0)
target_compile_definitions(test_two_commits PRIVATE FIRST_COMMIT="$<TARGET_FILE:commit_1>"
                                                    SECOND_COMMIT="$<TARGET_FILE:commit_2>")
add_dependencies(test_two_commits commit_1 commit_2)
add_dependencies(run_tests test_shared_header test_two_commits)

add_test(NAME linking/shared_header COMMAND test_shared_header)
add_test(NAME linking/two_commits COMMAND test_two_commits)
add_test(NAME linking/no_unique_symbols
         COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:commit_1>
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/no_unique_symbols.cmake)
set_tests_properties(linking/shared_header linking/two_commits linking/no_unique_symbols
                     PROPERTIES LABELS run)

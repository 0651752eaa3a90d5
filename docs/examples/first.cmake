configure_file(people.csv first/people.csv COPYONLY)
set_tests_properties(example/first PROPERTIES PASS_REGULAR_EXPRESSION "^2 1\n$"
                     WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/first)

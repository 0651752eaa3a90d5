# The tour writes the two graphs of docs/plan.svg.
set(draw python3 -B ${PROJECT_SOURCE_DIR}/docs/draw_plan.py ${CMAKE_CURRENT_BINARY_DIR})
add_custom_target(plan_picture COMMAND ${target} COMMAND ${draw})

add_test(NAME docs/plan_picture COMMAND ${draw} --check)
set_tests_properties(example/tour PROPERTIES FIXTURES_SETUP tour)
set_tests_properties(docs/plan_picture PROPERTIES FIXTURES_REQUIRED tour LABELS example)

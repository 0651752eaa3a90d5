find_library(ISAL_LIBRARY isal REQUIRED)
target_link_libraries(${target} PRIVATE ${ISAL_LIBRARY})

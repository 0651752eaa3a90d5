find_library(FARMHASH_LIBRARY farmhash REQUIRED)
target_link_libraries(${target} PRIVATE ${FARMHASH_LIBRARY})

# The linters read the same code with fewer columns, which takes them a fraction of the time.
target_compile_definitions(${target} PRIVATE WIDE_COLUMNS=$<IF:$<BOOL:${CMAKE_EXPORT_COMPILE_COMMANDS}>,8,1000>)

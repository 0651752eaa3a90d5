# GCC gives the static data of templates the binding STB_GNU_UNIQUE, which makes it one object in the
# whole process, even across RTLD_LOCAL libraries. So none that LIBRARY exports may belong to sinter
# and name a type of the user's namespace, `team`.

execute_process(COMMAND ${NM} -D ${LIBRARY} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
if(NOT symbols MATCHES "6sinter[^\n]*4team")
  message(FATAL_ERROR "Expected the library to export functions that name the user's types")
endif()
string(REGEX MATCHALL " u _Z[GVRZNK]*6sinter[^\n]*4team[^\n]*" shared "${symbols}")
if(shared)
  list(JOIN shared "\n" shared)
  message(FATAL_ERROR "Give these [[gnu::visibility(\"hidden\")]]:\n${shared}")
endif()

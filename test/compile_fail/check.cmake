# Compiles SOURCE with the command COMPILE. There must be exactly one error, in under 4,000 bytes:
#   // error: TEXT     the error's message starts with TEXT
#   // culprit: TEXT   the compiler's own words, not a quoted source line, hold TEXT
# With MENDED defined, the source must compile. That is left out if SKIP_MENDED is set.

set(ENV{LC_ALL} C)
execute_process(COMMAND ${COMPILE} -fsyntax-only ${SOURCE} ERROR_VARIABLE output)

function(require_that what)
  if(NOT (${ARGN}))
    message(NOTICE "${output}")
    message(FATAL_ERROR "Expected ${what}")
  endif()
endfunction()

string(LENGTH "${output}" bytes)
require_that("under 4000 bytes of output, not ${bytes}" bytes LESS 4000)

string(REGEX REPLACE "\n +[0-9]* \\|[^\n]*" "" own_words "${output}")
string(REGEX MATCHALL "error: " errors "${own_words}")
list(LENGTH errors error_count)
require_that("one error, not ${error_count}" error_count EQUAL 1)

file(READ ${SOURCE} source)
string(REGEX MATCH "// error: (sinter: [^\n]+)" _ "${source}")
set(expected "${CMAKE_MATCH_1}")
string(REGEX MATCH "error: [^\n]*" error_line "${own_words}")
string(FIND "${error_line}" ": ${expected}" position)
require_that("the message '${expected}'" expected AND position GREATER_EQUAL 0)

string(REGEX MATCH "// culprit: ([^\n]+)" _ "${source}")
set(culprit "${CMAKE_MATCH_1}")
string(FIND "${own_words}" "${culprit}" position)
string(LENGTH "${culprit}" culprit_length)
require_that("the culprit ${culprit}" culprit_length GREATER 0 AND position GREATER_EQUAL 0)

if(SKIP_MENDED)
  return()
endif()
execute_process(COMMAND ${COMPILE} -fsyntax-only -DMENDED ${SOURCE}
                RESULT_VARIABLE status ERROR_VARIABLE output)
require_that("the mended source to compile" status EQUAL 0)

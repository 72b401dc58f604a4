# Defines muparser::muparser, from its source if that is given, and otherwise from the system.

set(COOPT_MUPARSER_DIR "" CACHE PATH "The source of muparser, to link it statically")
if(NOT COOPT_MUPARSER_DIR)
  find_package(muparser CONFIG QUIET)
  return()
endif()

set(sources Base Bytecode Callback Error TokenReader)
list(TRANSFORM sources REPLACE ".+" "${COOPT_MUPARSER_DIR}/src/muParser\\0.cpp")
add_library(coopt_muparser STATIC EXCLUDE_FROM_ALL ${sources})
set_target_properties(coopt_muparser PROPERTIES EXPORT_COMPILE_COMMANDS OFF COMPILE_OPTIONS "")
target_include_directories(coopt_muparser SYSTEM PUBLIC ${COOPT_MUPARSER_DIR}/include)
target_compile_definitions(coopt_muparser PUBLIC MUPARSER_STATIC)
coopt_optimize_lightly(coopt_muparser)
add_library(muparser::muparser ALIAS coopt_muparser)

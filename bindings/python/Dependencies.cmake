# Gets what the wheel is built with, into the cache that tools/build uses.

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  message(FATAL_ERROR "The Python package is for Linux. docs/windows.md has the programs for Windows.")
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
  message(FATAL_ERROR "spirv-coopt needs GCC 12 or later, and ${CMAKE_CXX_COMPILER} is "
                      "${CMAKE_CXX_COMPILER_VERSION}. Set CXX to a newer one.")
endif()

option(COOPT_GET_DEPENDENCIES "Off, they are the Vulkan SDK's or the system's" ON)
if(NOT COOPT_GET_DEPENDENCIES)
  return()
endif()

execute_process(
  COMMAND bash -c [[. "$0" && prefix=$(conda_prefix wheel) && dependency_arguments "$1" "$prefix"]]
          ${PROJECT_SOURCE_DIR}/tools/scripts/build.sh ${CMAKE_CXX_COMPILER}
  OUTPUT_VARIABLE arguments RESULT_VARIABLE status)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "The dependencies did not come; the cause is above. docs/python.md says how "
                      "to build with the Vulkan SDK's instead.")
endif()
foreach(name IN ITEMS CMAKE_PREFIX_PATH COOPT_VOLK_DIR COOPT_MUPARSER_DIR COOPT_PATCHELF)
  string(REGEX MATCH "-D${name}=([^\n]*)" ignored "${arguments}")
  set(${name} "${CMAKE_MATCH_1}")
endforeach()

find_package(GTest CONFIG QUIET)
find_package(glslang CONFIG QUIET)
if(NOT GTest_FOUND OR NOT TARGET coopt_io OR NOT TARGET glslang::glslang-default-resource-limits)
  message(STATUS "Skipping the tests: they need GoogleTest, glslang and RapidJSON")
  return()
endif()
include(GoogleTest)

add_library(coopt_test_compile STATIC support/compile.cpp)
target_compile_definitions(coopt_test_compile PRIVATE COOPT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(coopt_test_compile PUBLIC coopt_io
                      PRIVATE glslang::glslang glslang::SPIRV glslang::glslang-default-resource-limits)

# Compiles GoogleTest's headers once for all tests.
add_library(coopt_test_main OBJECT support/main.cpp)
target_link_libraries(coopt_test_main PUBLIC GTest::gmock GTest::gtest)
target_compile_options(coopt_test_main PUBLIC $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
target_precompile_headers(coopt_test_main PRIVATE <gmock/gmock.h> <gtest/gtest.h>)
set_target_properties(coopt_test_main PROPERTIES POSITION_INDEPENDENT_CODE ON)

# coopt_add_test(NAME SOURCES file... [LIBRARIES target...])
# A GoogleTest program in build/tests/bin, linked with coopt, coopt_io and coopt_test_compile. It is
# compiled without optimization, which is several times quicker.
function(coopt_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${test_SOURCES})
  target_link_libraries(${name} PRIVATE ${test_LIBRARIES} coopt coopt_test_compile coopt_test_main)
  target_precompile_headers(${name} REUSE_FROM coopt_test_main)
  # The header is precompiled as a library's code is, and only fits code compiled alike.
  target_compile_options(${name} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-fPIC>)
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT 600)
endfunction()

if(TARGET coopt_vulkan)
  add_library(coopt_test_execute STATIC support/execute.cpp)
  target_link_libraries(coopt_test_execute PUBLIC coopt_vulkan)
  add_subdirectory(runner)
endif()

add_subdirectory(io)
add_subdirectory(c_api)
if(TARGET coopt_layer)
  add_subdirectory(layer)
endif()
if(TARGET coopt_layer AND TARGET coopt-sample)
  add_subdirectory(record)
endif()
if(TARGET spirv-coopt)
  add_subdirectory(cli)
endif()
if(TARGET coopt_binding)
  add_subdirectory(binding)
endif()
if(TARGET coopt_test_execute)
  add_subdirectory(cubecl)
  add_subdirectory(differential)
  add_subdirectory(passes)
  add_subdirectory(simulator)
endif()
add_subdirectory(analysis)
add_subdirectory(fuzz EXCLUDE_FROM_ALL)

cmake_minimum_required(VERSION 3.22)
project(spirv-coopt VERSION 0.1.0 LANGUAGES CXX)

option(COOPT_BUILD_TOOLS "Build the spirv-coopt program" ON)
option(COOPT_BUILD_RUNNER "Build spirv-coopt-bench, if Vulkan and volk are found" ON)
option(COOPT_BUILD_TESTS "Build the tests, if GoogleTest and glslang are found"
       ${PROJECT_IS_TOP_LEVEL})
option(COOPT_BUILD_BENCHMARKS "Build the benchmarks, if Google Benchmark is found"
       ${PROJECT_IS_TOP_LEVEL})
set(COOPT_SPIRV_TOOLS_SOURCE_DIR "${spirv-tools_SOURCE_DIR}" CACHE PATH
    "The source of the SPIRV-Tools that is linked, for the spvtools::opt::Pass binding")
set(COOPT_SPIRV_TOOLS_BINARY_DIR "${spirv-tools_BINARY_DIR}" CACHE PATH
    "Its build folder, which holds its generated headers")
option(COOPT_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  enable_testing()
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/Warnings.cmake)
include(cmake/SpirvDependencies.cmake)

add_subdirectory(src)
if(COOPT_SPIRV_TOOLS_SOURCE_DIR)
  add_subdirectory(src/binding)
endif()
if(COOPT_BUILD_TOOLS OR COOPT_BUILD_RUNNER OR COOPT_BUILD_TESTS OR COOPT_BUILD_BENCHMARKS)
  add_subdirectory(tools/common)
endif()
if(COOPT_BUILD_TOOLS)
  add_subdirectory(tools/spirv-coopt)
endif()
if(COOPT_BUILD_RUNNER)
  include(cmake/Vulkan.cmake)
endif()
if(TARGET coopt_volk)
  add_subdirectory(src/vulkan)
endif()

# Last, so that tests can tell which targets exist.
if(COOPT_BUILD_TESTS)
  add_subdirectory(tests)
endif()

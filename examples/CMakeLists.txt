# Builds by itself against an installed spirv-coopt, or as a part of the project.
cmake_minimum_required(VERSION 3.22)
project(coopt-examples LANGUAGES C CXX)

if(NOT TARGET coopt::coopt)
  find_package(coopt 0.1 REQUIRED)
endif()

add_executable(example-c optimize.c)
set_target_properties(example-c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(example-c PRIVATE coopt::shared)

add_executable(example-cpp optimize.cpp)
target_link_libraries(example-cpp PRIVATE coopt::coopt)

if(TARGET coopt::binding)
  add_subdirectory(binding)
endif()

find_program(COOPT_GLSLANG NAMES glslang glslangValidator)
if(COOPT_GLSLANG AND (TARGET coopt::spirv-coopt OR COOPT_EXECUTABLE))
  # Writes example-shaders/strips.spv in the build folder.
  coopt_add_shaders(example-shaders SOURCES strips.comp TARGET nvidia OPTIONS --spec 0=2)
else()
  message(STATUS "Not building the example shader: it needs glslang and spirv-coopt")
endif()

# The static library for build.rs, against the headers of the crate spirv-tools-sys. Cargo links
# that crate's SPIRV-Tools.
cmake_minimum_required(VERSION 3.22)
project(spirv-coopt-crate LANGUAGES CXX)

add_library(SPIRV-Tools-opt INTERFACE)
target_include_directories(SPIRV-Tools-opt SYSTEM INTERFACE ${SYS_CRATE}/spirv-tools/include)
add_library(SPIRV-Headers INTERFACE)
target_include_directories(SPIRV-Headers SYSTEM INTERFACE ${SYS_CRATE}/spirv-headers/include)
add_library(SPIRV-Headers::SPIRV-Headers ALIAS SPIRV-Headers)

set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
option(COOPT_BUILD_TOOLS "" OFF)
add_subdirectory(../.. coopt)
install(TARGETS coopt DESTINATION lib)

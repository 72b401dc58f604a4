# The libraries that tools/windows links, from the source trees in SPIRV_SOURCES and OTHER_SOURCES.
# Only they are built, and the build folder then serves as a prefix for find_package.
cmake_minimum_required(VERSION 3.22)
project(coopt-windows-dependencies C CXX)

set(SPIRV_SKIP_EXECUTABLES ON)
set(SPIRV_WERROR OFF)
set(SKIP_SPIRV_TOOLS_INSTALL ON)
set(ENABLE_OPT OFF CACHE BOOL "")
set(ENABLE_HLSL OFF CACHE BOOL "")
set(ENABLE_GLSLANG_BINARIES OFF CACHE BOOL "")
add_subdirectory(${SPIRV_SOURCES}/spirv-headers spirv-headers EXCLUDE_FROM_ALL)
add_subdirectory(${SPIRV_SOURCES}/spirv-tools spirv-tools EXCLUDE_FROM_ALL)
add_subdirectory(${OTHER_SOURCES}/glslang glslang EXCLUDE_FROM_ALL)
add_subdirectory(${OTHER_SOURCES}/googletest googletest EXCLUDE_FROM_ALL)

# Most of their time goes to these headers.
target_precompile_headers(SPIRV-Tools-static PRIVATE
                          ${SPIRV_SOURCES}/spirv-tools/source/val/validation_state.h)
target_precompile_headers(SPIRV-Tools-opt PRIVATE ${SPIRV_SOURCES}/spirv-tools/source/opt/pass.h)
target_compile_options(SPIRV-Tools-static PRIVATE -O1)
target_compile_options(SPIRV-Tools-opt PRIVATE -O1)
# Only once it is installed is glslang's SPIRV folder inside its glslang folder.
target_include_directories(SPIRV INTERFACE $<BUILD_INTERFACE:${OTHER_SOURCES}>)

# Its own project would also build a library for each structure of Vulkan.
set(utilities ${OTHER_SOURCES}/vulkan-utility-libraries)
file(GLOB sources ${utilities}/src/layer/*.cpp)
add_library(VulkanLayerSettings STATIC ${sources})
target_include_directories(VulkanLayerSettings PRIVATE ${utilities}/include ${VULKAN_HEADERS})
set_target_properties(VulkanLayerSettings PROPERTIES ARCHIVE_OUTPUT_DIRECTORY lib)
file(COPY ${utilities}/include/vulkan DESTINATION include)

export(TARGETS SPIRV-Tools-static SPIRV-Tools-opt FILE SPIRV-Tools-optConfig.cmake)
export(TARGETS glslang SPIRV glslang-default-resource-limits NAMESPACE glslang::
       FILE glslangConfig.cmake)
export(TARGETS gtest gmock NAMESPACE GTest:: FILE GTestConfig.cmake)
add_custom_target(libraries ALL DEPENDS SPIRV-Tools-opt glslang SPIRV
                  glslang-default-resource-limits gmock)

include(ReadRegistry.cmake)
coopt_write_capabilities(${COOPT_VULKAN_REGISTRY} ${CMAKE_CURRENT_BINARY_DIR}/capabilities.inc)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(coopt_vulkan STATIC ${sources})
target_include_directories(coopt_vulkan PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(coopt_vulkan PUBLIC coopt_platform coopt_reflect coopt_volk
                      PRIVATE coopt_io coopt_vulkan_utilities)
coopt_optimize_lightly(coopt_vulkan)

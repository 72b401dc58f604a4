file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(coopt_vulkan STATIC ${sources})
target_include_directories(coopt_vulkan PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(coopt_vulkan PUBLIC coopt_volk
                      PRIVATE SPIRV-Tools-opt SPIRV-Headers::SPIRV-Headers)

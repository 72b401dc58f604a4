file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(coopt_runner STATIC ${sources})
target_link_libraries(coopt_runner PUBLIC coopt coopt_formats coopt_simulator coopt_vulkan
                      PRIVATE SPIRV-Headers::SPIRV-Headers SPIRV-Tools-opt
                              nlohmann_json::nlohmann_json)
coopt_optimize_lightly(coopt_runner)

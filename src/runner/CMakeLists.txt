file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(coopt_runner STATIC ${sources})
target_link_libraries(coopt_runner PUBLIC coopt coopt_formats coopt_simulator coopt_vulkan
                      PRIVATE SPIRV-Headers::SPIRV-Headers SPIRV-Tools-opt
                              nlohmann_json::nlohmann_json muparser::muparser)
coopt_optimize_lightly(coopt_runner)

file(GLOB spaces CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/spaces/*.json)
foreach(space IN LISTS spaces)
  cmake_path(GET space FILENAME name)
  configure_file(${space} ${COOPT_DATA_DIR}/spaces/${name} COPYONLY)
endforeach()

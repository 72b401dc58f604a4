file(GLOB sources CONFIGURE_DEPENDS *.cpp record/*.cpp)
add_library(coopt_layer MODULE ${sources})
# It calls Vulkan only through the loader's chain.
target_include_directories(coopt_layer SYSTEM PRIVATE ${COOPT_VULKAN_INCLUDE_DIR}
                           ${COOPT_LAYER_SETTINGS_DIR})
target_link_libraries(coopt_layer PRIVATE coopt_workload ${COOPT_LAYER_SETTINGS} SPIRV-Tools-opt
                                          SPIRV-Headers::SPIRV-Headers)
# Its own code takes no measurable time beside the optimizer's.
target_compile_options(coopt_layer PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
# It stays loaded, so that its registries are made once in a process.
target_link_options(coopt_layer PRIVATE LINKER:-z,nodelete
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
# Clang leaves a sanitizer's runtime to the program.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
if(NOT "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}" MATCHES "-fsanitize=")
  target_link_options(coopt_layer PRIVATE LINKER:--no-undefined)
endif()
set_target_properties(coopt_layer PROPERTIES OUTPUT_NAME VkLayer_coopt
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                      LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib>)
include(${PROJECT_SOURCE_DIR}/cmake/PrivateSpirvTools.cmake)
coopt_use_private_spirv_tools(coopt_layer)

# The loader looks for the library from the manifest's folder, so both can move together.
set(manifests vulkan/explicit_layer.d)
set(library_folder ../../../lib)
configure_file(manifest.json.in ${PROJECT_BINARY_DIR}/share/${manifests}/VkLayer_coopt.json @ONLY)
if(COOPT_INSTALL)
  file(RELATIVE_PATH library_folder ${CMAKE_INSTALL_FULL_DATADIR}/${manifests}
       ${CMAKE_INSTALL_FULL_LIBDIR})
  configure_file(manifest.json.in install/VkLayer_coopt.json @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/install/VkLayer_coopt.json
          DESTINATION ${CMAKE_INSTALL_DATADIR}/${manifests})
endif()

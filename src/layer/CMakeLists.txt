file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(coopt_layer MODULE ${sources})
# It calls Vulkan only through the loader's chain.
target_link_libraries(coopt_layer PRIVATE coopt_formats coopt_vulkan_utilities ${COOPT_LAYER_SETTINGS}
                                          SPIRV-Tools-opt SPIRV-Headers::SPIRV-Headers)
# The commands of the dispatch table, with the conditions that they stand under.
set(table ${COOPT_VULKAN_UTILITIES_DIR}/vulkan/utility/vk_dispatch_table.h)
file(READ ${table} text)
string(REGEX MATCH "struct VkuDeviceDispatchTable_ {[^}]*}" text "${text}")
string(REGEX MATCHALL "#[^\n]*|PFN_vkCmd[A-Za-z0-9]+" lines "${text}")
list(TRANSFORM lines REPLACE "^PFN_vk(.*)" "COMMAND(\\1)")
list(JOIN lines "\n" text)
file(CONFIGURE OUTPUT commands.inc CONTENT "${text}\n" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})
target_include_directories(coopt_layer PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
coopt_optimize_lightly(coopt_layer)
target_link_options(coopt_layer PRIVATE ${COOPT_LAYER_LINK_OPTIONS}
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
# Clang leaves a sanitizer's runtime to the program.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
if(NOT "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}" MATCHES "-fsanitize=")
  target_link_options(coopt_layer PRIVATE LINKER:--no-undefined)
endif()
set_target_properties(coopt_layer PROPERTIES PREFIX "" SUFFIX "" OUTPUT_NAME ${COOPT_LAYER_FILE}
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                      LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/${COOPT_LAYER_FOLDER}>)
include(${PROJECT_SOURCE_DIR}/cmake/PrivateSpirvTools.cmake)
coopt_use_private_spirv_tools(coopt_layer)

# The loader looks for the library from the manifest's folder, so both can move together.
function(coopt_write_manifest file manifest_folder library_folder)
  file(RELATIVE_PATH folder ${manifest_folder} ${library_folder})
  if(NOT folder)
    set(folder .)
  endif()
  string(REPLACE / ${COOPT_JSON_SEPARATOR} library_path ${folder}/${COOPT_LAYER_FILE})
  configure_file(manifest.json.in ${file} @ONLY)
endfunction()

coopt_write_manifest(${PROJECT_BINARY_DIR}/${COOPT_MANIFEST_FOLDER}/VkLayer_coopt.json
                     /${COOPT_MANIFEST_FOLDER} /${COOPT_LAYER_FOLDER})
if(COOPT_INSTALL)
  coopt_write_manifest(install/VkLayer_coopt.json ${COOPT_MANIFEST_FULL_DESTINATION}
                       ${COOPT_LAYER_FULL_DESTINATION})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/install/VkLayer_coopt.json
          DESTINATION ${COOPT_MANIFEST_DESTINATION})
endif()

# Defines coopt_volk and coopt_vulkan_utilities, if all that they need is found.
# Nothing links the Vulkan loader.

set(COOPT_VOLK_DIR "" CACHE PATH "The folder that holds volk.c and volk.h")
set(COOPT_DATA_DIR ${PROJECT_BINARY_DIR}/share/spirv-coopt)

find_path(COOPT_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h)
find_path(COOPT_VOLK_SOURCE_DIR volk.c HINTS ${COOPT_VOLK_DIR}
          PATH_SUFFIXES volk Volk include include/volk)
find_path(COOPT_VULKAN_UTILITIES_DIR vulkan/utility/vk_dispatch_table.h)
find_file(COOPT_VULKAN_REGISTRY vk.xml HINTS ${COOPT_VULKAN_INCLUDE_DIR}/../share/vulkan/registry)
if(NOT COOPT_VULKAN_INCLUDE_DIR OR NOT COOPT_VOLK_SOURCE_DIR OR NOT COOPT_VULKAN_UTILITIES_DIR
   OR NOT COOPT_VULKAN_REGISTRY)
  message(STATUS "Not building spirv-coopt-bench or the layer: they need Vulkan's headers with "
                 "vk.xml, Vulkan-Utility-Libraries and volk (set VULKAN_SDK or COOPT_VOLK_DIR)")
  return()
endif()
foreach(header ${COOPT_VULKAN_INCLUDE_DIR}/vulkan/vulkan_core.h ${COOPT_VOLK_SOURCE_DIR}/volk.h)
  file(STRINGS ${header} recent REGEX "VK_VERSION_1_4" LIMIT_COUNT 1)
  if(NOT recent)
    message(STATUS "Not building spirv-coopt-bench or the layer: ${header} lacks Vulkan 1.4")
    return()
  endif()
endforeach()

add_library(coopt_vulkan_utilities INTERFACE)
target_include_directories(coopt_vulkan_utilities SYSTEM INTERFACE ${COOPT_VULKAN_INCLUDE_DIR}
                           ${COOPT_VULKAN_UTILITIES_DIR})
# Its releases name extensions that later headers count as provisional.
target_compile_definitions(coopt_vulkan_utilities INTERFACE VK_ENABLE_BETA_EXTENSIONS)

add_library(coopt_volk STATIC ${COOPT_VOLK_SOURCE_DIR}/volk.c)
set_source_files_properties(${COOPT_VOLK_SOURCE_DIR}/volk.c PROPERTIES LANGUAGE CXX)
# Hidden, or volk's pointers would stand in for the loader's functions of the same names.
set_target_properties(coopt_volk PROPERTIES CXX_VISIBILITY_PRESET hidden
                      EXPORT_COMPILE_COMMANDS OFF COMPILE_OPTIONS "")
target_include_directories(coopt_volk SYSTEM PUBLIC ${COOPT_VULKAN_INCLUDE_DIR}
                           ${COOPT_VOLK_SOURCE_DIR})
target_link_libraries(coopt_volk PUBLIC ${CMAKE_DL_LIBS})

# A loader, lavapipe and validation layer outside the system's folders are linked into the data
# directory, where programs find them with no environment set.
function(coopt_provide name found)
  set(link ${COOPT_DATA_DIR}/vulkan/${name})
  file(REMOVE ${link})
  if(found)
    file(MAKE_DIRECTORY ${COOPT_DATA_DIR}/vulkan)
    file(CREATE_LINK ${found} ${link} SYMBOLIC)
  endif()
endfunction()

if(CMAKE_CROSSCOMPILING)
  return()
endif()
set(prefixes PATHS ${CMAKE_PREFIX_PATH} NO_DEFAULT_PATH)
find_file(COOPT_VULKAN_LOADER libvulkan.so.1 ${prefixes} PATH_SUFFIXES lib)
find_file(COOPT_LAVAPIPE NAMES lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json lvp_icd.json ${prefixes}
          PATH_SUFFIXES share/vulkan/icd.d)
find_path(COOPT_VULKAN_LAYERS VkLayer_khronos_validation.json ${prefixes}
          PATH_SUFFIXES share/vulkan/explicit_layer.d)
coopt_provide(libvulkan.so.1 ${COOPT_VULKAN_LOADER})
coopt_provide(lavapipe.json ${COOPT_LAVAPIPE})
coopt_provide(layers ${COOPT_VULKAN_LAYERS})

# Defines coopt_volk if Vulkan's headers and volk are found. Nothing links the Vulkan loader.

set(COOPT_VOLK_DIR "" CACHE PATH "The folder that holds volk.c and volk.h")
set(COOPT_DATA_DIR ${PROJECT_BINARY_DIR}/share/spirv-coopt)

find_path(COOPT_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h)
find_path(COOPT_VOLK_SOURCE_DIR volk.c HINTS ${COOPT_VOLK_DIR}
          PATH_SUFFIXES volk Volk include include/volk)
if(NOT COOPT_VULKAN_INCLUDE_DIR OR NOT COOPT_VOLK_SOURCE_DIR)
  message(STATUS "Not building spirv-coopt-bench: it needs Vulkan's headers and volk "
                 "(set VULKAN_SDK or COOPT_VOLK_DIR)")
  return()
endif()
foreach(header ${COOPT_VULKAN_INCLUDE_DIR}/vulkan/vulkan_core.h ${COOPT_VOLK_SOURCE_DIR}/volk.h)
  file(STRINGS ${header} recent REGEX "VK_NV_cooperative_matrix2" LIMIT_COUNT 1)
  if(NOT recent)
    message(STATUS "Not building spirv-coopt-bench: ${header} is older than 1.3.300")
    return()
  endif()
endforeach()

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

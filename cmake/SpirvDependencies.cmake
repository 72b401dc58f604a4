# SPIRV-Tools and SPIRV-Headers: the parent project's, the Vulkan SDK's or the system's.

if(DEFINED ENV{VULKAN_SDK})
  list(APPEND CMAKE_PREFIX_PATH $ENV{VULKAN_SDK})
endif()

if(NOT TARGET SPIRV-Tools-opt)
  find_package(SPIRV-Tools-opt CONFIG QUIET)
endif()
if(NOT TARGET SPIRV-Headers::SPIRV-Headers)
  find_package(SPIRV-Headers CONFIG QUIET)
endif()
if(NOT TARGET SPIRV-Tools-opt OR NOT TARGET SPIRV-Headers::SPIRV-Headers)
  message(FATAL_ERROR "SPIRV-Tools (2025.1 or later) and SPIRV-Headers were not found. Run "
                      "tools/build, or set VULKAN_SDK or CMAKE_PREFIX_PATH to where they are.")
endif()

# Neither package states a version that CMake can compare, so a header is searched for a name that
# came with the oldest supported release.
function(coopt_require_release target header name release)
  get_target_property(folders ${target} INTERFACE_INCLUDE_DIRECTORIES)
  foreach(folder IN LISTS folders)
    string(REGEX REPLACE "^\\$<BUILD_INTERFACE:(.*)>$" "\\1" folder "${folder}")
    if(NOT EXISTS "${folder}/${header}")
      continue()
    endif()
    file(STRINGS "${folder}/${header}" found REGEX ${name} LIMIT_COUNT 1)
    if(NOT found)
      message(FATAL_ERROR "${folder}/${header} is older than ${release}. Run tools/build, or set "
                          "VULKAN_SDK or CMAKE_PREFIX_PATH to a newer one and configure a fresh "
                          "build folder.")
    endif()
  endforeach()
endfunction()

coopt_require_release(SPIRV-Tools-opt spirv-tools/libspirv.h AllowVulkan32BitBitwise
                      "SPIRV-Tools 2025.1")
coopt_require_release(SPIRV-Headers::SPIRV-Headers spirv/unified1/spirv.hpp11 CooperativeVectorNV
                      "SPIRV-Headers 1.4.309")

# The libraries of a conda prefix need its libstdc++, which may be newer than the compiler's.
set(COOPT_RUNTIME_DIR "")
get_target_property(coopt_tools_imported SPIRV-Tools-opt IMPORTED)
if(coopt_tools_imported)
  get_target_property(coopt_tools_library SPIRV-Tools-opt LOCATION)
  cmake_path(GET coopt_tools_library PARENT_PATH coopt_tools_folder)
  if(EXISTS ${coopt_tools_folder}/libstdc++.so AND EXISTS ${coopt_tools_folder}/../conda-meta)
    set(COOPT_RUNTIME_DIR ${coopt_tools_folder})
    link_directories(${COOPT_RUNTIME_DIR})
  endif()
endif()

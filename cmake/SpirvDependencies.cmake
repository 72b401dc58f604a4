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

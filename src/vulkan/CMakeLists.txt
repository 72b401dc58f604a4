# Reflection needs no Vulkan, so that spirv-coopt builds without it.
set(reflection layout.cpp reflect.cpp specialized_module.cpp)
add_library(coopt_reflect STATIC ${reflection})
target_include_directories(coopt_reflect PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(coopt_reflect PUBLIC coopt PRIVATE SPIRV-Tools-opt SPIRV-Headers::SPIRV-Headers)

if(NOT TARGET coopt_volk)
  return()
endif()
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM sources ${reflection})
add_library(coopt_vulkan STATIC ${sources})
target_link_libraries(coopt_vulkan PUBLIC coopt_platform coopt_reflect coopt_volk)

# Workloads and recordings need no Vulkan loader, so that spirv-coopt and the layer do without.
set(reading json_document.cpp recording.cpp recording_files.cpp settings.cpp
            workload_parser.cpp workload_writer.cpp)
add_library(coopt_workload STATIC ${reading})
target_link_libraries(coopt_workload PUBLIC coopt coopt_io coopt_reflect
                      PRIVATE nlohmann_json::nlohmann_json)

# Only these loop over buffers or samples. The rest compiles several times quicker unoptimized.
set(unoptimized $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
set(hot "(^|/)(contents|outputs|ratio|reference)\\.cpp$")
target_compile_options(coopt_workload PRIVATE ${unoptimized})

if(NOT TARGET coopt_vulkan OR NOT COOPT_BUILD_RUNNER)
  return()
endif()
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM sources ${reading})
add_library(coopt_runner STATIC ${sources})
target_link_libraries(coopt_runner PUBLIC coopt coopt_simulator coopt_vulkan coopt_workload
                      PRIVATE SPIRV-Headers::SPIRV-Headers SPIRV-Tools-opt
                              nlohmann_json::nlohmann_json)
list(FILTER sources EXCLUDE REGEX ${hot})
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS ${unoptimized})

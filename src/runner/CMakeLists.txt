file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(coopt_runner STATIC ${sources})
target_link_libraries(coopt_runner PUBLIC coopt coopt_io coopt_vulkan
                      PRIVATE SPIRV-Tools-opt nlohmann_json::nlohmann_json)

# Only these loop over buffers or samples. The rest compiles several times quicker unoptimized.
set(hot "/(contents|outputs|ratio|reference)\\.cpp$")
list(FILTER sources EXCLUDE REGEX ${hot})
set_source_files_properties(${sources} PROPERTIES
                            COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)

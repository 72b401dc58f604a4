add_library(coopt_binding STATIC pass.cpp)
add_library(coopt::binding ALIAS coopt_binding)
target_link_libraries(coopt_binding PUBLIC coopt $<BUILD_INTERFACE:SPIRV-Tools-opt>
                      PRIVATE $<BUILD_INTERFACE:SPIRV-Headers::SPIRV-Headers>)
set_target_properties(coopt_binding PROPERTIES EXPORT_NAME binding)
target_include_directories(coopt_binding SYSTEM PRIVATE ${COOPT_SPIRV_TOOLS_SOURCE_DIR}
                           ${COOPT_SPIRV_TOOLS_BINARY_DIR})
# SPIRV-Tools is usually built without RTTI, and then has none for a subclass to refer to.
target_compile_options(coopt_binding PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-fno-rtti>)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(coopt_simulator STATIC ${sources})
target_include_directories(coopt_simulator PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(coopt_simulator PUBLIC coopt
                      PRIVATE SPIRV-Tools-opt SPIRV-Headers::SPIRV-Headers)
# It rounds after every operation, on every processor.
target_compile_options(coopt_simulator PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O2 -ffp-contract=off>)

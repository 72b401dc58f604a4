add_executable(record_program host.cpp program.cpp)
target_link_libraries(record_program PRIVATE coopt coopt_test_compile coopt_vulkan)
target_compile_options(record_program PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
set_target_properties(record_program PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

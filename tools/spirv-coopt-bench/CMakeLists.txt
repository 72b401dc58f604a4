add_executable(spirv-coopt-bench arguments.cpp child.cpp console.cpp inputs.cpp main.cpp session.cpp
                                 suite.cpp tune.cpp)
target_link_libraries(spirv-coopt-bench PRIVATE coopt_runner CLI11::CLI11)
# Nothing here takes measurable time to run, and CLI11 takes long to optimize.
target_compile_options(spirv-coopt-bench PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
if(TARGET coopt_shaders)
  add_dependencies(spirv-coopt-bench coopt_shaders)
endif()

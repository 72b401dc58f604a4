add_library(coopt_differential STATIC check.cpp compare.cpp configurations.cpp generator.cpp
                                      operands.cpp program.cpp properties.cpp simulator.cpp
                                      statements.cpp)
target_link_libraries(coopt_differential PUBLIC coopt coopt_test_compile coopt_test_execute
                      PRIVATE coopt_interpreter SPIRV-Tools-opt SPIRV-Headers::SPIRV-Headers)
target_compile_options(coopt_differential PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O1>)

coopt_add_test(differential_test SOURCES differential_test.cpp simulator_test.cpp
               LIBRARIES coopt_differential)

find_package(CLI11 2 CONFIG QUIET)
if(CLI11_FOUND)
  add_executable(coopt-campaign campaign.cpp)
  target_link_libraries(coopt-campaign PRIVATE coopt_differential CLI11::CLI11)
  target_compile_options(coopt-campaign PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
endif()

add_library(coopt_differential STATIC check.cpp compare.cpp generator.cpp operands.cpp program.cpp
                                      simulator.cpp statements.cpp)
target_link_libraries(coopt_differential PUBLIC coopt coopt_test_compile coopt_test_execute)
# The time goes to the validator and the driver.
target_compile_options(coopt_differential PUBLIC $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)

coopt_add_test(differential_test SOURCES differential_test.cpp simulator_test.cpp
               LIBRARIES coopt_differential)

find_package(CLI11 2 CONFIG QUIET)
if(CLI11_FOUND)
  add_executable(coopt-campaign campaign.cpp)
  target_link_libraries(coopt-campaign PRIVATE coopt_differential CLI11::CLI11)
endif()

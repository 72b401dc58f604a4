if(NOT TARGET coopt_layer)
  message(STATUS "Skipping the generated programs: they need the layer")
  return()
endif()

add_library(coopt_generator STATIC blocks.cpp generator.cpp idioms.cpp kernels.cpp operands.cpp
                                   program.cpp setting.cpp model.cpp staging.cpp
                                   statements.cpp synchronization.cpp)
target_include_directories(coopt_generator PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_options(coopt_generator PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O1>)

add_library(coopt_differential STATIC check.cpp compare.cpp configurations.cpp dialect.cpp
                                      listing.cpp properties.cpp tally.cpp through_layer.cpp)
target_link_libraries(coopt_differential
                      PUBLIC coopt coopt_generator coopt_test_compile coopt_test_execute
                             SPIRV-Headers::SPIRV-Headers
                      PRIVATE coopt_mock_driver coopt_simulator SPIRV-Tools-opt)
target_compile_definitions(coopt_differential PUBLIC COOPT_BUILD_DIR="${PROJECT_BINARY_DIR}")
target_compile_options(coopt_differential PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O1>)
add_dependencies(coopt_differential coopt_layer)

coopt_add_test(differential_test SOURCES differential_test.cpp model_test.cpp
               LIBRARIES coopt_differential)

find_package(CLI11 2 CONFIG QUIET)
if(CLI11_FOUND)
  add_executable(coopt-campaign campaign.cpp)
  target_link_libraries(coopt-campaign PRIVATE coopt_differential CLI11::CLI11)
  target_compile_options(coopt-campaign PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
endif()

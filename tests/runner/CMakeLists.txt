coopt_add_test(vulkan_test SOURCES execute_test.cpp reach_test.cpp reflect_test.cpp registry_test.cpp
               LIBRARIES coopt_test_execute)

if(NOT TARGET spirv-coopt-bench)
  return()
endif()
coopt_add_test(runner_test SOURCES main_loop_test.cpp report_test.cpp search_test.cpp space_test.cpp
                                   timing_test.cpp tune_test.cpp workload_test.cpp
               LIBRARIES coopt_runner nlohmann_json::nlohmann_json)
if(TARGET coopt_shaders AND TARGET spirv-coopt AND UNIX)
  coopt_add_test(bench_test SOURCES bench_test.cpp check_test.cpp constants_test.cpp fault_test.cpp
                                    files_test.cpp replay_test.cpp stored_test.cpp suite_test.cpp
                                    verdict_test.cpp
                 LIBRARIES coopt_runner coopt_test_execute nlohmann_json::nlohmann_json)
  add_library(faulty_loader MODULE faulty_loader.cpp)
  target_include_directories(faulty_loader SYSTEM PRIVATE ${COOPT_VULKAN_INCLUDE_DIR})
  target_include_directories(faulty_loader PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(faulty_loader PRIVATE ${CMAKE_DL_LIBS} SPIRV-Headers::SPIRV-Headers)
  target_compile_options(faulty_loader PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
  add_dependencies(bench_test faulty_loader spirv-coopt spirv-coopt-bench)
  target_compile_definitions(bench_test PRIVATE COOPT_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
                             COOPT_FAULTY_LOADER="$<TARGET_FILE:faulty_loader>")
endif()

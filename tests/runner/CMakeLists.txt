coopt_add_test(vulkan_test SOURCES execute_test.cpp reflect_test.cpp LIBRARIES coopt_test_execute)

if(NOT TARGET spirv-coopt-bench)
  return()
endif()
coopt_add_test(runner_test SOURCES report_test.cpp timing_test.cpp tune_test.cpp workload_test.cpp
               LIBRARIES coopt_runner nlohmann_json::nlohmann_json)
if(TARGET coopt_shaders AND TARGET spirv-coopt)
  coopt_add_test(bench_test SOURCES bench_test.cpp suite_test.cpp
                 LIBRARIES coopt_runner coopt_test_execute nlohmann_json::nlohmann_json)
  add_dependencies(bench_test spirv-coopt spirv-coopt-bench)
  target_compile_definitions(bench_test PRIVATE COOPT_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
endif()

add_library(coopt_ggml STATIC ggml.cpp)
target_link_libraries(coopt_ggml PUBLIC coopt coopt_io PRIVATE SPIRV-Tools-opt
                                                               SPIRV-Headers::SPIRV-Headers)

if(TARGET coopt_test_execute)
  add_executable(coopt-corpus corpus.cpp matmul.cpp)
  target_link_libraries(coopt-corpus PRIVATE coopt_ggml coopt_simulator coopt_test_execute)
else()
  message(STATUS "Skipping coopt-corpus: it needs Vulkan and the tests")
endif()

find_package(benchmark CONFIG QUIET)
if(benchmark_FOUND AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_executable(coopt-speed heap.cpp speed.cpp)
  target_link_libraries(coopt-speed PRIVATE coopt_ggml SPIRV-Tools-opt benchmark::benchmark)
else()
  message(STATUS "Skipping coopt-speed: it needs Google Benchmark and Linux")
endif()

if(TARGET coopt_test_compile AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_executable(coopt-scaling heap.cpp scaling.cpp)
  target_link_libraries(coopt-scaling PRIVATE coopt coopt_test_compile)
endif()

if(TARGET coopt_layer)
  add_executable(coopt-layer-time layer_time.cpp)
  target_link_libraries(coopt-layer-time PRIVATE coopt_ggml coopt_vulkan)
  add_dependencies(coopt-layer-time coopt_layer)
endif()

add_subdirectory(llama)

add_library(coopt_mock_driver STATIC mock_driver.cpp)
target_include_directories(coopt_mock_driver PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(coopt_mock_driver PUBLIC coopt_platform coopt_volk)
target_compile_options(coopt_mock_driver PUBLIC $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
target_compile_definitions(coopt_mock_driver PUBLIC COOPT_BUILD_DIR="${PROJECT_BINARY_DIR}"
                           PRIVATE COOPT_LAYER="$<TARGET_FILE:coopt_layer>")
add_dependencies(coopt_mock_driver coopt_layer)

# A program with no SPIRV-Tools of its own, and one for it to be given that only aborts.
add_executable(layer_host host.cpp)
target_link_libraries(layer_host PRIVATE coopt_mock_driver)
set_target_properties(layer_host PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
add_library(layer_decoy SHARED decoy.cpp)
set_target_properties(layer_decoy PROPERTIES OUTPUT_NAME SPIRV-Tools)

coopt_add_test(layer_test SOURCES choice_test.cpp compile_time_test.cpp layer_test.cpp profile_use_test.cpp
               LIBRARIES coopt_formats coopt_mock_driver coopt_test_execute)
add_dependencies(layer_test layer_decoy layer_host)
target_compile_definitions(layer_test PRIVATE COOPT_DECOY="$<TARGET_FILE:layer_decoy>")
foreach(program IN ITEMS spirv-coopt spirv-coopt-bench)
  if(TARGET ${program})
    add_dependencies(layer_test ${program})
  endif()
endforeach()

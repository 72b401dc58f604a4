coopt_add_test(layer_test SOURCES layer_test.cpp mock_driver.cpp
               LIBRARIES coopt_test_execute)
add_dependencies(layer_test coopt_layer)
target_compile_definitions(layer_test PRIVATE COOPT_BUILD_DIR="${PROJECT_BINARY_DIR}")

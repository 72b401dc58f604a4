find_package(nlohmann_json 3 CONFIG REQUIRED)
coopt_add_test(cli_test SOURCES batch_test.cpp file_test.cpp options_test.cpp report_test.cpp
               LIBRARIES nlohmann_json::nlohmann_json)
add_dependencies(cli_test spirv-coopt)
target_compile_definitions(cli_test PRIVATE COOPT_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")

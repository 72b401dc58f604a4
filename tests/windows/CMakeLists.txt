# Every build knows how to compile this, for the linter. Only tools/windows builds it.
add_library(null_driver MODULE null_driver.cpp)
target_include_directories(null_driver SYSTEM PRIVATE ${COOPT_VULKAN_INCLUDE_DIR})
set_target_properties(null_driver PROPERTIES PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

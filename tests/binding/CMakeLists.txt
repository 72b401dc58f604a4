# glslang's library may need another SPIRV-Tools than the binding does, so its program compiles the
# inputs and this test does not use coopt_add_test().
find_program(COOPT_GLSLANG NAMES glslang glslangValidator REQUIRED)
set(modules)
foreach(case basic_unrolled_reload basic_early_exit_accumulator
             basic_unwritten_buffer_past_barrier)
  set(source ${PROJECT_SOURCE_DIR}/tests/cases/${case}.comp)
  add_custom_command(
    OUTPUT ${case}.spv ${case}.lines.spv ${case}.debug.spv DEPENDS ${source} VERBATIM
    COMMAND ${COOPT_GLSLANG} --quiet --target-env vulkan1.3 ${source} -o ${case}.spv
    COMMAND ${COOPT_GLSLANG} --quiet --target-env vulkan1.3 -g ${source} -o ${case}.lines.spv
    COMMAND ${COOPT_GLSLANG} --quiet --target-env vulkan1.3 -gV ${source} -o ${case}.debug.spv)
  list(APPEND modules ${case}.spv)
endforeach()

add_executable(binding_test binding_test.cpp ${modules})
target_link_libraries(binding_test PRIVATE coopt_binding coopt_io GTest::gmock_main)
target_compile_definitions(binding_test PRIVATE COOPT_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           COOPT_MODULE_DIR="${CMAKE_CURRENT_BINARY_DIR}")
gtest_discover_tests(binding_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)

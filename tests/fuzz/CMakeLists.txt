# Every build knows how to compile these, for the linter. Only tools/dev/test/fuzz, with Clang, builds them.
add_library(coopt_mutator OBJECT mutator.cpp)
target_link_libraries(coopt_mutator PUBLIC coopt coopt_io SPIRV-Tools-opt SPIRV-Headers::SPIRV-Headers)

function(coopt_add_fuzzer name source)
  add_executable(fuzz-${name} ${source})
  target_link_libraries(fuzz-${name} PRIVATE ${ARGN})
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
endfunction()

coopt_add_fuzzer(validated module_fuzzer.cpp coopt_mutator)
target_compile_definitions(fuzz-validated PRIVATE COOPT_VALIDATE)
coopt_add_fuzzer(unvalidated module_fuzzer.cpp coopt_mutator)
coopt_add_fuzzer(c-api c_api_fuzzer.cpp coopt_mutator)
if(TARGET coopt_runner)
  coopt_add_fuzzer(workload workload_fuzzer.cpp coopt_runner)
endif()

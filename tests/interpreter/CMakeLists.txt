add_library(coopt_interpreter STATIC code.cpp interpreter.cpp memory.cpp ordering.cpp
                                     registers.cpp scalars.cpp subgroup.cpp)
target_include_directories(coopt_interpreter PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(coopt_interpreter PRIVATE SPIRV-Tools-opt SPIRV-Headers::SPIRV-Headers)

coopt_add_test(interpreter_test SOURCES interpreter_test.cpp LIBRARIES coopt_interpreter)

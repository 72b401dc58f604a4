coopt_add_test(analysis_test SOURCES analyzed.cpp control_test.cpp memory_test.cpp
               LIBRARIES SPIRV-Tools-opt SPIRV-Headers::SPIRV-Headers)

coopt_add_test(passes_test SOURCES case.cpp cases_test.cpp contract_test.cpp limits_test.cpp
                                   malformed_test.cpp optimizer_test.cpp tuning_test.cpp
               LIBRARIES coopt_simulator coopt_test_execute SPIRV-Tools-opt SPIRV-Headers::SPIRV-Headers)

coopt_add_test(passes_test SOURCES case.cpp cases_test.cpp optimizer_test.cpp
               LIBRARIES coopt_test_execute)

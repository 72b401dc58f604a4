coopt_add_test(common_test SOURCES file_test.cpp module_test.cpp text_test.cpp)

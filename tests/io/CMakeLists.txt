coopt_add_test(io_test SOURCES file_test.cpp module_test.cpp text_test.cpp)

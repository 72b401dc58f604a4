coopt_add_test(c_api_test SOURCES c_api_test.cpp constants_test.cpp profile_test.cpp)

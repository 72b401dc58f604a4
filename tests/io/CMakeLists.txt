coopt_add_test(io_test SOURCES file_test.cpp module_test.cpp text_test.cpp)
if(UNIX)
  target_sources(io_test PRIVATE posix_file_test.cpp)
endif()

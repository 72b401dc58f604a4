add_executable(example-optimizer optimizer.cpp)
target_link_libraries(example-optimizer PRIVATE coopt::binding)

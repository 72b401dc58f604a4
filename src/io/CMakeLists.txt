find_package(Threads REQUIRED)

add_library(coopt_io STATIC binary.cpp file.cpp file_kind.cpp module.cpp remarks.cpp spec.cpp
                            text.cpp word_list.cpp)
target_include_directories(coopt_io PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(coopt_io PUBLIC coopt_platform Threads::Threads
                      PRIVATE SPIRV-Tools-opt SPIRV-Headers::SPIRV-Headers)
coopt_optimize_lightly(coopt_io)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(coopt_formats STATIC ${sources})
target_include_directories(coopt_formats SYSTEM PRIVATE ${COOPT_XXHASH_DIR})
target_link_libraries(coopt_formats PUBLIC coopt coopt_io coopt_reflect
                      PRIVATE nlohmann_json::nlohmann_json)
coopt_optimize_lightly(coopt_formats)

coopt_add_test(analysis_test SOURCES analyzed.cpp control_test.cpp memory_test.cpp
                                     number_text_test.cpp
               LIBRARIES SPIRV-Tools-opt SPIRV-Headers::SPIRV-Headers)

get_target_property(header_folders SPIRV-Headers::SPIRV-Headers INTERFACE_INCLUDE_DIRECTORIES)
list(TRANSFORM header_folders REPLACE "^\\$<BUILD_INTERFACE:(.*)>$" "\\1")
find_file(COOPT_SPIRV_GRAMMAR spirv/unified1/spirv.core.grammar.json HINTS ${header_folders})
find_package(nlohmann_json 3 CONFIG QUIET)
if(COOPT_SPIRV_GRAMMAR AND nlohmann_json_FOUND)
  target_sources(analysis_test PRIVATE opcodes_test.cpp)
  target_compile_definitions(analysis_test PRIVATE COOPT_SPIRV_GRAMMAR="${COOPT_SPIRV_GRAMMAR}")
  target_link_libraries(analysis_test PRIVATE nlohmann_json::nlohmann_json)
else()
  message(STATUS "Skipping the test of the opcode table: it needs the grammar and nlohmann_json")
endif()

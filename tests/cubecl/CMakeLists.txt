find_package(nlohmann_json 3 CONFIG QUIET)
if(nlohmann_json_FOUND)
  coopt_add_test(cubecl_test SOURCES attention_test.cpp
                 LIBRARIES coopt_test_execute nlohmann_json::nlohmann_json)
else()
  message(STATUS "Skipping cubecl_test: it needs nlohmann_json")
endif()

add_test(NAME CubeClAttention.AgreesWithItsSource
         COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/bench/cubecl
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/agrees_with_source.cmake)

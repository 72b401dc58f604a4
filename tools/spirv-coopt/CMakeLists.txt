if(NOT CLI11_FOUND OR NOT TARGET coopt_formats)
  if(NOT PROJECT_IS_TOP_LEVEL)
    message(STATUS "Not building spirv-coopt: it needs CLI11, nlohmann_json and xxHash")
    return()
  endif()
  message(FATAL_ERROR "spirv-coopt needs CLI11, nlohmann_json and xxHash. Install them (on "
                      "Debian: libcli11-dev, nlohmann-json3-dev and libxxhash-dev), run "
                      "tools/build, or pass -DCOOPT_BUILD_TOOLS=OFF to build the library alone.")
endif()

add_executable(spirv-coopt arguments.cpp command_line.cpp console.cpp crash.cpp job.cpp
                           json_report.cpp main.cpp text_report.cpp)
add_executable(coopt::spirv-coopt ALIAS spirv-coopt)
# A parent project builds it only if its shaders need it.
if(NOT PROJECT_IS_TOP_LEVEL AND NOT COOPT_INSTALL)
  set_target_properties(spirv-coopt PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
target_link_libraries(spirv-coopt PRIVATE coopt coopt_formats CLI11::CLI11
                                          nlohmann_json::nlohmann_json)
coopt_optimize_lightly(spirv-coopt)

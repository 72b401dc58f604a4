# coopt_add_shaders(NAME SOURCES file... [OUTPUT_DIRECTORY folder] [TARGET gpu] [TARGET_ENV vulkan1.3]
#                   [GLSLANG_OPTIONS flag...] [OPTIONS flag...] [OUTPUT_VARIABLE variable])
#
# Adds the target NAME, which compiles each GLSL source with glslang and optimizes it: a.comp gives
# a.spv. A source that ends in .spv or .spvasm is only optimized. docs/library.md has the details.
function(coopt_add_shaders name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "OUTPUT_DIRECTORY;TARGET;TARGET_ENV;OUTPUT_VARIABLE"
                        "SOURCES;GLSLANG_OPTIONS;OPTIONS")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
    message(FATAL_ERROR "Usage: coopt_add_shaders(${name} SOURCES file... [OPTIONS flag...] ...)")
  endif()
  if(NOT arg_OUTPUT_DIRECTORY)
    set(arg_OUTPUT_DIRECTORY ${name})
  endif()
  cmake_path(ABSOLUTE_PATH arg_OUTPUT_DIRECTORY BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  if(NOT arg_TARGET_ENV)
    set(arg_TARGET_ENV vulkan1.3)
  endif()
  if(arg_TARGET)
    list(PREPEND arg_OPTIONS --target ${arg_TARGET})
  endif()

  if(NOT COOPT_EXECUTABLE AND TARGET coopt::spirv-coopt AND NOT CMAKE_CROSSCOMPILING)
    set(optimizer coopt::spirv-coopt)
  else()
    find_program(COOPT_EXECUTABLE spirv-coopt DOC "The optimizer that coopt_add_shaders() runs")
    if(NOT COOPT_EXECUTABLE)
      message(FATAL_ERROR "coopt_add_shaders() needs spirv-coopt. Install CLI11 and nlohmann_json "
                          "so that it is built, or set COOPT_EXECUTABLE to one.")
    endif()
    set(optimizer "${COOPT_EXECUTABLE}")
  endif()

  set(scratch "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}.unoptimized")
  set(outputs)
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source STEM LAST_ONLY stem)
    set(output "${arg_OUTPUT_DIRECTORY}/${stem}.spv")
    if(output IN_LIST outputs OR output STREQUAL source)
      message(FATAL_ERROR "coopt_add_shaders(${name}): ${source} would overwrite ${output}")
    endif()
    list(APPEND outputs "${output}")

    set(input "${source}")
    string(TOLOWER "${source}" lower_case)
    if(NOT lower_case MATCHES "\\.(spv|spvasm)$")
      find_program(COOPT_GLSLANG NAMES glslang glslangValidator HINTS ENV VULKAN_SDK
                   PATH_SUFFIXES bin REQUIRED)
      set(input "${scratch}/${stem}.spv")
      add_custom_command(
        OUTPUT "${input}" DEPENDS "${source}" DEPFILE "${input}.d" VERBATIM
        COMMAND "${CMAKE_COMMAND}" -E make_directory "${scratch}"
        COMMAND "${COOPT_GLSLANG}" --quiet -V --target-env ${arg_TARGET_ENV} ${arg_GLSLANG_OPTIONS}
                --depfile "${input}.d" "${source}" -o "${input}"
        COMMENT "Compiling ${stem}")
    endif()
    add_custom_command(
      OUTPUT "${output}" DEPENDS "${input}" "${optimizer}" VERBATIM
      COMMAND "${CMAKE_COMMAND}" -E make_directory "${arg_OUTPUT_DIRECTORY}"
      COMMAND "${optimizer}" --target-env ${arg_TARGET_ENV} ${arg_OPTIONS} "${input}" -o "${output}"
      COMMENT "Optimizing ${stem}.spv")
  endforeach()

  add_custom_target(${name} ALL DEPENDS ${outputs})
  if(arg_OUTPUT_VARIABLE)
    set(${arg_OUTPUT_VARIABLE} "${outputs}" PARENT_SCOPE)
  endif()
endfunction()

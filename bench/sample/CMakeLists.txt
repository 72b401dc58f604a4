if(NOT TARGET coopt_shaders)
  return()
endif()

file(MAKE_DIRECTORY ${COOPT_DATA_DIR}/sample)
set(modules)
foreach(layer IN ITEMS activation dense dense_twice pool projection smooth wasteful)
  set(module ${COOPT_DATA_DIR}/sample/sample_${layer}.spv)
  # With source lines, for the report.
  add_custom_command(OUTPUT ${module} DEPENDS sample_${layer}.comp layer.glsl
                     COMMAND ${COOPT_GLSLANG} --quiet -g --target-env vulkan1.3 sample_${layer}.comp -o ${module}
                     WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMENT "Compiling sample_${layer}" VERBATIM)
  list(APPEND modules ${module})
endforeach()

foreach(layer IN ITEMS projection smooth)
  configure_file(sample-${layer}.json ${COOPT_DATA_DIR}/spaces/sample-${layer}.json COPYONLY)
endforeach()

add_executable(coopt-sample sample.cpp ${modules})
target_link_libraries(coopt-sample PRIVATE coopt coopt_io coopt_vulkan)
target_compile_options(coopt-sample PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)

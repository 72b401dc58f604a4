find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  message(STATUS "Skipping the tests of the Python package: they need Python 3.10")
  return()
endif()

# The package as the wheel has it, made of links to its source and to this build.
set(package ${CMAKE_CURRENT_BINARY_DIR}/spirv_coopt)
file(MAKE_DIRECTORY ${package}/native)
file(GLOB modules CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/bindings/python/spirv_coopt/*.py)
foreach(module IN LISTS modules)
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ${PROJECT_BINARY_DIR}/lib ${package}/native/lib SYMBOLIC)

add_test(NAME PythonPackage
         COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR}
                 COOPT_EXECUTABLE=$<TARGET_FILE:spirv-coopt> COOPT_GLSLANG=${COOPT_GLSLANG}
                 ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_package.py)

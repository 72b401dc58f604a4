# Compiled once, for the static and the shared library.
file(GLOB sources CONFIGURE_DEPENDS ir/*.cpp analysis/*.cpp driver/*.cpp driver/c_api/*.cpp)
file(GLOB_RECURSE passes CONFIGURE_DEPENDS ../passes/*.cpp)
add_library(coopt_objects OBJECT ${sources} ${passes})
target_precompile_headers(coopt_objects PRIVATE driver/exports.hpp)
set_target_properties(coopt_objects PROPERTIES CXX_VISIBILITY_PRESET hidden
                      VISIBILITY_INLINES_HIDDEN ON DISABLE_PRECOMPILE_HEADERS OFF)
target_compile_definitions(coopt_objects PRIVATE COOPT_VERSION="${PROJECT_VERSION}")
target_include_directories(coopt_objects PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR})
target_link_libraries(coopt_objects PRIVATE SPIRV-Tools-opt SPIRV-Headers::SPIRV-Headers)

function(coopt_add_library name kind public_name)
  add_library(${name} ${kind} $<TARGET_OBJECTS:coopt_objects>)
  add_library(coopt::${public_name} ALIAS ${name})
  set_target_properties(${name} PROPERTIES OUTPUT_NAME coopt EXPORT_NAME ${public_name}
                        ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  target_compile_features(${name} INTERFACE cxx_std_20)
  target_include_directories(${name} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${name} PRIVATE $<BUILD_INTERFACE:SPIRV-Tools-opt>)
  target_link_directories(${name} PUBLIC $<BUILD_INTERFACE:${COOPT_RUNTIME_DIR}>)
endfunction()

coopt_add_library(coopt STATIC coopt)
target_link_libraries(coopt INTERFACE $<INSTALL_INTERFACE:coopt::spirv_tools>)

if(COOPT_HAS_PLATFORM)
  coopt_add_library(coopt_shared SHARED shared)
  # Before 1.0, a minor release may change the layout of the C++ structs.
  set_target_properties(coopt_shared PROPERTIES VERSION ${PROJECT_VERSION}
                        SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
                        EXCLUDE_FROM_ALL $<NOT:$<BOOL:${COOPT_INSTALL}>>
                        LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/driver/exports.map)
  target_link_libraries(coopt_shared INTERFACE $<INSTALL_INTERFACE:coopt::runtime>)
  if(NOT APPLE)
    target_link_options(coopt_shared PRIVATE
                        "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/driver/exports.map")
  endif()
endif()

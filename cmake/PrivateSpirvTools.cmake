# coopt_use_private_spirv_tools(TARGET): keeps a library that other programs load from sharing
# SPIRV-Tools with them. A static one is hidden by the target's version script. Of a shared one, the
# target gets renamed copies in lib/coopt, which its properties COOPT_ORIGINALS, COOPT_SONAMES and
# COOPT_COPIES describe.
function(coopt_use_private_spirv_tools target)
  get_target_property(dependencies SPIRV-Tools-opt INTERFACE_LINK_LIBRARIES)
  set(libraries)
  set(sonames)
  set(copies)
  foreach(library IN ITEMS SPIRV-Tools-opt ${dependencies})
    if(NOT TARGET ${library})
      continue()
    endif()
    get_target_property(type ${library} TYPE)
    if(type STREQUAL "SHARED_LIBRARY")
      string(TOLOWER ${library} name)
      list(APPEND libraries $<TARGET_FILE:${library}>)
      list(APPEND sonames $<TARGET_SONAME_FILE_NAME:${library}>)
      list(APPEND copies ${PROJECT_BINARY_DIR}/lib/coopt/libcoopt-layer-${name}.so)
    endif()
  endforeach()
  if(NOT libraries)
    return()
  endif()

  find_program(COOPT_PATCHELF patchelf)
  set(help "")
  if(COOPT_PATCHELF)
    execute_process(COMMAND ${COOPT_PATCHELF} --help OUTPUT_VARIABLE help ERROR_VARIABLE help)
  endif()
  if(NOT help MATCHES "--rename-dynamic-symbols")
    message(WARNING "The layer will not load in programs that hold another SPIRV-Tools. Link a "
                    "static SPIRV-Tools, or set COOPT_PATCHELF to patchelf 0.18 or later.")
    return()
  endif()

  set(script ${PROJECT_SOURCE_DIR}/cmake/RenameSymbols.cmake)
  add_custom_command(TARGET ${target} POST_BUILD VERBATIM BYPRODUCTS ${copies}
                     COMMAND ${CMAKE_COMMAND} -DPATCHELF=${COOPT_PATCHELF} -DNM=${CMAKE_NM}
                             "-DLIBRARIES=${libraries}" "-DSONAMES=${sonames}" "-DCOPIES=${copies}"
                             -DFILE=$<TARGET_FILE:${target}> -P ${script})
  set_target_properties(${target} PROPERTIES COOPT_ORIGINALS "${libraries}"
                        COOPT_SONAMES "${sonames}" COOPT_COPIES "${copies}")
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
  set_property(TARGET ${target} APPEND PROPERTY BUILD_RPATH "$ORIGIN/coopt")
  if(COOPT_INSTALL)
    install(FILES ${copies} DESTINATION ${CMAKE_INSTALL_LIBDIR}/coopt)
  endif()
endfunction()

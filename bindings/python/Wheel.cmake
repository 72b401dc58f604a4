# Makes the installed tree fit for spirv_coopt/native in the wheel.

foreach(target IN ITEMS spirv-coopt-bench coopt_layer)
  if(NOT TARGET ${target})
    message(FATAL_ERROR "The wheel needs ${target}. The line \"Not building\" above says what is missing.")
  endif()
endforeach()

# A wheel holds no symbolic links.
set_property(TARGET coopt_shared PROPERTY VERSION)
set_property(TARGET coopt_shared PROPERTY SOVERSION)
set_property(TARGET coopt_shared coopt_layer spirv-coopt spirv-coopt-bench APPEND
             PROPERTY LINK_OPTIONS -s)

# Python may hold another SPIRV-Tools, as a driver's or another package's. So all share the layer's
# private one. The C++ runtime stays the system's, which the drivers need too.
get_target_property(copies coopt_layer COOPT_COPIES)
if(copies)
  get_target_property(originals coopt_layer COOPT_ORIGINALS)
  get_target_property(sonames coopt_layer COOPT_SONAMES)
  list(TRANSFORM copies REPLACE ".*/" "\${CMAKE_INSTALL_PREFIX}/lib/coopt/")
  set(users bin/spirv-coopt bin/spirv-coopt-bench lib/libcoopt.so)
  list(TRANSFORM users PREPEND "\${CMAKE_INSTALL_PREFIX}/")
  install(CODE "
    execute_process(COMMAND \"${CMAKE_COMMAND}\" \"-DPATCHELF=${COOPT_PATCHELF}\" \"-DNM=${CMAKE_NM}\"
                            \"-DLIBRARIES=${originals}\" \"-DSONAMES=${sonames}\"
                            \"-DCOPIES=${copies}\" \"-DFILE=${users}\"
                            -P \"${PROJECT_SOURCE_DIR}/cmake/RenameSymbols.cmake\"
                    COMMAND_ERROR_IS_FATAL ANY)")
endif()

if(COOPT_GET_DEPENDENCIES)
  # For a system with a driver and no loader.
  file(REAL_PATH ${COOPT_VULKAN_LOADER} loader)
  install(FILES ${loader} DESTINATION share/spirv-coopt/vulkan/fallback RENAME libvulkan.so.1)
  # With no libraries named, this installs the licences alone.
  foreach(package IN ITEMS spirv-tools libvulkan-loader cli11 nlohmann_json)
    coopt_bundle(${package})
  endforeach()
  coopt_install_licence(xxhash ${COOPT_XXHASH_DIR}/..)
  cmake_path(GET COOPT_VULKAN_UTILITIES_DIR PARENT_PATH settings)
  install(FILES ${COOPT_VOLK_DIR}/../share/doc/libvulkan-volk-dev/copyright
          DESTINATION ${CMAKE_INSTALL_DOCDIR}/licenses/volk)
  install(FILES ${COOPT_MUPARSER_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR}/licenses/muparser)
  install(FILES ${settings}/share/doc/vulkan-utility-libraries-dev/copyright
          DESTINATION ${CMAKE_INSTALL_DOCDIR}/licenses/vulkan-utility-libraries)
endif()

# What differs between systems in the build; src/platform has the rest. Elsewhere, only the static
# library is built.

if(UNIX OR MINGW)
  set(COOPT_HAS_PLATFORM ON)
endif()

# Where the layer and its manifest go in the build folder, and when they are installed.
if(MINGW)
  # No DLL of the compiler's has to go along, and the stack is as large as Linux's.
  add_link_options(-static LINKER:--stack,8388608)

  set(COOPT_LAYER_FILE VkLayer_coopt.dll)
  set(COOPT_LAYER_FOLDER bin)
  set(COOPT_LAYER_DESTINATION ${CMAKE_INSTALL_BINDIR})
  set(COOPT_LAYER_FULL_DESTINATION ${CMAKE_INSTALL_FULL_BINDIR})
  set(COOPT_MANIFEST_FOLDER bin)
  set(COOPT_MANIFEST_DESTINATION ${CMAKE_INSTALL_BINDIR})
  set(COOPT_MANIFEST_FULL_DESTINATION ${CMAKE_INSTALL_FULL_BINDIR})
  # Without a backslash, the loader takes a path for a name to search for.
  set(COOPT_JSON_SEPARATOR [[\\]])
elseif(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(COOPT_LAYER_FILE libVkLayer_coopt.so)
  set(COOPT_LAYER_FOLDER lib)
  set(COOPT_LAYER_DESTINATION ${CMAKE_INSTALL_LIBDIR})
  set(COOPT_LAYER_FULL_DESTINATION ${CMAKE_INSTALL_FULL_LIBDIR})
  set(COOPT_MANIFEST_FOLDER share/vulkan/explicit_layer.d)
  set(COOPT_MANIFEST_DESTINATION ${CMAKE_INSTALL_DATADIR}/vulkan/explicit_layer.d)
  set(COOPT_MANIFEST_FULL_DESTINATION ${CMAKE_INSTALL_FULL_DATADIR}/vulkan/explicit_layer.d)
  set(COOPT_JSON_SEPARATOR /)
  set(COOPT_LAYER_LINK_OPTIONS LINKER:-z,nodelete)
endif()

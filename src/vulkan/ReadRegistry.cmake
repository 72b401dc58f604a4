# Turns what vk.xml says of SPIR-V's capabilities into lines of macros, for feature_table.cpp.

# Capabilities with these in their names are for other stages, or for resources and pipelines that
# the runner does not make.
string(JOIN "|" COOPT_FOREIGN_CAPABILITIES
       Abort Attachment ClipDistance CubeArray CullDistance Culling Demote DescriptorHeap
       DrawParameters Enqueue Footprint Fragment Geometry Graph ImageGatherExtendedModes
       ImageGatherLinear ImageMSArray Interpolation InvocationReorder Mesh Multisample MultiView
       PerView PushConstantBanks Ray SampleMask SampleRate ShaderLayer Stencil TensorArray TensorsARM
       Tessellation Texture Tile TransformFeedback Viewport)

function(coopt_write_capabilities registry output)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${registry})
  file(STRINGS ${registry} lines REGEX "<(spirvcapability|/spirvcapability|enable)[ >]")
  set(text "")
  foreach(line IN LISTS lines)
    if(line MATCHES "<spirvcapability name=\"([^\"]+)\"")
      set(capability ${CMAKE_MATCH_1})
      set(grants "")
      set(home "")
    elseif(line MATCHES "</spirvcapability")
      if(NOT capability MATCHES "${COOPT_FOREIGN_CAPABILITIES}")
        string(APPEND text "${grants}")
      endif()
    elseif(line MATCHES "version=\"VK_(API_)?VERSION_1_[0-3]\"")
      set(grants "ALWAYS(${capability})\n")
      set(home always)
    elseif(line MATCHES "struct=\"VkPhysicalDevice([^\"]+)\" feature=\"([^\"]+)\" requires=\"([^\"]+)\"")
      set(struct ${CMAKE_MATCH_1})
      set(feature ${CMAKE_MATCH_2})
      set(requires ${CMAKE_MATCH_3})
      # The first struct counts, of those that Vulkan 1.3 has. Later ones are its older names, and
      # must not be enabled beside it.
      if(struct MATCHES "^Vulkan1[4-9]" OR NOT (home STREQUAL "" OR home STREQUAL struct))
        continue()
      endif()
      set(home ${struct})
      if(struct STREQUAL "Features")
        string(APPEND grants "BASIC(${feature}, ${capability})\n")
      elseif(struct MATCHES "^Vulkan1")
        string(APPEND grants "FEATURE(${struct}, nullptr, ${feature}, ${capability})\n")
      else()
        string(APPEND grants "FEATURE(${struct}, \"${requires}\", ${feature}, ${capability})\n")
      endif()
    elseif(home STREQUAL "" AND line MATCHES "extension=\"([^\"]+)\"")
      string(APPEND grants "EXTENSION(\"${CMAKE_MATCH_1}\", ${capability})\n")
    endif()
  endforeach()

  # A struct's sType is the first member, on the line after its name.
  file(STRINGS ${registry} lines
       REGEX "category=\"struct\" name=\"VkPhysicalDevice|values=\"VK_STRUCTURE_TYPE_PHYSICAL_DEVICE")
  string(REGEX MATCHALL "name=\"VkPhysicalDevice[A-Za-z0-9]*Features[^;]*;[^;]*values=\"[A-Z0-9_]+"
         pairs "${lines}")
  set(types "")
  foreach(part IN LISTS pairs)
    if(part MATCHES "^name=\"VkPhysicalDevice([A-Za-z0-9]+)\"")
      set(struct ${CMAKE_MATCH_1})
    elseif(part MATCHES "values=\"([A-Z0-9_]+)")
      string(APPEND types "#define TYPE_OF_${struct} ${CMAKE_MATCH_1}\n")
    endif()
  endforeach()
  file(CONFIGURE OUTPUT ${output} CONTENT "${types}${text}" @ONLY)
endfunction()

# Gives the layer its private copy of SPIRV-Tools.
channels: [conda-forge, nodefaults]
dependencies:
  - patchelf=0.19

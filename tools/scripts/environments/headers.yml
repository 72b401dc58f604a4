# Libraries whose headers alone are used. In main.yml, the first would hold SPIRV-Tools back to 2026.2.
channels: [conda-forge, nodefaults]
dependencies:
  - spirv-headers=1.4.350.0
  - xxhash=0.8

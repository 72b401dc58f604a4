# The oldest SPIRV-Tools that is supported. The binding's test links it.
channels: [conda-forge, nodefaults]
dependencies:
  - spirv-tools=2025.1

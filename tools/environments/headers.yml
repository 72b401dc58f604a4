# Apart from main.yml, where this package would hold SPIRV-Tools back to 2026.2.
channels: [conda-forge, nodefaults]
dependencies:
  - spirv-headers=1.4.350.0

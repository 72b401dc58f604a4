# The part of main.yml that the Python wheel is built with, at the same versions.
channels: [conda-forge, nodefaults]
dependencies:
  - spirv-tools=2026.4
  - glslang=16.6.0
  - libvulkan-loader=1.4.341
  - libvulkan-headers=1.4.341
  - cli11=2.7
  - nlohmann_json=3.12

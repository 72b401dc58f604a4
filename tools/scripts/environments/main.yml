# Everything that the build and the tests link or run.
channels: [conda-forge, nodefaults]
dependencies:
  - spirv-tools=2026.4
  - glslang=16.6.0
  - libvulkan-loader=1.4.341
  - libvulkan-headers=1.4.341
  - vulkan-validation-layers=1.4.341
  - mesa-lavapipe=26.2.3
  - gtest=1.18
  - benchmark=1.9
  - cli11=2.7
  - nlohmann_json=3.12
  - cmake=4
  - ninja=1

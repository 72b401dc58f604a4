# What tools/windows compiles with. Python generates the tables of SPIRV-Tools and glslang.
channels: [conda-forge, nodefaults]
dependencies:
  - gxx_impl_win-64=15.2
  - python=3

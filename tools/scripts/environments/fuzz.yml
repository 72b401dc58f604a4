# What tools/dev/test/fuzz compiles with.
channels: [conda-forge, nodefaults]
dependencies:
  - clangxx=22.1.0
  - compiler-rt=22.1.0
  - llvm-tools=22.1.0

# Used only on machines that have no C++20 compiler.
channels: [conda-forge, nodefaults]
dependencies:
  - gxx=15

# What tools/package needs, on a system that lacks it.
channels: [conda-forge, nodefaults]
dependencies:
  - git
  - pkg-config

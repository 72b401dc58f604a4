# What builds and lints bench/cubecl, unless this release of Rust is on PATH.
channels: [conda-forge, nodefaults]
dependencies:
  - rust=1.95

# The oldest SPIRV-Tools that is supported, for the binding's test. Python generates its private
# headers.
channels: [conda-forge, nodefaults]
dependencies:
  - spirv-tools=2025.1
  - python=3

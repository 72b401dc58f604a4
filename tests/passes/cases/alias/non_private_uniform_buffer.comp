#version 450
// A NonPrivatePointer read of a uniform buffer may see a write through another binding.
// expect: loads==2
// patch: OpAccessChain %_ptr_Uniform_uint .*\n.*OpLoad .* => $& NonPrivatePointer
// not-run: the tests bind no uniform buffers
#include "common.glsl"

layout(binding = 2) uniform Cells { uint cell; };

void main() {
  Tile a, b; LOAD(a, src, cell);
  dst[512] = 0.0;
  LOAD(b, src, cell); OUTPUT(a + b, 0);
}

#version 450
// Only the second load has NonPrivatePointer.
// expect: loads==2 number.memory-operands-differ
#extension GL_EXT_spirv_intrinsics : require
#include "common.glsl"

spirv_instruction(id = 4457) Tile loadWith(spirv_by_reference float at, int order, uint stride,
    spirv_literal int operands);

void main() {
  Tile a; LOAD(a, src, 0);
  OUTPUT(a + loadWith(src[0], ROWS, 8u, 0x20), 0);
}

#version 450
// A 16-bit index wraps sooner than an address does.
// expect: loads==2 number.may-be-overwritten
// patch: = OpUConvert %uint => = OpCopyObject %ushort
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };

void main() {
  uint16_t at = uint16_t(zero);
  Tile a, b; LOAD(a, aux, uint(at));
  aux[uint(at + 64us)] = 1.0;
  LOAD(b, aux, uint(at)); OUTPUT(a + b, 0);
}

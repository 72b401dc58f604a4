#version 450
// One Aliased declaration is enough.
// expect: loads==2 number.may-be-overwritten
// execute: bind:2=0
#extension GL_EXT_spirv_intrinsics : require
#include "common.glsl"

layout(binding = 2) spirv_decorate(20) buffer Aux { float aux[]; };

void main() {
  uint mine = gl_SubgroupID * 64;
  Tile a, b; LOAD(a, src, mine);
  STORE(a + a, aux, mine);
  LOAD(b, src, mine); OUTPUT(b, 0);
}

#version 450
// One load leaves both loops, the other only the inner one.
// expect: loads==2 loop_loads==1 hoist.load-hoisted
#include "common.glsl"

void main() {
  Tile sum = Tile(1.0);
  for (uint i = 0; i < three; i++) {
    for (uint j = 0; j < gl_SubgroupID + one; j++) {
      Tile a, b; LOAD(a, src, 512); LOAD(b, src, i * 64);
      sum = sum + a * b;
    }
  }
  OUTPUT(sum, 0);
}

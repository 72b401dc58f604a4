#version 450
// The inner loop runs no trip in the outer one's first, so the load cannot leave both.
// expect: loop_loads==1 hoist.load-hoisted hoist.not-sure-to-run
#include "common.glsl"

void main() {
  Tile sum = Tile(1.0);
  for (uint i = 0; i < three; i++) {
    for (uint j = 0; j < i; j++) { Tile t; LOAD(t, src, 512); sum = sum + t; }
  }
  OUTPUT(sum, 0);
}

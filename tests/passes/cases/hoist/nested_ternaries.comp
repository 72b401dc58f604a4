#version 450
// Each arm stays under its test ahead of the loop: one would divide by zero.
// expect: loop_loads==0
// has: OpBranchConditional[^\n]*\n[^\n]*OpLabel\n([^\n]*(OpAccessChain|OpLoad)[^\n]*\n)*[^\n]*OpUDiv
#include "common.glsl"

void main() {
  Tile sum = Tile(0.0), t;
  for (uint k = 0; k < three; k++) {
    uint row = one != 0 && five > 4 ? three + 1 : five + 1;
    LOAD(t, src, (zero != 0 ? five / zero : row > 2 ? row * 2 : row + three) * 64);
    sum = sum + t;
  }
  OUTPUT(sum, 0);
}

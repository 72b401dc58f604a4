#version 450
// The callee's last block is unreachable, and the call is one operand of &&.
// expect: variables==0
#include "common.glsl"

bool grow(inout Tile t) {
  if (gl_SubgroupID == 0) { t = t + t; return true; } else { t = -t; return false; }
}

void main() {
  Tile t; LOAD(t, src, 0);
  if (one == 1 && grow(t)) t = t * 3.0;
  OUTPUT(t, 0);
}

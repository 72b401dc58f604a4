#version 450
// DontInline is obeyed.
// expect: inline.dont-inline !inline.inlined-for-promotion
// patch: (%grow\w+ = OpFunction %void) None => $1 DontInline
#include "common.glsl"

void grow(inout Tile t) { t = t + t; }

void main() {
  Tile t; LOAD(t, src, 0);
  grow(t);
  OUTPUT(t, 0);
}

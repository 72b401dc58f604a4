#version 450
// One subgroup loads the tile while the other writes it; the barrier then publishes the write.
// expect: loads==2
#include "common.glsl"

shared float stage[256];

void main() {
  STAGE(stage, 64);
  Tile a, b;
  if (gl_SubgroupID == 0) { LOAD(a, stage, 0); if (zero == 1) OUTPUT(a, 1); }
  else STORE(Tile(7.0), stage, 0);
  barrier();
  LOAD(b, stage, 0); OUTPUT(b, 0);
}

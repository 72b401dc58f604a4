#version 450
// Subgroup 1 refills the tile on an edge that never leads to the second load.
// expect: loads==3 number.may-be-overwritten
#include "common.glsl"

shared float stage[64];
void main() {
  STAGE(stage, 64);
  Tile a, b, fresh;
  LOAD(a, stage, 0);
  OUTPUT(a, 0);
  barrier();
  bool producer = gl_SubgroupID == 1;
  if (producer) { LOAD(fresh, src, 64); STORE(fresh, stage, 0); }
  barrier();
  if (!producer) { LOAD(b, stage, 0); OUTPUT(b, 1); }
}

#version 450
// The other subgroup's arm fills another tile.
// expect: loads==2 number.load-joined
#include "common.glsl"

shared float stage[128];

void main() {
  STAGE(stage, 128);
  Tile t;
  bool consumes = gl_SubgroupID == 0;
  if (consumes) {
    LOAD(t, stage, 0);
    OUTPUT(t, 0);
  } else {
    STORE(Tile(7.0), stage, 64);
  }
  barrier();
  if (consumes) {
    LOAD(t, stage, 0);
    OUTPUT(t, 1);
  }
  LOAD(t, stage, 64);
  OUTPUT(t, 2);
}

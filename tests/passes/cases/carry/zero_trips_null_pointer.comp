#version 450
// Neither the load before the loop nor the store after it may run.
// expect: loop_loads==0 loop_stores==0 carry.tile-carried
#include "../physical.glsl"

void main() {
  uint mine = gl_SubgroupID * 64;
  for (uint k = 0; k < zero; k++) {
    Tile sum; LOAD(sum, first.at, mine);
    STORE(sum + sum, first.at, mine);
  }
  OUTPUT((Tile(1.0)), 0);
}

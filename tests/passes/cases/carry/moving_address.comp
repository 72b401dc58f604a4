#version 450
// Each trip stores another tile.
// expect: loop_stores==1 !carry.tile-carried
#include "common.glsl"

void main() {
  for (uint k = 0; k < three; k++) OUTPUT((Tile(float(k))), k);
}

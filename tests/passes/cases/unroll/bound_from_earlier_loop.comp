#version 450
// One loop counts, and the next runs to a bound computed from that count. The dry run knows the
// bound, so the unroller must know it too, or the second loop must stay a loop.
// expect: variables==0
#include "common.glsl"

void main() {
  uint count = 0;
  while (count < 2) count++;
  uint bound = count + 1;
  Tile tiles[3];
  for (uint i = 0; i < bound; i++) LOAD(tiles[i], src, i * 64);
  OUTPUT(tiles[0] + tiles[2], 0);
}

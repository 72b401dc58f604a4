#version 450
// Each tile adds its predecessor, under a run-time guard that skips the first. Unrolling makes the
// guarded index the constant -1, which must not reach an access chain.
// expect: promote.index-out-of-range
#include "common.glsl"

void main() {
  Tile tiles[3], first;
  for (int i = 0; i < 3; i++) {
    LOAD(tiles[i], src, i * 64);
    if (i >= int(one)) tiles[i] = tiles[i] + tiles[i - 1];
  }
  LOAD(first, src, 0);
  OUTPUT(first + tiles[2], 0);
}

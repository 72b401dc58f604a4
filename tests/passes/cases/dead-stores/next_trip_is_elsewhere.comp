#version 450
// The next trip's store has the same expression, but another address.
// expect: stores==2 !dead-stores.store-overwritten
#include "common.glsl"

void main() {
  uint k = 0;
  while (true) {
    OUTPUT((Tile(1.0)), k);
    if (k == three) break;
    k++;
  }
  OUTPUT((Tile(2.0)), k);
}

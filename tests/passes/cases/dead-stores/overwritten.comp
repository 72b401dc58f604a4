#version 450
// The second store hides the first.
// expect: stores==1 dead-stores.store-overwritten
#include "common.glsl"

void main() {
  OUTPUT((Tile(1.0)), 0);
  OUTPUT((Tile(2.0)), 0);
}

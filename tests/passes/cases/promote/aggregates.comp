#version 450
// Arrays in a struct, copied whole.
// expect: variables==0
#include "common.glsl"

struct Pair { Tile tiles[2]; float scale; };

void main() {
  Pair p, q;
  LOAD(p.tiles[0], src, 0); LOAD(p.tiles[1], src, 64); p.scale = 3.0;
  q = p;
  q.tiles[1][2] = -1.0;
  OUTPUT(q.tiles[0] * q.scale, 0); OUTPUT(q.tiles[1], 1); OUTPUT(p.tiles[1], 2);
}

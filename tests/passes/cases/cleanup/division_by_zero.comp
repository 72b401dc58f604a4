#version 450
// Undefined constant operations, in a branch that is never taken, do not crash the folder.
// expect: variables==0
#include "common.glsl"

void main() {
  int none = 0, least = -2147483647 - 1, minus = -1;
  int64_t wide = -9223372036854775807l - 1l;
  Tile t = Tile(1.0);
  if (zero == 1) t = Tile(float(5 / none + 5 % none + least / minus + least % minus + (1 << minus)));
  if (zero == 2) t = Tile(float(wide / int64_t(minus) + wide % int64_t(minus)));
  OUTPUT(t, 0);
}

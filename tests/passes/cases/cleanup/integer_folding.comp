#version 450
// Signed, unsigned, narrow and wide operations on constants give what the driver gives.
// expect: variables==0
#include "common.glsl"

void main() {
  int n = -7, d = 2;
  uint big = 0xFFFFFFF9u;
  int8_t narrow = int8_t(-128);
  int64_t wide = int64_t(n) << 33;
  Tile t = Tile(float(n / d) + 10.0 * float(n % d) + 100.0 * float(n >> 1));
  OUTPUT(t, 0);
  OUTPUT((Tile(float((big >> 28) + big / 0x10000000u + big % 5 + (~big ^ 3)))), 1);
  OUTPUT((Tile(float(int(narrow - int8_t(1)) + int(uint8_t(narrow)) + int(narrow >> 2)))), 2);
  OUTPUT((Tile(float(int(wide >> 32) + int(n < d) + 2 * int(big < uint(d))))), 3);
}

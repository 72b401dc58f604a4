#version 450
// Explaining why the second load stays must not change what becomes of the third.
// expect: same
// not-run: only the bytes with and without remarks matter
#include "common.glsl"

layout(constant_id = 0) const uint rows = 2;
shared vec4 wide[128];

void main() {
  Tile x = Tile(1.0), y = Tile(5.0), t;
  for (uint i = 0; i < rows; i++) {
    if (i > gl_SubgroupID) {
      coopMatLoad(t, wide, 32 + gl_SubgroupID * 16 + i * 8, 2, ROWS);
      x = x - t;
    }
    if (i != 0 || (i & 3) != 3) {
      coopMatStore(y, wide, i * 8 + gl_SubgroupID * 16 + 32, 2, ROWS);
    } else {
      coopMatLoad(t, wide, i * 8 + gl_SubgroupID * 16 + 32, 2, ROWS);
      y = y + t;
    }
    coopMatLoad(t, wide, i * 8 + 32 + (gl_SubgroupID << 4), 2, ROWS);
    x = x + t;
  }
  OUTPUT(x, 0);
}

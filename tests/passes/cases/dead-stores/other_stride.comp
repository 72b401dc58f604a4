#version 450
// The second store covers only some of the rows.
// expect: unchanged
#include "common.glsl"

void main() {
  STORE(Tile(1.0), dst, gl_SubgroupID * 128);
  coopMatStore(Tile(2.0), dst, gl_SubgroupID * 128, 16, ROWS);
}

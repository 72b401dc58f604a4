#version 450
// Address, stride, layout and element type each set a load apart.
// expect: loads==5 !number.load-reused
#include "common.glsl"

void main() {
  Tile a, b, c, d;
  coopmat<uint, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator> e;
  LOAD(a, src, 0); LOAD(b, src, 8);
  coopMatLoad(c, src, 0, 16, ROWS);
  coopMatLoad(d, src, 0, 8, COLUMNS);
  LOAD(e, src, 0);
  OUTPUT(a, 0); OUTPUT(b, 1); OUTPUT(c, 2); OUTPUT(d, 3); OUTPUT(e, 4);
}

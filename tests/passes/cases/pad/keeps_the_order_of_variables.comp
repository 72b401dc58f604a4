#version 450
// A driver that aligns each only to its elements would put the array at byte 4.
// flags: --coopt-pad=16
// expect: pad.rows-padded
// has: %stage = OpVariable[^;]*%flag = OpVariable
#include "../product.glsl"

shared float stage[256];
shared float flag;

void main() {
  STAGE(stage, 256);
  if (lane == 0) flag = 2.0;
  barrier();
  Tile sum = Tile(flag);
  MULTIPLY(sum, stage, 0, 32);
  OUTPUT(sum, 0);
}

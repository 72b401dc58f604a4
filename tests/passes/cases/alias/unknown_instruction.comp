#version 450
// An opcode that the optimizer does not know may write anything.
// expect: loads==2 variables==0 number.may-be-overwritten
#extension GL_ARB_shader_clock : require
#include "common.glsl"

void main() {
  Tile a, b; LOAD(a, src, 0);
  clock2x32ARB();
  LOAD(b, src, 0); OUTPUT(a + b, 0);
}

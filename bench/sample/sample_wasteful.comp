#version 450
// It loads one weight again and again, and keeps its sum in memory.
#extension GL_GOOGLE_include_directive : require
#include "layer.glsl"

void main() {
  Input a;
  Weight b;
  Sum sum;
  for (uint i = 0; i < depth; i++) {
    LOAD_INPUT(a, i);
    LOAD_WEIGHT(b, 0);
    LOAD_SUM(sum);
    STORE_SUM(coopMatMulAdd(a, b, sum));
  }
}

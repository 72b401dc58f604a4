#version 450
// It works out one bias again and again, and keeps its sum in memory.
#extension GL_GOOGLE_include_directive : require
#include "layer.glsl"

void main() {
  Input a;
  Weight b;
  Sum sum;
  for (uint i = 0; i < depth; i++) {
    LOAD_INPUT(a, 0);
    LOAD_WEIGHT(b, 0);
    Sum bias = coopMatMulAdd(a, b, Sum(0.0));
    LOAD_INPUT(a, i);
    LOAD_SUM(sum);
    STORE_SUM(coopMatMulAdd(a, b, sum) + bias);
  }
}

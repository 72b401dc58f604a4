#version 450
// sample_wasteful.comp, as it should have been written.
#extension GL_GOOGLE_include_directive : require
#include "layer.glsl"

void main() {
  Input a;
  Weight b;
  Sum sum;
  LOAD_INPUT(a, 0);
  LOAD_WEIGHT(b, 0);
  Sum bias = coopMatMulAdd(a, b, Sum(0.0));
  LOAD_SUM(sum);
  for (uint i = 0; i < depth; i++) {
    LOAD_INPUT(a, i);
    sum = coopMatMulAdd(a, b, sum) + bias;
  }
  STORE_SUM(sum);
}

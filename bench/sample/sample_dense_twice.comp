#version 450
// Each input meets two weights.
#extension GL_GOOGLE_include_directive : require
#include "layer.glsl"

void main() {
  Input a;
  Weight b, c;
  Sum sum;
  LOAD_SUM(sum);
  for (uint i = 0; i < depth / 2; i++) {
    LOAD_INPUT(a, i);
    LOAD_WEIGHT(b, 2 * i);
    LOAD_WEIGHT(c, 2 * i + 1);
    sum = coopMatMulAdd(a, c, coopMatMulAdd(a, b, sum));
  }
  STORE_SUM(sum);
}

#version 450
#extension GL_GOOGLE_include_directive : require
#include "layer.glsl"

void main() {
  Input a;
  Weight b;
  Sum sum = Sum(0.0);
  for (uint i = 0; i < depth; i++) {
    LOAD_INPUT(a, i);
    LOAD_WEIGHT(b, i);
    sum = coopMatMulAdd(a, b, sum);
  }
  STORE_SUM(sum);
}

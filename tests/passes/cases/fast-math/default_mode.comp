#version 450
// FPFastMathDefault allows reciprocals of floats, but says nothing for matrices.
// flags: --fast-math
// expect: fast-math.reciprocal-hoisted fast-math.forbidden-by-decoration
// tolerance: 1e-6
// patch: OpCapability Shader => $& OpCapability FloatControls2
// patch: OpExtension .* => $& OpExtension "SPV_KHR_float_controls2"
// patch: OpExecutionMode.* => $& OpExecutionModeId %main FPFastMathDefault %float %uint_8
#include "common.glsl"

void main() {
  float d = src[6];
  for (uint k = 0; k < three; k++) {
    Tile t; LOAD(t, src, k * 64);
    OUTPUT((t / Tile(d) * (src[k] / d)), k);
  }
}

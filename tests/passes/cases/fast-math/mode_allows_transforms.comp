#version 450
// And the other way round.
// flags: --fast-math
// expect: fast-math.product-hoisted fast-math.forbidden-by-decoration !fast-math.reciprocal-hoisted
// tolerance: 1e-6
// patch: OpCapability Shader => $& OpCapability FloatControls2
// patch: OpExtension .* => $& OpExtension "SPV_KHR_float_controls2"
// patch: NoContraction => FPFastMathMode AllowContract|AllowReassoc|AllowTransform
#include "common.glsl"

void main() {
  float d = -src[6];
  for (uint k = 0; k < three; k++) {
    precise float x = (src[k] - d) * 1.442695 + src[k] / d;
    OUTPUT((Tile(x)), k);
  }
}

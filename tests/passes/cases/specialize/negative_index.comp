#version 450
// The value means "none", and the access that it indexes never runs.
// flags: --spec=0=-1
// expect: specialize.constant-fixed
// not-run: the validation layers refuse the input with this value
#include "common.glsl"

layout(constant_id = 0) const int kBias = 0;

void main() {
  Tile t; LOAD(t, src, 0);
  if (zero != 0) t = t * src[kBias];
  OUTPUT(t, 0);
}

#version 450
// A tensor may reach anywhere in its buffer.
// expect: loads==2 number.may-be-overwritten
// only-simulated: lavapipe has no tensor loads
#include "../tensor.glsl"

layout(binding = 2) buffer Aux { float aux[]; };

void main() {
  Tile t = Tile(0.0);
  coopMatLoadTensorNV(t, aux, 0, AT_ROW(0)); OUTPUT(t, 0);
  aux[4096] = 1.0;
  coopMatLoadTensorNV(t, aux, 0, AT_ROW(0)); OUTPUT(t, 1);
}

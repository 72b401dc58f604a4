#version 450
// A tensor store is neither forwarded nor counted as overwriting.
// flags: --assume-in-bounds
// expect: loads==1 stores==3 number.tensor-store
// only-simulated: lavapipe has no tensor loads
#include "../tensor.glsl"

layout(binding = 2) buffer Aux { float aux[]; };

void main() {
  Tile t = Tile(0.0);
  coopMatStoreTensorNV(Tile(1.0), aux, 0, AT_ROW(0));
  coopMatStoreTensorNV(Tile(2.0), aux, 0, AT_ROW(0));
  coopMatLoadTensorNV(t, aux, 0, AT_ROW(0));
  OUTPUT(t, 0);
}

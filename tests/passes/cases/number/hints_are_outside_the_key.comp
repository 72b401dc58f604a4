#version 450
// Aligned and Nontemporal do not set two loads apart.
// expect: loads==1
// patch: (LoadKHR .*) None([^]*) => $1 Aligned|Nontemporal 16$2
#include "common.glsl"

void main() {
  Tile a, b; LOAD(a, src, 0); LOAD(b, src, 0);
  OUTPUT(a + b, 0);
}

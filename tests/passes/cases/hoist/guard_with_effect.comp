#version 450
// The test that leads to the load cannot be made twice.
// expect: !hoist.load-hoisted hoist.not-sure-to-run
#include "common.glsl"

uint calls = 0;
bool is_done() { return ++calls > 2; }

void main() {
  for (uint k = 0; k < three; k++) {
    if (is_done()) break;
    Tile t; LOAD(t, src, 0); OUTPUT(t, k);
  }
}

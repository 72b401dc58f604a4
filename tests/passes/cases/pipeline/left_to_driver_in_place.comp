#version 450
// NVK takes bindings as distinct, whatever we assume, and merges loads of one that nothing writes.
// flags: --target=nvk --assume-bindings-alias
// expect: unchanged pipeline.left-to-driver
#include "common.glsl"

void main() {
  Tile a, b;
  LOAD(a, src, 0);
  LOAD(b, src, 0);
  OUTPUT((a * 0.5 + b), 0);
}

#version 450
// Both subgroups load a tile of `lefts`, and a barrier keeps those loads ahead of the writes that
// then clear two of its rows. No load of `lefts` may move below that barrier.
// flags: --target=nvidia
// expect: !reorder.multiply-add-moved
#include "common.glsl"
#include "operands.glsl"

void main() {
  STAGE_OPERANDS;
  A a, again;
  B b, c;
  LOAD(a, lefts, 0);
  LOAD(b, rights, 0);
  Tile first = coopMatMulAdd(a, b, Tile(0.0));
  LOAD(again, lefts, 0);
  barrier();
  LOAD(c, rights, 64);
  Tile second = coopMatMulAdd(again, c, Tile(0.0));
  lefts[gl_LocalInvocationIndex] = 0.0hf;
  OUTPUT(first, 0);
  OUTPUT(second, 1);
}

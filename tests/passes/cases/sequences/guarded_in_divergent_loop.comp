#version 450
// As in masked attention: the cache is filled under a guard, in a loop whose `continue` is not
// provably uniform. It must not stay a variable for want of a phi there.
// expect: sequences.sequence-cached variables==0
#include "common.glsl"

shared float stage[128];

void main() {
  for (uint key = 0; key < three; key++) {
    barrier();
    for (uint s = gl_LocalInvocationIndex; s < 128; s += 16) stage[s] = src[key * 128 + s];
    barrier();
    for (uint row = 0; row < five; row++) {
      if (gl_SubgroupID < one) {
        Tile sum = Tile(float(row)), t;
        for (uint j = 0; j < 2; j++) { LOAD(t, stage, j * 64 + zero); sum = sum + t; }
        OUTPUT(sum, key * 5 + row);
      }
    }
    if (src[gl_LocalInvocationIndex] < 0.0) continue;
    dst[4096 + gl_LocalInvocationIndex] = float(key);
  }
}

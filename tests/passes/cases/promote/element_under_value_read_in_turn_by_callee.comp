#version 450
// The wait for the turn is in a function that stays a call.
// expect: promote.divergent-element-access
// not-run: its invocations wait for each other
#include "common.glsl"

shared uint turn, counter;

void Wait() {
  while (atomicLoad(turn, gl_ScopeWorkgroup, 0, 0) != gl_LocalInvocationIndex) {}
}

void main() {
  Wait();
  uint rank = counter++;
  atomicAdd(turn, 1);
  barrier();
  Tile t; LOAD(t, src, 0);
  if (rank < 3) t[0] = -1.0;
  OUTPUT(t, 0);
}

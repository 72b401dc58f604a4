#version 450
// One invocation draws a ticket. After the barrier, all read the same one.
// expect: variables==0
#include "common.glsl"

shared uint next, ticket;

void main() {
  if (gl_LocalInvocationIndex == 0) {
    next = 1;
    ticket = atomicAdd(next, 1);
  }
  barrier();
  Tile t; LOAD(t, src, 0);
  if (ticket < 3) t[0] = -1.0;
  OUTPUT(t, 0);
}

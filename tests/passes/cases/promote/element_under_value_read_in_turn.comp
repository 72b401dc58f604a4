#version 450
// The invocations take turns, by acquire and release atomics, to read and raise a plain counter, so
// each reads another value from one address. The branch on that value is divergent, and the element
// write under it must not become an OpCompositeInsert there.
// expect: promote.divergent-element-access variables==1
// not-run: its invocations wait for each other
#include "common.glsl"

shared uint turn, counter;

void main() {
  uint me = gl_LocalInvocationIndex;
  if (me == 0) turn = counter = 0;
  barrier();
  while (atomicLoad(turn, gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsAcquire) != me) {}
  uint rank = counter;
  counter = rank + 1;
  atomicStore(turn, me + 1, gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsRelease);
  barrier();
  Tile t; LOAD(t, src, 0);
  if (rank < 3) t[0] = -1.0;
  OUTPUT(t, 0);
}

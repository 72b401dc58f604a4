#version 450
// It makes visible what the whole queue family has made available, with no atomic.
// expect: loads==2 number.may-synchronize
#include "common.glsl"

layout(binding = 2) nonprivate buffer Mail { float mail[]; };

void main() {
  Tile a, b;
  LOAD(a, mail, 0);
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer,
                 gl_SemanticsAcquire | gl_SemanticsMakeVisible);
  LOAD(b, mail, 0);
  OUTPUT(a + b, 0);
}

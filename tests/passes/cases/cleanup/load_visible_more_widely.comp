#version 450
// The unused load brings another workgroup's write into this one, where the narrower load finds it.
// expect: loads==2 !cleanup.dead-load
#include "common.glsl"

layout(binding = 2) queuefamilycoherent buffer Mail { float mail[]; };
layout(binding = 2) workgroupcoherent buffer Near { float near[]; };

void main() {
  Tile wide, narrow;
  if (gl_SubgroupID == 0) LOAD(wide, mail, 0);
  barrier();
  LOAD(narrow, near, 0);
  OUTPUT(narrow, 0);
}

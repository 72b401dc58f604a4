#version 450
// flags: --coopt-swizzle=2
// expect: unchanged swizzle.may-rely-on-order
#include "../product.glsl"

layout(binding=2) nonprivate buffer F { uint flags[]; };
void main() {
  uvec2 g = gl_WorkGroupID.xy; uint i=g.x+g.y*4;
  memoryBarrier(gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire|gl_SemanticsMakeVisible);
  if (i > 0) while (flags[i-1] == 0) memoryBarrier(gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire|gl_SemanticsMakeVisible);
  Tile m = Tile(1.0); OUTPUT(m, i);
  if (lane==0) flags[i]=1;
  memoryBarrier(gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease|gl_SemanticsMakeAvailable);
}

#version 450
// A struct of a matrix and an empty struct.
// expect: variables==1 promote.opaque-member
// not-run: the struct has no counterpart in a shading language
// patch: (%Nothing = OpTypeStruct) %float => $1
// patch: OpMemberName %Nothing .* => OpName %Nothing "Nothing"
#include "common.glsl"

struct Nothing { float unused; };
struct Holder { Tile tile; Nothing nothing; };

void main() {
  Holder holder;
  LOAD(holder.tile, src, 0);
  OUTPUT(holder.tile, 0);
}

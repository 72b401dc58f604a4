#version 450
// An expression of a fixed and a free constant follows the free one.
// flags: --spec=0=-2
// expect: specialize.constant-fixed
// execute: spec:1=7
#include "common.glsl"

layout(constant_id = 0) const int FIXED = 1;
layout(constant_id = 1) const int FREE = 1;
const int SUM = FIXED * 3 + FREE;

void main() {
  OUTPUT((Tile(float(SUM))), 0);
}

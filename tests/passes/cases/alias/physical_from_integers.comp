#version 450
// Byte offsets that are added to the address count, here cancelling the index.
// expect: loads==2 number.may-be-overwritten
// execute: address:16=0
#include "../physical.glsl"

void main() {
  uint mine = gl_SubgroupID * 64;
  Floats base = Floats(uint64_t(first)), further = Floats(uint64_t(first) + 4096ul);
  Tile a, b; LOAD(a, base.at, mine + 1024);
  STORE(a + a, further.at, mine);
  LOAD(b, base.at, mine + 1024); OUTPUT(b, 0);
}

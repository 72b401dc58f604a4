#version 450
// An atomic hands each subgroup another slot.
// expect: loads==2 number.shared-with-other-subgroups
#extension GL_KHR_shader_subgroup_ballot : require
#include "common.glsl"

shared float slots[256];
shared uint tickets;

void main() {
  tickets = 0;
  STAGE(slots, 256);
  uint k = 0;
  if (subgroupElect()) k = atomicAdd(tickets, 1u);
  k = subgroupBroadcastFirst(k);
  Tile a, b; LOAD(a, slots, k * 64);
  barrier();
  STORE(a + a, slots, k * 64 + 64);
  barrier();
  LOAD(b, slots, k * 64); OUTPUT(b, 0);
}

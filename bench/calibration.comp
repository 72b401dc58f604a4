#version 450
// A kernel whose time is proportional to STEPS, since each step waits for the one before.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Seeds { uint seeds[]; };
layout(binding = 1) writeonly buffer Results { uint results[]; };
layout(push_constant) uniform Arguments { uint zero; };

void main() {
  const uint seed = seeds[gl_GlobalInvocationID.x];
  uint state = seed;
  for (uint i = 0; i < STEPS + zero; ++i) state = (state ^ state >> 15) * 0x2c1b3c6du + i;
  // Equal for every STEPS, which no compiler can know.
  results[gl_GlobalInvocationID.x] = ~seed + state * zero;
}

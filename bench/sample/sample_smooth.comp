#version 450
// A filter over `count` values. With one invocation in a workgroup, most of each subgroup idles.
layout(local_size_x_id = 6) in;
layout(constant_id = 6) const uint SMOOTHED_AT_ONCE = 1;

layout(binding = 2) readonly buffer Sums { float sums[]; };
layout(binding = 3) writeonly buffer Smoothed { float smoothed[]; };
layout(push_constant) uniform Push { uint count; };

void main() {
  const uint i = gl_WorkGroupID.x * SMOOTHED_AT_ONCE + gl_LocalInvocationID.x;
  if (i >= count) return;
  precise float total = 0.0;
  for (uint tap = 0; tap < 16; ++tap) total += sums[min(i + tap, count - 1)] * float(tap + 1);
  smoothed[i] = total;
}

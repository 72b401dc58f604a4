#version 450
layout(local_size_x_id = 0) in;
layout(binding = 2) buffer Sums { float sums[]; };

void main() { sums[gl_GlobalInvocationID.x] = max(sums[gl_GlobalInvocationID.x], 0.0); }

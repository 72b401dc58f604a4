#version 450
// A matmul whose subgroups each take TILES_M x TILES_N tiles. With 1 x 1, no tile is used twice.
#extension GL_EXT_control_flow_attributes : require
#extension GL_GOOGLE_include_directive : require
#include "layer.glsl"

layout(constant_id = 4) const uint TILES_M = 1;
layout(constant_id = 5) const uint TILES_N = 1;

void main() {
  const uint row = gl_WorkGroupID.x * TILES_M, column = gl_WorkGroupID.y * TILES_N;
  const uint columns = gl_NumWorkGroups.y * TILES_N;
  Sum sum[TILES_M * TILES_N];
  [[unroll]] for (uint i = 0; i < TILES_M * TILES_N; ++i) sum[i] = Sum(0.0);
  for (uint k = 0; k < depth; ++k) {
    Weight weight[TILES_N];
    [[unroll]] for (uint j = 0; j < TILES_N; ++j) LOAD_WEIGHT(weight[j], (column + j) * depth + k);
    [[unroll]] for (uint i = 0; i < TILES_M; ++i) {
      Input tile;
      coopMatLoad(tile, inputs, ((row + i) * depth + k) * M * K, K, ROWS);
      [[unroll]] for (uint j = 0; j < TILES_N; ++j)
        sum[i * TILES_N + j] = coopMatMulAdd(tile, weight[j], sum[i * TILES_N + j]);
    }
  }
  [[unroll]] for (uint i = 0; i < TILES_M * TILES_N; ++i)
    coopMatStore(sum[i], sums, ((row + i / TILES_N) * columns + column + i % TILES_N) * M * N, N, ROWS);
}

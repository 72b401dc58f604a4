#version 450
// FlashAttention as it is written by hand in GLSL: sizes from specialization constants, arrays of
// fragments under [[unroll]], and each block of K and V staged in shared memory by the workgroup.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "softmax.glsl"

layout(constant_id = 5) const uint DIMENSION = 64;
layout(constant_id = 6) const uint KEYS = 8;  // In a block.

layout(binding = 0) readonly buffer Q { float16_t q[]; };
layout(binding = 1) readonly buffer K { uvec4 k[]; };
layout(binding = 2) readonly buffer V { uvec4 v[]; };
layout(binding = 3) writeonly buffer O { float o[]; };
layout(push_constant) uniform Arguments { uint query_count, key_count; };

// A uvec4 holds 8 elements. Staged rows are padded by one against bank conflicts.
const uint ROW_VECTORS = DIMENSION / 8, PITCH = ROW_VECTORS + 1;
shared uvec4 staged_k[KEYS * PITCH], staged_v[KEYS * PITCH];
shared float scores[SUBGROUPS * TM * KEYS], factors[SUBGROUPS * TM * TN];
shared float16_t weights[SUBGROUPS * TM * KEYS];
shared float maxima[SUBGROUPS * STRIPS * TM], totals[SUBGROUPS * STRIPS * TM];

const uint Q_TILES = DIMENSION / TK, O_TILES = DIMENSION / TN;
const uint S_TILES = KEYS / TN, P_TILES = KEYS / TK;

void main() {
  const uint head = gl_WorkGroupID.y * query_count;
  TileC sums[STRIPS * O_TILES];
  [[unroll]] for (uint strip = 0; strip < STRIPS; ++strip) {
    [[unroll]] for (uint d = 0; d < O_TILES; ++d) sums[strip * O_TILES + d] = TileC(0.0);
    START_SOFTMAX(strip);
  }

  const uint keys_seen = KEYS_SEEN;
  for (uint block = 0; block < keys_seen; block += KEYS) {
    barrier();
    for (uint i = gl_LocalInvocationIndex; i < KEYS * ROW_VECTORS; i += THREADS) {
      const uint to = i / ROW_VECTORS * PITCH + i % ROW_VECTORS;
      staged_k[to] = k[(head + block) * ROW_VECTORS + i];
      staged_v[to] = v[(head + block) * ROW_VECTORS + i];
    }
    barrier();

    [[unroll]] for (uint strip = 0; strip < STRIPS; ++strip) {
      [[unroll]] for (uint j = 0; j < S_TILES; ++j) {
        TileC score = TileC(0.0);
        [[unroll]] for (uint d = 0; d < Q_TILES; ++d) {
          TileA query;
          TileB key;
          coopMatLoad(query, q, (head + FIRST_QUERY(strip)) * DIMENSION + d * TK, DIMENSION, ROW_MAJOR);
          coopMatLoad(key, staged_k, j * TN * PITCH + d * TK / 8, PITCH, COLUMN_MAJOR);
          score = coopMatMulAdd(query, key, score);
        }
        coopMatStore(score, scores, SCORES_AT + j * TN, KEYS, ROW_MAJOR);
      }
      UPDATE_SOFTMAX(strip, block);
      TileC factor;
      coopMatLoad(factor, factors, FACTORS_AT, TN, ROW_MAJOR);
      [[unroll]] for (uint d = 0; d < O_TILES; ++d) {
        TileC sum = sums[strip * O_TILES + d] * factor;
        [[unroll]] for (uint j = 0; j < P_TILES; ++j) {
          TileA weight;
          TileB value;
          coopMatLoad(weight, weights, SCORES_AT + j * TK, KEYS, ROW_MAJOR);
          coopMatLoad(value, staged_v, j * TK * PITCH + d * TN / 8, PITCH, ROW_MAJOR);
          sum = coopMatMulAdd(weight, value, sum);
        }
        sums[strip * O_TILES + d] = sum;
      }
    }
  }

  [[unroll]] for (uint strip = 0; strip < STRIPS; ++strip) {
    FINISH_SOFTMAX(strip);
    TileC factor;
    coopMatLoad(factor, factors, FACTORS_AT, TN, ROW_MAJOR);
    [[unroll]] for (uint d = 0; d < O_TILES; ++d) {
      coopMatStore(sums[strip * O_TILES + d] * factor, o,
                   (head + FIRST_QUERY(strip)) * DIMENSION + d * TN, DIMENSION, ROW_MAJOR);
    }
  }
}

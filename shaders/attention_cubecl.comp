#version 450
// FlashAttention in GLSL that imitates CubeCL 0.10: fully unrolled, with a variable for each
// fragment and a fresh address for each load. Two strips of queries each load the same K and V
// tiles, with subgroup barriers in between. For CubeCL's own output, see bench/cubecl.
//
// By default it has read-only bindings. With ADDRESSES it has device addresses from the push
// constants, and clamped indices.
//
// The build defines the tile (TM, TN, TK), DIMENSION, the KEYS in a block, and as plain numbers
//   Q_TILES = DIMENSION / TK   O_TILES = DIMENSION / TN   S_TILES = KEYS / TN   P_TILES = KEYS / TK.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shared_memory_block : require
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "repeat.glsl"
#include "softmax.glsl"

#ifdef ADDRESSES
layout(buffer_reference, buffer_reference_align = 16) buffer Halves { float16_t data[]; };
layout(buffer_reference, buffer_reference_align = 16) buffer Floats { float data[]; };
layout(push_constant) uniform Arguments {
  uint query_count, key_count;
  Halves q, k, v;
  Floats o;
  uint element_count;
};
#define AT(index) min(index, element_count - 1u)
#else
layout(binding = 0) readonly buffer Q { float16_t data[]; } q;
layout(binding = 1) readonly buffer K { float16_t data[]; } k;
layout(binding = 2) readonly buffer V { float16_t data[]; } v;
layout(binding = 3) buffer O { float data[]; } o;
layout(push_constant) uniform Arguments { uint query_count, key_count; };
#define AT(index) (index)
#endif

// The blocks overlay one allocation, at offsets of their own. There is room for 4 subgroups.
const uint SCORE_COUNT = 4u * TM * KEYS, FACTOR_COUNT = 4u * TM * TN, ROW_COUNT = 4u * STRIPS * TM;
shared Scores { float scores[SCORE_COUNT]; };
shared Weights { layout(offset = 4u * SCORE_COUNT) float16_t weights[SCORE_COUNT]; };
shared Factors { layout(offset = 6u * SCORE_COUNT) float factors[FACTOR_COUNT]; };
shared State {
  layout(offset = 6u * SCORE_COUNT + 4u * FACTOR_COUNT) float maxima[ROW_COUNT];
  float totals[ROW_COUNT];
};

#define ELEMENT(row, column) AT((gl_WorkGroupID.y * query_count + (row)) * DIMENSION + (column))
#define PASTE(name, strip, i) name##strip##_##i

#define LOAD_Q(strip, d)     \
  TileA PASTE(q, strip, d);  \
  coopMatLoad(PASTE(q, strip, d), q.data, ELEMENT(FIRST_QUERY(strip), d * TK), DIMENSION, ROW_MAJOR);
#define CLEAR_O(strip, d) TileC PASTE(o, strip, d) = TileC(0.0);
// At a WIDE dimension, Q and O together would not fit in registers.
#ifndef WIDE
#define HOLD_Q(strip) REPEAT(Q_TILES, LOAD_Q, strip)
#define RELOAD_Q(strip)
#else
#define HOLD_Q(strip)
#define RELOAD_Q(strip) REPEAT(Q_TILES, LOAD_Q, strip)
#endif
#define START(strip)              \
  HOLD_Q(strip)                   \
  REPEAT(O_TILES, CLEAR_O, strip) \
  START_SOFTMAX(strip)

#define MULTIPLY_K(strip, j, d)                                                           \
  {                                                                                       \
    TileB key;                                                                            \
    coopMatLoad(key, k.data, ELEMENT(block + j * TN, d * TK), DIMENSION, COLUMN_MAJOR);   \
    score = coopMatMulAdd(PASTE(q, strip, d), key, score);                                \
  }
#define SCORE(strip, j)                                               \
  {                                                                   \
    TileC score = TileC(0.0);                                         \
    REPEAT_INNER(Q_TILES, MULTIPLY_K, strip, j)                       \
    coopMatStore(score, scores, SCORES_AT + j * TN, KEYS, ROW_MAJOR); \
  }
#define LOAD_P(strip, j)    \
  TileA PASTE(p, strip, j); \
  coopMatLoad(PASTE(p, strip, j), weights, SCORES_AT + j * TK, KEYS, ROW_MAJOR);
#define MULTIPLY_V(strip, d, j)                                                            \
  {                                                                                        \
    TileB value;                                                                           \
    coopMatLoad(value, v.data, ELEMENT(block + j * TK, d * TN), DIMENSION, ROW_MAJOR);     \
    PASTE(o, strip, d) = coopMatMulAdd(PASTE(p, strip, j), value, PASTE(o, strip, d));     \
  }
#define ACCUMULATE(strip, d)                        \
  PASTE(o, strip, d) = PASTE(o, strip, d) * factor; \
  REPEAT_INNER(P_TILES, MULTIPLY_V, strip, d)
#define ATTEND(strip)                                        \
  {                                                          \
    RELOAD_Q(strip)                                          \
    REPEAT(S_TILES, SCORE, strip)                            \
    UPDATE_SOFTMAX(strip, block);                            \
    TileC factor;                                            \
    coopMatLoad(factor, factors, FACTORS_AT, TN, ROW_MAJOR); \
    REPEAT(P_TILES, LOAD_P, strip)                           \
    REPEAT(O_TILES, ACCUMULATE, strip)                       \
  }

#define STORE_O(strip, d)                                                                         \
  coopMatStore(PASTE(o, strip, d) * factor, o.data, ELEMENT(FIRST_QUERY(strip), d * TN), DIMENSION, \
               ROW_MAJOR);
#define FINISH(strip)                                        \
  {                                                          \
    FINISH_SOFTMAX(strip);                                   \
    TileC factor;                                            \
    coopMatLoad(factor, factors, FACTORS_AT, TN, ROW_MAJOR); \
    REPEAT(O_TILES, STORE_O, strip)                          \
  }

void main() {
  START(0)
  START(1)
  const uint keys_seen = KEYS_SEEN;
  for (uint block = 0u; block < keys_seen; block += KEYS) {
    ATTEND(0)
    ATTEND(1)
  }
  FINISH(0)
  FINISH(1)
}

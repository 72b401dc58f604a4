// The online softmax of FlashAttention, a row for each invocation, through shared memory. Macros,
// because the generators that these kernels imitate emit no calls.
//
// A subgroup owns two strips of TM queries. The kernel declares, for each subgroup:
//   scores   TM x KEYS   float      a strip's products with one block of keys
//   weights  TM x KEYS   float16_t  their exponentials
//   factors  TM x TN     float      a number for each row, repeated along it
//   maxima, totals  2 x TM  float   each row's running maximum and sum
// Query i sees key j if j < min(i, key_count).

#define STRIPS 2u
#define SCORES_AT (gl_SubgroupID * TM * KEYS)
#define FACTORS_AT (gl_SubgroupID * TM * TN)
#define STATE_AT(strip) ((gl_SubgroupID * STRIPS + (strip)) * TM)
#define FIRST_QUERY(strip) (gl_WorkGroupID.x * SUBGROUPS * STRIPS * TM + STATE_AT(strip))
// The keys that any query of the workgroup sees.
#define KEYS_SEEN min(key_count, (gl_WorkGroupID.x + 1u) * SUBGROUPS * STRIPS * TM - 1u)
#define FOR_ROWS for (uint row = gl_SubgroupInvocationID; row < TM; row += LANES)

// Finite, so that a row with every key masked yields zeros and not NaN.
const float LOWEST = -1e30;

#define START_SOFTMAX(strip)                \
  FOR_ROWS {                                \
    maxima[STATE_AT(strip) + row] = LOWEST; \
    totals[STATE_AT(strip) + row] = 0.0;    \
  }

#define SET_FACTOR(value) \
  for (uint i = 0u; i < TN; ++i) factors[FACTORS_AT + row * TN + i] = value

// Turns scores into weights, and sets the factors that rescale the output so far.
#define UPDATE_SOFTMAX(strip, first_key)                                                    \
  SUBGROUP_BARRIER;                                                                         \
  FOR_ROWS {                                                                                \
    const uint end = min(FIRST_QUERY(strip) + row, key_count);                              \
    const uint at = SCORES_AT + row * KEYS;                                                 \
    const float scale = 1.44269504 * inversesqrt(float(DIMENSION));                         \
    const float before = maxima[STATE_AT(strip) + row];                                     \
    float maximum = before;                                                                 \
    for (uint i = 0u; i < KEYS; ++i) {                                                      \
      maximum = max(maximum, mix(LOWEST, scores[at + i], first_key + i < end));             \
    }                                                                                       \
    float total = 0.0;                                                                      \
    for (uint i = 0u; i < KEYS; ++i) {                                                      \
      const float weight =                                                                  \
          mix(0.0, exp2((scores[at + i] - maximum) * scale), first_key + i < end);          \
      weights[at + i] = float16_t(weight);                                                  \
      total += weight;                                                                      \
    }                                                                                       \
    const float decay = exp2((before - maximum) * scale);                                   \
    maxima[STATE_AT(strip) + row] = maximum;                                                \
    totals[STATE_AT(strip) + row] = fma(totals[STATE_AT(strip) + row], decay, total);       \
    SET_FACTOR(decay);                                                                      \
  }                                                                                         \
  SUBGROUP_BARRIER

// Sets the factors that normalize the output.
#define FINISH_SOFTMAX(strip)                                  \
  SUBGROUP_BARRIER;                                            \
  FOR_ROWS {                                                   \
    const float total = totals[STATE_AT(strip) + row];         \
    const float inverse = total > 0.0 ? 1.0 / total : 0.0;     \
    SET_FACTOR(inverse);                                       \
  }                                                            \
  SUBGROUP_BARRIER

// The suite's kernels as textbooks define them, in double precision and without tiles.
#pragma once

#include <cstdint>

#include "src/runner/measure/compare.hpp"

namespace coopt::runner {

// C = A * transpose(B), from buffers 0 and 1 into buffer 2 and any that follow. Rows of A and B
// have k elements. Rows of C are `pitch` apart, and what lies between them must stay as it was.
struct GemmProblem {
  std::uint32_t m = 0, n = 0, k = 0;
  std::uint32_t pitch = 0;
  Scalar input = Scalar::kF16;
  Scalar output = Scalar::kF32;
  double bias = 0;  // Added to every sum.
};

// O = softmax(Q * transpose(K) / sqrt(dimension)) * V for each head, from f16 buffers 0, 1 and 2
// into f32 buffer 3. Query i sees key j if j < min(keys, i). Query 0 sees none, and yields zeros.
struct AttentionProblem {
  std::uint32_t heads = 0;
  std::uint32_t length = 0;  // Rows of each head in all four buffers.
  std::uint32_t keys = 0;
  std::uint32_t dimension = 0;
};

// They check every row of a small problem, and evenly spread rows of one that would take the host
// more than a second.
Reference GemmReference(const GemmProblem& problem);
Reference AttentionReference(const AttentionProblem& problem);

}  // namespace coopt::runner

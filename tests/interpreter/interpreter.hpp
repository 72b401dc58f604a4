// Runs a module as the specification describes it, and objects to what a driver would let pass.
// It shares no code with the optimizer, and knows the instructions that generated programs use:
// one workgroup of two subgroups of 8, 32-bit arithmetic and 8x8 matrices.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <stdexcept>
#include <vector>

namespace coopt::interpreter {

// Undefined behavior, or something that the interpreter does not know.
struct Violation : std::runtime_error {
  using std::runtime_error::runtime_error;
};

using Buffer = std::vector<std::uint32_t>;

struct Dispatch {
  std::vector<Buffer> buffers;
  std::map<std::uint32_t, std::size_t> rebind;  // As in test::Inputs.
  std::map<std::uint32_t, std::size_t> addresses;
  std::vector<std::uint32_t> push;
  std::map<std::uint32_t, std::uint64_t> spec;
  // Which subgroup runs first, from each workgroup barrier to the next.
  std::uint32_t first_subgroup = 0;
  // Two matrix accesses of one subgroup need no barrier between them.
  bool matrices_keep_order = false;
  // An access without NonPrivatePointer counts as coherent. So it does in the GLSL450 memory model,
  // and so its author meant it where a front end forgot the flags.
  bool implies_coherence = false;
};

struct Outcome {
  std::vector<Buffer> buffers;
  // Sorted. Each stands for one word of a buffer or of shared memory, and a subgroup that read it.
  std::vector<std::uint64_t> reads;
  std::uint64_t matrix_loads = 0;
};

// Runs the entry point "main". Throws a Violation for:
// - a matrix instruction or barrier that not all invocations of its scope run together
// - a matrix phi that they reach over different edges, and operands on which they differ
// - a data race, and a write that is not made available or visible to a later access
// - an access out of bounds, and a division by zero
// - an undefined value that decides a branch or an address, or reaches a buffer
Outcome Interpret(std::span<const std::uint32_t> words, const Dispatch& dispatch);

}  // namespace coopt::interpreter

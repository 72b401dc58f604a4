// Unsigned bounds of 32-bit integers, from built-ins, masks, loop counters and the conditions that
// guard a block.
//
//   for (uint s = gl_LocalInvocationIndex + 64; s < 128; s += 16)    s is in [64, 127] in the body
#pragma once

#include "src/analysis/induction.hpp"
#include "src/analysis/values.hpp"

namespace coopt::analysis {

struct Range {
  static constexpr std::uint64_t kMax = 0xFFFFFFFF;

  std::uint64_t low = 0;
  std::uint64_t high = kMax;

  bool operator==(const Range&) const = default;
};

class Ranges {
 public:
  Ranges(const ir::Module& module, const Cfg& cfg, ValueNumbering& values);

  // The bounds whenever `where` runs.
  Range Of(Number number, const Block& where) { return Compute(number, where, 0); }

  // Whether the number only ever grows from one trip of the loop to the next, in the trips that
  // reach `where`, and stays at or below `limit`.
  bool NeverFalls(Number number, const Loop& loop, const Block& where, std::uint64_t limit);

 private:
  Range Compute(Number number, const Block& where, int depth);
  std::optional<Range> OfSum(const Polynomial& sum, const Block& where, int depth);
  Range OfAtom(const ValueNumbering::Value& atom, const Block& where, int depth);
  Range OfBuiltIn(const Instruction& source) const;
  std::optional<Range> OfCounter(const Instruction& phi, int depth);
  Range Narrow(Number number, Range range, const Block& where, int depth);

  const ir::Module& module_;
  const Cfg& cfg_;
  ValueNumbering& values_;
  std::array<std::uint64_t, 3> workgroup_size_;
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<std::uint64_t, Range> cache_{&arena_};
};

}  // namespace coopt::analysis

// Which bytes of its bindings one dispatch can touch.
//
// The kernel is run once for all its invocations together, on intervals: a workgroup's id is "0 to
// 31", and a push constant is its value. A branch that the intervals do not decide takes both ways.
// What buffers and shared memory hold counts as any value, so an index that is read from them may
// lead anywhere in its binding.
#pragma once

#include "src/reflect/reflect.hpp"

namespace coopt::reflect {

struct Reach {
  static constexpr std::uint64_t kUnbounded = ~std::uint64_t{0};

  std::uint64_t begin = kUnbounded;
  std::uint64_t end = 0;
  bool is_read = false;
};

struct DispatchFacts {
  SpecValues spec;
  std::array<std::uint32_t, 3> groups = {1, 1, 1};
  Bytes push_constants;
  std::uint32_t least_subgroup_size = 1;
  std::uint32_t most_subgroup_size = 128;
};

// By the slots of `module`'s resources. One that is absent is not touched. The answer is empty if
// the kernel takes too long to follow. `module` is what Reflect gives for these words and
// constants.
std::optional<std::map<Slot, Reach>> FindReach(std::span<const std::uint32_t> words,
                                               const ModuleInfo& module,
                                               const DispatchFacts& facts);

}  // namespace coopt::reflect

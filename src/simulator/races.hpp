// Finds data races, from the accesses to one word that a later one could still race with.
#pragma once

#include <optional>

#include "src/simulator/ordering.hpp"

namespace coopt::simulator {

struct Use {
  enum Sharing : std::uint8_t {
    kPrivate,
    kNonPrivate,  // It needs a barrier to make it available or visible.
    kCoherent,    // It does that itself.
    kAtomic,
  };

  Accessor accessor;
  std::uint32_t step;
  bool writes;
  Sharing sharing;
};

struct Touch {
  Use use;
  std::uint32_t workgroup;  // In the order in which they run.
  Time time;
  std::uint8_t bytes;  // A mask, within the word.
};

struct Race {
  const char* problem;
  Touch earlier;
};

struct RaceRules {
  bool matrices_keep_order;
  // Atomics could order one workgroup after another, which is not followed.
  bool workgroups_may_synchronize;
};

// Adds `touch` to the word's history, and drops what that makes redundant.
std::optional<Race> Record(std::vector<Touch>& history, const Touch& touch, MemoryKind kind,
                           const Ordering& ordering, const RaceRules& rules);

}  // namespace coopt::simulator

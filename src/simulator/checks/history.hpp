// The accesses to one word that a later one could still race with.
#pragma once

#include <functional>
#include <optional>

#include "src/simulator/checks/ordering.hpp"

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
  bool is_device_wide = false;  // An atomic whose scope takes in other workgroups.

  bool operator==(const Use&) const = default;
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

// What is wrong with the new access, given an earlier one to the same bytes of which one writes; or
// null.
using Judge = std::function<const char*(const Touch& earlier)>;

// Adds `touch` to the word's history, and drops what that makes redundant.
std::optional<Race> Record(std::vector<Touch>& history, const Touch& touch, const Judge& judge);

}  // namespace coopt::simulator

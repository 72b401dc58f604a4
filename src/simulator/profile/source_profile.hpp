// What each access of a kernel costs, and what never ran. These are counts, not timings.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "coopt/result.hpp"

namespace coopt::simulator {

// A change to the kernel, with what it makes of one of the counts.
struct Remedy {
  enum Measure { kRuns, kSectors, kConflicts };

  std::string change;
  Measure measure = kRuns;
  std::uint64_t before = 0;
  std::uint64_t after = 0;
};

struct AccessProfile {
  Site site;
  std::string array;
  std::string kind;  // "load", "matrix store"
  bool is_shared = false;
  std::uint64_t runs = 0;   // One for each subgroup, each time.
  std::uint32_t width = 0;  // The bytes of one invocation, or of a whole matrix.
  // Of buffers: the 32-byte sectors that it touched, and the fewest that hold as many bytes.
  std::uint64_t sectors = 0;
  std::uint64_t fewest_sectors = 0;
  std::uint64_t conflicts = 0;
  std::uint64_t needless_runs = 0;  // That accesses of 16 bytes would save.
  std::vector<Remedy> remedies;
  bool has_known_banks = true;  // Not so for atomics and tensors.

  std::uint64_t waste() const { return sectors - fewest_sectors + conflicts + needless_runs; }
};

struct LineProfile {
  std::string file;
  std::uint32_t line = 0;
  std::uint64_t runs = 0;  // Of its most frequent instruction.
};

struct SourceProfile {
  std::vector<AccessProfile> accesses;  // That ran. The most wasteful comes first.
  std::vector<LineProfile> lines;       // That have code, by file and number.
};

}  // namespace coopt::simulator

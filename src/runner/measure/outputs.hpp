// Compares the buffers of two runs.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "src/runner/measure/plan.hpp"

namespace coopt::runner {

struct Difference {
  std::string buffer;
  std::uint64_t offset = 0;
  std::string element;  // "f32[12]", "scale", or "byte 7" where the module declares nothing.
  std::string expected;
  std::string actual;
};

struct Differences {
  static constexpr std::size_t kShown = 8;

  std::uint64_t count = 0;        // Elements that do not match.
  std::uint64_t tolerated = 0;    // Elements that match by the tolerance only.
  std::uint64_t nans = 0;         // Of `count`, those whose actual value is NaN.
  std::uint64_t infinities = 0;   // And those where it is infinite.
  std::vector<Difference> first;  // By buffer and offset.

  // Of another run, without forgetting that this one needed the tolerance.
  void Take(Differences other) {
    other.tolerated = std::max(other.tolerated, tolerated);
    *this = std::move(other);
  }
};

// What lies of the field from `start` on, with its offset counted from there.
std::optional<reflect::Field> RestOf(reflect::Field field, std::uint64_t start);

// Without a tolerance every bit counts. With one, floats may differ within it and all NaNs match.
Differences FindDifferences(const std::vector<BufferLabel>& labels,
                            const std::vector<Bytes>& expected, const std::vector<Bytes>& actual,
                            const std::optional<Tolerance>& tolerance);

// The same for the part of one buffer that starts at `start`. Elements that it cuts count as bytes.
void AddDifferences(const BufferLabel& label, std::uint64_t start, const Bytes& expected,
                    const Bytes& actual, const std::optional<Tolerance>& tolerance,
                    Differences& differences);

}  // namespace coopt::runner

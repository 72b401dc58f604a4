#pragma once

#include <bit>
#include <cstdint>

namespace coopt::simulator {

// Some invocations of one subgroup. A loop over it gives their numbers, in order.
struct Lanes {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  static constexpr Lanes Below(std::uint32_t count) {
    const auto ones = [](std::uint32_t bits) { return bits >= 64 ? ~0ULL : (1ULL << bits) - 1; };
    return {ones(count), count > 64 ? ones(count - 64) : 0};
  }
  static constexpr Lanes Only(std::uint32_t lane) {
    return lane < 64 ? Lanes{1ULL << lane, 0} : Lanes{0, 1ULL << (lane - 64)};
  }

  bool operator==(const Lanes&) const = default;
  Lanes operator|(Lanes other) const { return {low | other.low, high | other.high}; }
  Lanes operator&(Lanes other) const { return {low & other.low, high & other.high}; }
  Lanes operator-(Lanes other) const { return {low & ~other.low, high & ~other.high}; }
  Lanes& operator|=(Lanes other) { return *this = *this | other; }
  Lanes& operator-=(Lanes other) { return *this = *this - other; }

  bool empty() const { return (low | high) == 0; }
  bool Has(std::uint64_t lane) const {
    return lane < 128 && !(*this & Only(static_cast<std::uint32_t>(lane))).empty();
  }
  std::uint32_t size() const { return std::popcount(low) + std::popcount(high); }
  std::uint32_t first() const {
    return low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(high);
  }
  // A component of a ballot.
  std::uint32_t Word(std::uint32_t index) const {
    return static_cast<std::uint32_t>((index < 2 ? low : high) >> index % 2 * 32);
  }

  // It is its own iterator: what is left to visit.
  Lanes begin() const { return *this; }
  static Lanes end() { return {}; }
  std::uint32_t operator*() const { return first(); }
  void operator++() {
    if (low != 0) {
      low &= low - 1;
    } else {
      high &= high - 1;
    }
  }
};

}  // namespace coopt::simulator

// Finds the padding of a shared array that leaves its accesses the fewest bank conflicts.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <utility>

#include "src/simulator/profile/banks.hpp"

namespace coopt::simulator {

// The footprints of one access, each with how often it came.
class Footprints {
 public:
  void Add(const Footprint& footprint);

  bool is_whole() const { return is_whole_; }
  const auto& all() const { return counted_; }

 private:
  std::unordered_map<std::uint64_t, std::pair<Footprint, std::uint64_t>> counted_;
  bool is_whole_ = true;  // There were not too many to keep.
};

struct SharedAccess {
  const Step& step;
  const Footprints& footprints;
  AccessProfile& profile;
};

// Gives a remedy to those that gain, of all accesses of one array.
void SuggestPadding(std::span<const SharedAccess> accesses, const Machine& machine);

}  // namespace coopt::simulator

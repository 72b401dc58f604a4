// When a dispatch is the very launch on which a winner was checked. The tuner writes what the layer
// tests.
#pragma once

#include <array>
#include <optional>
#include <set>
#include <span>
#include <string>

#include "coopt/profile.hpp"
#include "src/reflect/reflect.hpp"

namespace coopt::formats {

// Why the layer cannot tell one of the module's launches from another, or nothing.
std::string WhyOpaque(const reflect::ModuleInfo& module);

// Those that a winner must list.
std::vector<reflect::Slot> UsedSlots(const reflect::ModuleInfo& module);

// Makes a winner's `call`.
class CallHasher {
 public:
  CallHasher(const reflect::ModuleInfo& module, const std::set<std::string>& robustness,
             const std::set<std::string>& flags);

  // Push constants that are left out are 0, and bytes between them do not count.
  std::uint64_t operator()(const std::array<std::uint32_t, 3>& groups,
                           std::span<const std::uint8_t> push) const;

 private:
  reflect::Bytes mask_;
  bool has_gaps_;
  std::uint64_t seed_;
};

// Where a binding lies.
struct Placement {
  std::uint64_t memory = 0;  // Equal for those that may overlap.
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

// Of a winner's bindings, groups and subgroup size, so that no edit of those goes unnoticed.
std::uint64_t SealOf(const Profile::LaunchWinner& launch);

// Makes a winner's `memory`, from a placement for each of its bindings. Empty if one has the wrong
// size.
std::optional<std::uint64_t> HashMemory(std::uint64_t seal,
                                        std::span<const Profile::Binding> bindings,
                                        std::span<const Placement> placements);

}  // namespace coopt::formats

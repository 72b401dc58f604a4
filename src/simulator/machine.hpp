// What all subgroups of a dispatch share.
#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "src/simulator/bindings.hpp"
#include "src/simulator/faults.hpp"
#include "src/simulator/observer.hpp"

namespace coopt::simulator {

struct Machine {
  Machine(const Code& its_code, const Settings& its_settings)
      : code(its_code), settings(its_settings), faults(code) {}

  template <typename... Parameters, typename... Values>
  void Tell(void (Observer::*event)(Parameters...), Values&&... values) const {
    for (const auto& observer : observers) (*observer.*event)(values...);
  }

  // Whether the access may leave its buffer.
  bool IsRobust(const Value& pointer, Address address, bool is_matrix) const {
    return (is_matrix ? settings.robust_matrices : settings.robust_buffers) &&
           memory.WindowOf(address).is_bound &&
           pointer.type->storage != spv::StorageClass::PhysicalStorageBuffer;
  }

  const Code& code;
  const Settings& settings;
  FaultLog faults;
  Memory memory;
  Bindings bindings;
  std::vector<std::unique_ptr<Observer>> observers;
  std::vector<std::vector<Observer*>> watchers;  // By step.

  std::uint32_t workgroup = 0;  // From 1, in the order in which they run.
  std::string workgroup_name;
  std::uint64_t steps_left = 0;                                          // For this workgroup.
  std::unordered_map<const Type*, std::vector<std::uint32_t>> dealings;  // See dealing.hpp.
  std::vector<Piece> pieces;                                             // Room for one access.
};

}  // namespace coopt::simulator

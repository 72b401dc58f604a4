// Gives a launch's buffers, and the module's shared variables, their places in memory.
#pragma once

#include "src/simulator/memory.hpp"

namespace coopt::simulator {

struct Bindings {
  std::vector<Memory::StorageId> buffers;           // In the launch's order.
  std::vector<std::pair<Value, Address>> pointers;  // Of the variables that are not in registers.
};

Bindings Bind(const Code& code, const reflect::Launch& launch,
              std::span<const std::string> buffer_names, Memory& memory);

}  // namespace coopt::simulator

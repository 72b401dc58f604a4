// A function's blocks in an order that follows its structure.
#pragma once

#include <unordered_map>
#include <vector>

#include "src/ir/instruction.hpp"

namespace coopt::reflect {

// Each loop is a run of positions that starts with its header, and its merge block comes next.
struct Flow {
  struct Loop {
    std::size_t end = 0;            // The position of its merge block.
    std::vector<ir::Id> outliving;  // Its values that are used after it.
  };

  explicit Flow(const ir::Function& function);

  std::vector<const ir::Block*> blocks;
  std::unordered_map<ir::Id, std::size_t> positions;  // By label.
  std::unordered_map<std::size_t, Loop> loops;        // By the position of the header.
};

}  // namespace coopt::reflect

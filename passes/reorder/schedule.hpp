// Plans to bring the multiply-adds that use one tile together, so that the tile dies early. A chain
// of them on one accumulator moves as a whole and keeps its order, so results keep their bits.
//
//   s0 += q0 * k        s0 += q0 * k        `s1 += q1 * k` moves up to the last user of k. Where
//   ...                 s1 += q1 * k        its operands come too late for that, the earlier user
//   s1 += q1 * k        ...                 moves down instead, and the tile's load with it.
//
// Instructions move only between blocks that run equally often, so the same invocations run them.
#pragma once

#include "passes/support/reuses.hpp"

namespace coopt::passes {

struct Schedule {
  // Beside the instruction that stands at `position` now: after it, before it, or with 0, in its
  // stead.
  struct Order {
    std::int64_t position;
    std::int64_t offset = 0;

    auto operator<=>(const Order&) const = default;
  };
  struct Slot {
    Block* block;
    Order order;
  };

  std::map<std::uint32_t, Slot> moves;  // By position.
  std::vector<const Reuse*> reuses;     // Those that the moves have made cheap.

  Slot SlotOf(const Instruction& instruction) const {
    if (instruction.block == nullptr) return {nullptr, {-1}};
    const auto moved = moves.find(instruction.position);
    return moved != moves.end() ? moved->second : Slot{instruction.block, {instruction.position}};
  }
};

struct Freedom {
  bool up;
  bool down;
  // Otherwise only past barriers. Elsewhere drivers schedule well, unless registers are short.
  bool past_branches;
  // Mesa's compilers reuse tiles of read-only buffers by themselves, and schedule their loads far
  // ahead.
  bool read_only_tiles;
};

Schedule PlanSchedule(FunctionAnalyses& analyses, std::span<const Reuse> reuses, Freedom freedom);

}  // namespace coopt::passes

// About how many memory instructions a GPU spends on an access, and on one trip of a loop.
#pragma once

#include "passes/support/context.hpp"

namespace coopt::passes {

// The numbers of a matrix type that one invocation holds.
std::uint64_t ElementsHeld(const ir::Module& module, const Instruction& matrix,
                           const GpuModel& gpu);

// Whether the tile is an A or a B.
bool IsOperand(const ir::Module& module, const Access& access);

// Whether the numbers that an invocation holds of the tile lie side by side in memory.
bool IsAlongLanes(const ir::Module& module, const Access& access);

std::uint64_t InstructionsFor(const ir::Module& module, const Access& access, const GpuModel& gpu);

// Whether a driver may unroll it, or it runs only once.
bool IsShort(FunctionAnalyses& analyses, const Loop& loop);

// The innermost loop that is not short, from `loop` outward, or null. The code of the short ones
// counts with its own.
const Loop* RolledLoopFrom(FunctionAnalyses& analyses, const Loop* loop);

// How often the block runs in one trip of `loop`, which holds it, or in the function if that is
// null. A loop whose trips no constant bounds counts as one.
std::uint64_t RunsPerTrip(FunctionAnalyses& analyses, const Block& block, const Loop* loop);

// Of shared memory and buffers, on all paths together.
std::uint64_t TrafficOf(FunctionAnalyses& analyses, const Loop* loop, const GpuModel& gpu);

}  // namespace coopt::passes

// What is chosen for a program before its statements: its memory, constants and dialect.
#pragma once

#include "tests/differential/operands.hpp"

namespace coopt::differential {

// A program with declarations, and no functions yet.
Program ChooseSetting(Random& random, std::uint32_t subgroup_size);
// The memory that its statements may write. Few views make many conflicts.
std::vector<View> ChooseViews(const Program& program, Random& random);
// What every function may use.
Scope GlobalScope(const Program& program, Random& random);

}  // namespace coopt::differential

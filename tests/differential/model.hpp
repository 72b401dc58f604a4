// Runs a program's control flow and addresses for all invocations, though not its tiles, to find
// undefined behavior. The generator can then be careless, and the shrinker drop anything.
#pragma once

#include <optional>
#include <vector>

#include "tests/differential/program.hpp"

namespace coopt::differential {

struct Fault {
  std::vector<Statement*> path;  // The statement at fault is last, after those that enclose it.
  // For a data race: the narrowest barrier that could order the two accesses, and their memory.
  std::optional<Level> race;
  bool in_shared_memory = false;
};

// The first data race, access out of bounds, divergent matrix access or barrier, or overlong loop.
std::optional<Fault> FindFault(Program& program);

}  // namespace coopt::differential

// Optimizes a program in many ways, validates each result, and compares what it computes.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "tests/differential/program.hpp"

namespace coopt::differential {

struct CheckOptions {
  std::uint32_t seed = 0;  // Chooses the pass orders and the debug information.
  bool execute = true;
  std::string only;  // If not empty, the one configuration to try.
};

struct Verdict {
  std::string failure;  // Empty if all is well.
  // spirv-coopt's flags for the configuration that failed. Empty if the unoptimized program did,
  // which is a fault of the generator or the driver.
  std::string configuration;
  std::string skipped;  // Why nothing could be executed.
  std::uint32_t executions = 0;
  std::map<std::string, std::uint32_t> rewrites;  // Summed over the configurations.
};

// Works in a child process, so that a crash or a hang is one more failure. The caller must not
// have started threads, as opening a Vulkan device does.
Verdict Check(const Program& program, const CheckOptions& options);

// Drops statements and barriers for as long as the program stays free of undefined behavior and
// fails in the same way. Returns the last verdict.
Verdict Shrink(Program& program, CheckOptions options, Verdict verdict);

// The program with comments that say how it failed and how to run it.
std::string Describe(const Program& program, const CheckOptions& options, const Verdict& verdict);

}  // namespace coopt::differential

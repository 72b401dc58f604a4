// Optimizes a program in many ways, validates each result, and compares what it computes.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "tests/differential/program.hpp"

namespace coopt::differential {

// Which modules run on lavapipe. The simulator runs all.
enum class Driver {
  kNever,
  kSample,  // One output: half of the time the first, and for a staging kernel always.
  kAlways,
};

struct CheckOptions {
  std::uint32_t seed = 0;  // Chooses the pass orders and the debug information.
  Driver driver = Driver::kAlways;
  std::uint32_t subgroup_size = kLavapipeSubgroupSize;
  bool staging = false;  // The programs of staging.hpp, for the passes that only tuning runs.
  std::string only;      // If not empty, the one configuration to try.
};

enum class Topic {
  kTrait,            // Of the program.
  kRewrite,          // By "pass.reason", in any configuration.
  kPipelineRewrite,  // The same, in the whole pipeline.
  kTarget,           // That the whole pipeline ran for.
  kRefusal,          // Of a rewrite, for lack of that target's registers.
};

struct Verdict {
  std::string failure;  // Empty if all is well.
  // The flags of the configuration that failed. Empty if the unoptimized program did,
  // which is a fault of the generator or the driver.
  std::string configuration;
  std::string skipped;          // Why nothing could be executed.
  std::uint32_t simulated = 0;  // Modules, each in both orders of the subgroups.
  std::uint32_t executed = 0;
  // It gave other bytes than the simulator before any optimization, so it cannot judge this one.
  bool driver_disagrees = false;
  std::map<std::pair<Topic, std::string>, std::uint32_t> counts;
};

Program ProgramOf(const CheckOptions& options);

// Works in a child process, so that a crash or a hang is one more failure. The caller must not
// have started threads, as opening a Vulkan device does.
Verdict Check(const Program& program, const CheckOptions& options);

// The same for the programs of `count` seeds from `options.seed` on, many to a process and
// `jobs` processes at a time. They are reported in order.
void CheckSeeds(const CheckOptions& options, std::uint32_t count, std::uint32_t jobs,
                const std::function<void(const CheckOptions&, const Verdict&)>& report);

// Drops statements, barriers and shapes for as long as the program stays free of undefined behavior
// and fails in the same way. Returns the last verdict.
Verdict Shrink(Program& program, CheckOptions options, Verdict verdict);

// The program with comments that say how it failed and how to run it.
std::string Describe(const Program& program, const CheckOptions& options, const Verdict& verdict);

}  // namespace coopt::differential

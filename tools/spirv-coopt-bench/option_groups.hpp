// The flags of spirv-coopt-bench, in the groups that its commands are made of.
#pragma once

#include <CLI/CLI.hpp>

#include "tools/spirv-coopt-bench/arguments.hpp"

namespace coopt::bench {

void AddModules(CLI::App& app, Arguments& arguments);
void AddToleranceOptions(CLI::App& app, Arguments& arguments);
void AddSpaceOptions(CLI::App& app, Arguments& arguments);
void AddLaunchOptions(CLI::App& app, Arguments& arguments);
void AddOutputOptions(CLI::App& app, Arguments& arguments);
void AddValidatorOptions(CLI::App& app, Arguments& arguments);
void AddOptimizerOptions(CLI::App& app, Arguments& arguments);
void AddDeviceOptions(CLI::App& app, Arguments& arguments);
void AddRunOptions(CLI::App& app, Arguments& arguments);
void AddSuiteOptions(CLI::App& app, Arguments& arguments);
void AddTuneOptions(CLI::App& app, Arguments& arguments);
void AddSimulatorOptions(CLI::App& app, Arguments& arguments);
void AddRecordingOptions(CLI::App& app, Arguments& arguments);
void AddProgramOptions(CLI::App& app, Arguments& arguments);
void AddWholeRunOptions(CLI::App& app, Arguments& arguments);
void AddExecOptions(CLI::App& app, Arguments& arguments);

}  // namespace coopt::bench

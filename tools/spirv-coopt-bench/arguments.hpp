#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "coopt/options.hpp"
#include "src/formats/recording.hpp"
#include "src/simulator/simulator.hpp"

namespace coopt::bench {

enum class Command {
  kCompare,
  kInit,
  kStats,
  kSuite,
  kTune,
  kDevices,
  kRecord,
  kRun,
  kCheck,
  kExec
};

// The --target that stands for the one that fits the device.
inline constexpr const char* kAutoTarget = "auto";

// The command line, with its values still as text where a module says how to read them.
struct Arguments {
  Command command = Command::kCompare;
  std::string first_module;
  std::string second_module;
  std::vector<std::string> labels;

  std::string device;
  bool validate = false;
  std::optional<double> timeout;

  std::string workload;
  std::string groups;
  std::string push;
  std::vector<std::string> specs;
  std::string entry_point;
  std::optional<std::uint32_t> subgroup_size;
  std::uint32_t default_subgroup_size = 0;  // Where neither a flag nor the workload gives one.
  std::optional<std::uint64_t> seed;
  std::optional<double> absolute_tolerance;
  std::optional<double> relative_tolerance;

  std::vector<std::string> targets = {"generic"};
  bool has_given_target = false;
  Options optimizer;  // But for its target and constants.
  bool late_spec = false;
  bool final_spec = false;
  bool stock = false;

  std::optional<double> seconds;
  bool json = false;
  bool all_statistics = false;
  std::string listings_folder;
  std::string output;
  std::string flags_file;
  bool estimate = false;
  std::vector<std::string> spaces;
  std::vector<std::string> varied;  // Each NAME=V,V...
  std::vector<std::string> required;
  bool data_steers_control = false;

  std::string json_file;
  std::uint64_t sample = 0;
  std::uint64_t step_limit = simulator::kDefaultStepLimit;
  std::string mapping;
  std::string order;
  bool strict = false;
  bool only_added = false;
  std::vector<std::uint32_t> subgroup_sizes;
  std::vector<std::string> special;   // Each [NAME=]VALUE,...
  std::vector<std::string> expected;  // Each NAME=FILE.
  std::string save_folder;

  std::vector<std::string> names;
  std::vector<std::string> algorithms;
  bool short_suite = false;
  bool list = false;
  bool resume = false;
  bool restart = false;
  std::string size;
  std::string export_folder;

  std::vector<std::string> program;
  std::string recording;  // The folder, in place of a module.
  std::uint32_t limit_mebibytes = formats::kDefaultRecordingMebibytes;
  double budget = 120;
  std::string html;
  std::string profile;
  bool tunes = false;
  std::optional<std::uint32_t> runs;  // With 0, the verdict is from replay.
  std::vector<std::string> metrics;
  std::vector<std::string> variables;  // Each NAME=VALUE.
  std::string own_name;                // As it was started.

  std::vector<std::string> warnings;  // About the command line itself.
};

// Empty after --help or --version has been answered. Throws std::runtime_error.
std::optional<Arguments> ParseArguments(int argc, char** argv);

}  // namespace coopt::bench

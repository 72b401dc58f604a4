#pragma once

#include <optional>
#include <string>
#include <vector>

#include "coopt/facts.hpp"
#include "src/formats/workload.hpp"
#include "src/io/spec.hpp"

namespace coopt::cli {

enum class ModuleFormat { kByName, kBinary, kAssembly };
enum class ReportFormat { kNone, kText, kAll, kJson };

struct Arguments {
  std::vector<std::string> inputs;
  std::string output;  // Empty if the modules are only reported on.
  bool output_is_folder = false;
  ModuleFormat format = ModuleFormat::kByName;
  bool raw_ids = false;

  ReportFormat remarks = ReportFormat::kNone;
  ReportFormat stats = ReportFormat::kNone;
  bool print_analysis = false;
  bool print_all = false;
  bool time_report = false;
  std::string report;  // Empty means a standard stream.

  unsigned jobs = 1;
  Options options;
  io::Specs specs;
  PipelineFacts facts = {.constants_are_final = false};
  formats::Workload workload;               // Without the constants that --spec overrides.
  std::vector<std::string> settings_files;  // The workload and those of -Oconfig.
};

// Empty after it has answered --help or --version. Throws io::Error on a mistake.
std::optional<Arguments> ParseArguments(int argc, char** argv);

}  // namespace coopt::cli

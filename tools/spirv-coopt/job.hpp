// The work on one module.
#pragma once

#include <string>
#include <vector>

#include "coopt/result.hpp"
#include "tools/spirv-coopt/arguments.hpp"

namespace coopt::cli {

struct Job {
  std::string input;
  std::string output;  // Empty if nothing is written.
  bool writes_assembly = false;

  // Filled by RunJob(). Messages name the file.
  std::string error;
  std::vector<std::string> warnings;
  Result result;         // Without its words.
  std::string analyses;  // For --print-analysis.

  bool ok() const { return error.empty(); }
};

// One job for each input. Throws io::Error if their outputs would destroy each other.
std::vector<Job> PlanJobs(const Arguments& arguments);

// Reads, optimizes and writes. A failure ends in Job::error.
void RunJob(const Arguments& arguments, Job& job);

}  // namespace coopt::cli

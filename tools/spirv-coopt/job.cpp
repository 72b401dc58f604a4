#include "tools/spirv-coopt/job.hpp"

#include <unistd.h>

#include <filesystem>
#include <map>
#include <utility>

#include "coopt/coopt.hpp"
#include "tools/common/file.hpp"
#include "tools/common/module.hpp"

namespace coopt::cli {
namespace {

namespace fs = std::filesystem;

std::string NameInFolder(const std::string& input, bool assembly) {
  if (input == "-") throw io::Error("standard input has no name to use in an output folder");
  fs::path name = fs::path(input).filename();
  if (name.extension() == ".spv" || name.extension() == ".spvasm") name = name.stem();
  return name.string() + (assembly ? ".spvasm" : ".spv");
}

// Equal for two names of one file, whether or not it exists yet.
fs::path Identity(const std::string& path) {
  std::error_code error;
  fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? fs::path(path) : resolved;
}

void CheckCollisions(const std::vector<Job>& jobs, const std::string& report) {
  std::map<fs::path, const Job*> writers;
  for (const Job& job : jobs) {
    if (job.output.empty() || job.output == "-") continue;
    const auto [other, is_new] = writers.emplace(Identity(job.output), &job);
    if (!is_new) {
      throw io::Error(other->second->input + " and " + job.input + " would both be written to " +
                      job.output + "; rename one, or run them apart");
    }
  }
  const bool report_is_file = !report.empty() && report != "-";
  for (const Job& job : jobs) {
    const fs::path input = job.input == "-" ? fs::path() : Identity(job.input);
    const auto writer = writers.find(input);
    if (writer != writers.end() && writer->second != &job) {
      throw io::Error("the output for " + writer->second->input + " would replace " + job.input);
    }
    const bool replaces_module =
        report_is_file && (Identity(report) == input || writers.contains(Identity(report)));
    if (replaces_module || (io::IsStandardOutput(report) && io::IsStandardOutput(job.output))) {
      throw io::Error("--report " + report + " is also a module's file; choose another");
    }
  }
}

void Write(const Arguments& arguments, const Job& job, std::span<const std::uint32_t> words) {
  if (job.writes_assembly) {
    const io::Ids ids = arguments.raw_ids ? io::Ids::kNumeric : io::Ids::kFriendly;
    io::WriteFile(job.output, io::Disassemble(words, ids));
  } else {
    io::WriteFile(job.output, io::AsBytes(words));
  }
}

}  // namespace

std::vector<Job> PlanJobs(const Arguments& arguments) {
  const bool named_assembly = !arguments.output_is_folder && arguments.output.ends_with(".spvasm");
  const bool assembly = arguments.format == ModuleFormat::kAssembly ||
                        (arguments.format == ModuleFormat::kByName && named_assembly);
  if (!assembly && io::IsStandardOutput(arguments.output) && isatty(STDOUT_FILENO)) {
    throw io::Error("a binary module is not written to a terminal; redirect it, or add -S");
  }
  std::vector<Job> jobs;
  for (const std::string& input : arguments.inputs) {
    fs::path output = arguments.output;
    if (arguments.output_is_folder) output /= NameInFolder(input, assembly);
    jobs.push_back({.input = input, .output = output, .writes_assembly = assembly});
  }
  CheckCollisions(jobs, arguments.report);
  return jobs;
}

void RunJob(const Arguments& arguments, Job& job) {
  const std::string prefix = io::InputName(job.input) + ": ";
  try {
    const Options& options = arguments.options;
    const std::vector<std::uint32_t> input = io::ReadModule(job.input, options.target_env);
    job.result = Optimize(input, options);
    if (!job.result.ok()) throw io::Error(prefix + job.result.error);
    if (arguments.print_analysis) job.analyses = DescribeAnalyses(input, options);
    const std::vector<std::uint32_t> words = std::exchange(job.result.words, {});
    for (const Remark& remark : job.result.remarks) {
      if (remark.reason == "unknown-spec-id") job.warnings.push_back(prefix + remark.message);
    }
    if (!job.output.empty()) Write(arguments, job, words);
  } catch (const io::Error& error) {
    job.error = error.what();
  } catch (const std::exception& error) {
    job.error = prefix + error.what();
  }
}

}  // namespace coopt::cli

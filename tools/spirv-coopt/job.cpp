#include "tools/spirv-coopt/job.hpp"

#include <filesystem>
#include <map>
#include <sstream>
#include <utility>

#include "coopt/coopt.hpp"
#include "src/formats/settings.hpp"
#include "src/io/file.hpp"
#include "src/io/file_kind.hpp"
#include "src/io/module.hpp"
#include "src/io/text.hpp"
#include "src/platform/files.hpp"
#include "src/platform/self.hpp"
#include "tools/spirv-coopt/console.hpp"

namespace coopt::cli {
namespace {

namespace fs = std::filesystem;

// Standard error, for text that quotes a module. Each flush shows, so a crash loses none of it.
class SafeErrorBuffer : public std::stringbuf {
 public:
  ~SafeErrorBuffer() override { SafeErrorBuffer::sync(); }

 protected:
  int sync() override {
    PrintToStandardError(io::TerminalSafeLines(view()));
    str({});
    return 0;
  }
};

std::string NameInFolder(const std::string& input, bool assembly) {
  if (input == "-") throw io::Error("standard input has no name to use in an output folder");
  std::string name = fs::path(input).filename().string();
  if (io::HasExtension(name, ".spv") || io::HasExtension(name, ".spvasm"))
    name = fs::path(name).stem().string();
  return name + (assembly ? ".spvasm" : ".spv");
}

// Equal for two names of one file, whether or not it exists yet.
fs::path Identity(const std::string& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  return platform::FoldCase(error ? fs::path(path) : resolved);
}

void CheckCollisions(const std::vector<Job>& jobs, const Arguments& arguments) {
  const std::string& report = arguments.report;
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
  for (const std::string& file : arguments.settings_files) {
    if (writers.contains(Identity(file)) ||
        (report_is_file && Identity(report) == Identity(file))) {
      throw io::Error(file + " is an input, and would be replaced; choose another name");
    }
  }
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

Options OptionsFor(std::span<const std::uint32_t> words, const Arguments& arguments) {
  Options options = arguments.options;
  if (!arguments.workload.spec.empty()) {
    const reflect::SpecValues bits = ResolveSettings(arguments.workload, words).spec;
    // An id that the module lacks goes along for its warning.
    for (const auto& [id, setting] : arguments.workload.spec) {
      options.specializations[id] = bits.contains(id) ? SpecValue(bits.at(id)) : setting.text;
    }
  }
  for (const auto& [id, text] : formats::ResolveNames(arguments.specs, words))
    options.specializations[id] = text;
  return OptionsForPipeline(words, arguments.facts, std::move(options));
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
  const bool named_assembly =
      !arguments.output_is_folder && io::HasExtension(arguments.output, ".spvasm");
  const bool assembly = arguments.format == ModuleFormat::kAssembly ||
                        (arguments.format == ModuleFormat::kByName && named_assembly);
  if (!assembly && io::IsStandardOutput(arguments.output) && platform::StandardOutputIsTerminal()) {
    throw io::Error("a binary module is not written to a terminal; redirect it, or add -S");
  }
  std::vector<Job> jobs;
  for (const std::string& input : arguments.inputs) {
    fs::path output = arguments.output;
    if (arguments.output_is_folder) output /= NameInFolder(input, assembly);
    jobs.push_back({.input = input, .output = output.string(), .writes_assembly = assembly});
  }
  CheckCollisions(jobs, arguments);
  for (const Job& job : jobs) {
    if (!job.output.empty()) io::RequireReplaceable(job.output, io::FileKind::kModule);
  }
  if (!arguments.report.empty())
    io::RequireReplaceable(arguments.report, io::FileKind::kOptimizerReport);
  return jobs;
}

void RunJob(const Arguments& arguments, Job& job) {
  const std::string prefix = io::InputName(job.input) + ": ";
  try {
    const std::vector<std::uint32_t> input =
        io::ReadModule(job.input, arguments.options.target_env);
    Options options = OptionsFor(input, arguments);
    SafeErrorBuffer buffer;
    std::ostream standard_error(&buffer);
    if (arguments.print_all) options.print_all = &standard_error;
    if (arguments.time_report) options.time_report = &standard_error;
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

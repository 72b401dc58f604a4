#include <algorithm>
#include <filesystem>

#include "src/io/file.hpp"
#include "src/io/parallel.hpp"
#include "src/platform/self.hpp"
#include "tools/spirv-coopt/arguments.hpp"
#include "tools/spirv-coopt/console.hpp"
#include "tools/spirv-coopt/crash.hpp"
#include "tools/spirv-coopt/job.hpp"
#include "tools/spirv-coopt/report.hpp"

namespace coopt::cli {
namespace {

bool WantsJson(const Arguments& arguments) {
  return arguments.remarks == ReportFormat::kJson || arguments.stats == ReportFormat::kJson;
}

bool ReportsOnStandardError(const Arguments& arguments) {
  return arguments.report.empty() && io::IsStandardOutput(arguments.output);
}

void CreateFolder(const std::string& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw io::Error("cannot create the folder " + folder + ": " + error.message());
}

void RunJobs(const Arguments& arguments, std::vector<Job>& jobs) {
  // JSON holds the messages too, and has to stay alone on its stream.
  const bool quiet = WantsJson(arguments) && ReportsOnStandardError(arguments);
  Console console(jobs.size());
  io::ForEachInParallel(jobs.size(), arguments.jobs, [&](std::size_t index) {
    const CrashNotice notice(jobs[index].input, arguments.options);
    RunJob(arguments, jobs[index]);
    if (!quiet) console.JobEnded(jobs[index]);
  });
  console.AllEnded();
}

void WriteReports(const Arguments& arguments, std::span<const Job> jobs) {
  std::string report = TextReport(arguments, jobs);
  if (WantsJson(arguments)) {
    PrintToStandardError(report);
    report = JsonReport(arguments, jobs);
  } else if (std::ranges::none_of(jobs, &Job::ok)) {
    return;
  }
  if (ReportsOnStandardError(arguments)) {
    PrintToStandardError(report);
  } else {
    io::WriteFile(arguments.report.empty() ? "-" : arguments.report, report);
  }
}

bool Run(const Arguments& arguments) {
  std::vector<Job> jobs = PlanJobs(arguments);
  if (arguments.output_is_folder) CreateFolder(arguments.output);
  RunJobs(arguments, jobs);
  WriteReports(arguments, jobs);
  return std::ranges::all_of(jobs, &Job::ok);
}

}  // namespace
}  // namespace coopt::cli

int main(int argc, char** argv) {
  namespace cli = coopt::cli;
  coopt::platform::BeginProgram(argc, argv);
  try {
    const std::optional<cli::Arguments> arguments = cli::ParseArguments(argc, argv);
    return !arguments || cli::Run(*arguments) ? 0 : 1;
  } catch (const std::exception& error) {
    cli::PrintToStandardError(cli::Diagnostic("error", error.what()));
    return 1;
  }
}

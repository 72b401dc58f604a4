#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <new>

#include "src/runner/report/format.hpp"
#include "src/runner/report/report.hpp"
#include "tools/common/file.hpp"
#include "tools/common/module.hpp"
#include "tools/spirv-coopt-bench/console.hpp"
#include "tools/spirv-coopt-bench/inputs.hpp"
#include "tools/spirv-coopt-bench/tune.hpp"

namespace coopt::bench {
namespace {

namespace fs = std::filesystem;
using runner::Error;
using runner::Outcome;

constexpr int kEqual = 0, kFailed = 1, kDifferent = 2;

void Print(const std::string& text) {
  ClearProgress();
  io::WriteFile("-", text);
}

// The chosen device, for the length of a command.
class Session {
 public:
  explicit Session(const Arguments& arguments)
      : instance_(arguments.validate),
        device_(instance_, instance_.Select(arguments.device), Timeout(arguments)) {}
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { Finish(kFailed); }  // After an error, the layer may know more than the driver said.

  vulkan::Device& device() { return device_; }
  const vulkan::DeviceInfo& info() const { return device_.info(); }

  // Shows the validation layer's messages. Any of them turns success into failure.
  int Finish(int status) {
    const std::vector<std::string> messages = instance_.TakeMessages();
    for (const std::string& message : messages) Complain("error", "validation layer: " + message);
    return status == kEqual && !messages.empty() ? kFailed : status;
  }

 private:
  // A CPU driver compiles during the first dispatch, which is slow on a busy machine.
  double Timeout(const Arguments& arguments) const {
    return arguments.timeout.value_or(instance_.Select(arguments.device).is_cpu() ? 300 : 60);
  }

  vulkan::Instance instance_;
  vulkan::Device device_;
};

// Waking lavapipe's threads is noisier than a small launch is long. Call it before Vulkan starts.
void RunLavapipeOnOneThread() { setenv("LP_NUM_THREADS", "0", /*replace=*/0); }

void FitLavapipeTo(const runner::Workload& workload) {
  constexpr double kFewGroups = 64;
  const auto [x, y, z] = workload.groups;
  if (1.0 * x * y * z <= kFewGroups) RunLavapipeOnOneThread();
}

int StatusOf(Outcome outcome) {
  if (outcome == Outcome::kEqual) return kEqual;
  return outcome == Outcome::kDifferent ? kDifferent : kFailed;
}

int Compare(const Arguments& arguments) {
  const runner::Workload workload = ReadWorkload(arguments);
  FitLavapipeTo(workload);
  Session session(arguments);
  const auto variants = ReadVariants(arguments, workload, session.info());
  ShowProgress("preparing the device", false);
  const runner::Comparison comparison =
      runner::Compare(session.device(), variants, workload,
                      {.timing = TimingOptions(arguments),
                       .progress = [](const std::string& step) { ShowProgress(step, false); }});
  Print(arguments.json ? ComparisonJson(session.info(), comparison)
                       : ComparisonText(session.info(), comparison));
  if (StatusOf(comparison.outcome) == kFailed) {
    Complain("error", comparison.outcome == Outcome::kWroteNothing
                          ? "the kernel wrote nothing"
                          : "the kernel differs from itself between runs");
  }
  return session.Finish(StatusOf(comparison.outcome));
}

int Init(const Arguments& arguments) {
  const std::string output = arguments.output.empty() ? "-" : arguments.output;
  if (!io::IsStandardOutput(output) && fs::is_regular_file(output)) {
    throw Error(output + " exists and may hold your edits; remove it or choose another name");
  }
  const runner::Workload given = ReadWorkload(arguments);
  const runner::Words words = ReadVariant(arguments.first_module).words;
  const auto module = vulkan::Reflect(words, ResolveSettings(given, words).spec, given.entry_point);
  io::WriteFile(output, FormatWorkload(StartingWorkload(given, module)));
  return kEqual;
}

int Stats(const Arguments& arguments) {
  const runner::Workload workload = ReadWorkload(arguments);
  Session session(arguments);
  const auto variants = ReadVariants(arguments, workload, session.info());
  ShowProgress("compiling", false);
  const auto estimates = EstimateVariants(session.device(), variants, workload);
  if (estimates[0].statistics.empty()) {
    throw Error(session.info().name + " gives no statistics; tools/mesa runs GPUs' compilers here");
  }
  Print(arguments.json ? EstimatesJson(session.info(), estimates)
                       : EstimatesText(session.info(), estimates, arguments.all_statistics));
  return session.Finish(kEqual);
}

int Tune(const Arguments& given) {
  CheckTuningOutputs(given);
  const runner::Workload workload = ReadWorkload(given);
  FitLavapipeTo(workload);
  Session session(given);
  const Arguments arguments = ResolveTargets(given, session.info());
  const runner::Tuning tuning = TuneOnDevice(arguments, workload, session.device());
  const int status = session.Finish(kEqual);
  if (status != kEqual) return status;
  WriteChoice(arguments, tuning.choice());
  for (const runner::Trial& trial : tuning.trials) {
    if (trial.standing != runner::Standing::kWrongOutputs) continue;
    Complain("warning", "the outputs differ from the original's with " +
                            runner::CommandLine(trial.candidate.flags));
  }
  Print(arguments.json ? TuningJson(session.info(), arguments.targets, tuning)
                       : TuningText(session.info(), tuning));
  return kEqual;
}

void MakeFolder(const std::string& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw Error("cannot create the folder " + folder + ": " + error.message());
}

int Export(const std::vector<runner::SuiteEntry>& entries, const runner::Fit& fit,
           const std::string& folder) {
  MakeFolder(folder);
  int status = kFailed;
  for (const runner::SuiteEntry& entry : entries) {
    try {
      const runner::FittedWorkload fitted = entry.fit(fit);
      const std::string stem = fs::path(folder) / entry.name;
      io::WriteFile(stem + ".spv", io::AsBytes(runner::LoadShader(fitted.module)));
      io::WriteFile(stem + ".json", FormatWorkload(fitted.workload));
      status = kEqual;
    } catch (const vulkan::Unsupported& error) {
      Complain("warning", "skipping " + entry.name + ": " + error.what());
    }
  }
  return status;
}

int StatusOf(const runner::SuiteResult& suite) {
  int status = kEqual;
  bool ran = false;
  for (const runner::WorkloadResult& result : suite.workloads) {
    if (!result.skipped.empty()) continue;
    ran = true;
    if (result.Status() != "equal") Complain("error", result.name + ": " + NoteOn(result));
    status = std::max(status, result.comparison ? StatusOf(result.comparison->outcome) : kFailed);
  }
  if (!ran) throw Error(suite.device->name + " can run none of these workloads");
  return status;
}

int Suite(const Arguments& arguments) {
  if (arguments.targets.size() > 1) throw Error("suite takes one --target");
  const auto entries =
      runner::SelectEntries({arguments.names, arguments.algorithms, arguments.short_suite});
  if (arguments.list) {
    std::vector<std::vector<std::string>> rows;
    rows.reserve(entries.size());
    for (const runner::SuiteEntry& entry : entries) rows.push_back({entry.name, entry.description});
    Print(runner::Table(rows));
    return kEqual;
  }
  if (arguments.size != "large") RunLavapipeOnOneThread();
  Session session(arguments);
  const bool small = arguments.size.empty() ? session.info().is_cpu() : arguments.size == "small";
  if (!arguments.export_folder.empty()) {
    return Export(entries, {session.info(), small}, arguments.export_folder);
  }
  if (!arguments.output.empty()) MakeFolder(arguments.output);  // Fail before the long part.
  const std::string target = ResolveTargets(arguments, session.info()).targets[0];
  const runner::SuiteResult suite = RunSuite(
      session.device(), entries,
      {small, OptimizerOptions(arguments, target), arguments.late_spec, TimingOptions(arguments),
       [](const std::string& step) { ShowProgress(step, true); }});
  Print(SuiteText(suite));
  if (!arguments.output.empty()) {
    const std::string stem = fs::path(arguments.output) / "suite";
    io::WriteFile(stem + ".json", SuiteJson(suite));
    io::WriteFile(stem + ".csv", SuiteCsv(suite));
    io::WriteFile(stem + ".html", SuiteHtml(suite));
  }
  return session.Finish(StatusOf(suite));
}

int Devices(const Arguments& arguments) {
  const vulkan::Instance instance(/*validate=*/false);
  instance.Select("");  // It explains an empty list.
  Print(arguments.json ? runner::DevicesJson(instance.devices())
                       : runner::DevicesText(instance.devices()));
  return kEqual;
}

int Run(int argc, char** argv) {
  const std::optional<Arguments> arguments = ParseArguments(argc, argv);
  if (!arguments) return kEqual;
  // Drivers' disk caches would make pipeline creation look instant from the second run on.
  setenv("MESA_SHADER_CACHE_DISABLE", "true", 0);
  setenv("__GL_SHADER_DISK_CACHE", "0", 0);
  switch (arguments->command) {
    case Command::kCompare:
      return Compare(*arguments);
    case Command::kInit:
      return Init(*arguments);
    case Command::kStats:
      return Stats(*arguments);
    case Command::kSuite:
      return Suite(*arguments);
    case Command::kTune:
      return Tune(*arguments);
    case Command::kDevices:
      return Devices(*arguments);
  }
  return kFailed;
}

}  // namespace
}  // namespace coopt::bench

int main(int argc, char** argv) {
  using namespace coopt::bench;
  coopt::io::IgnoreWriteSignals();
  ExplainCrashes();
  int status = kFailed;
  try {
    status = Run(argc, argv);
  } catch (const std::bad_alloc&) {
    Complain("error", "out of host memory; are the buffers too large?");
  } catch (const std::exception& error) {
    Complain("error", error.what());
  }
  // After a time-out the driver's threads still run, and its exit handlers would wait for them.
  std::fflush(nullptr);
  if (status != kEqual) std::_Exit(status);
  return status;
}

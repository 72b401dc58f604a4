#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <new>
#include <utility>

#include "src/io/file.hpp"
#include "src/platform/environment.hpp"
#include "src/platform/self.hpp"
#include "src/runner/check/check.hpp"
#include "src/runner/measure/expectations.hpp"
#include "src/runner/report/report.hpp"
#include "src/runner/worker/interrupts.hpp"
#include "src/runner/worker/workers.hpp"
#include "tools/spirv-coopt-bench/check.hpp"
#include "tools/spirv-coopt-bench/console.hpp"
#include "tools/spirv-coopt-bench/exec.hpp"
#include "tools/spirv-coopt-bench/inputs.hpp"
#include "tools/spirv-coopt-bench/replay.hpp"
#include "tools/spirv-coopt-bench/run.hpp"
#include "tools/spirv-coopt-bench/status.hpp"
#include "tools/spirv-coopt-bench/suite.hpp"
#include "tools/spirv-coopt-bench/tune.hpp"

namespace coopt::bench {
namespace {

namespace fs = std::filesystem;
using runner::Error;
using runner::Outcome;

// For --expect and --save.
runner::Reference ReferenceOf(const Arguments& arguments,
                              const std::vector<runner::Variant>& variants,
                              const formats::Workload& workload) {
  if (arguments.expected.empty() && arguments.save_folder.empty()) return {};
  runner::Plan plan = runner::PlanFor(variants, workload);
  runner::Expectations expectations(plan, ExpectedFiles(arguments), workload.tolerance);
  return [folder = arguments.save_folder, files = ExpectedFiles(arguments), plan = std::move(plan),
          expectations = std::move(expectations)](
             const auto&, const std::vector<runner::Bytes>& outputs) -> std::string {
    if (!folder.empty()) SaveOutputs(folder, plan, files, outputs);
    const runner::Differences differences = expectations.Hold(outputs);
    if (differences.count == 0) return "";
    const runner::Difference& first = differences.first[0];
    return "against --expect, " + std::to_string(differences.count) +
           " elements differ: " + first.element + " of " + first.buffer + " is " + first.actual +
           ", not " + first.expected;
  };
}

int Compare(const Arguments& arguments) {
  const formats::Workload workload = ReadWorkload(arguments);
  runner::FitLavapipeTo(workload);
  runner::Session session(DeviceChoiceOf(arguments, workload.robustness));
  const auto variants = ReadVariants(arguments, workload, session.info());
  const runner::Reference reference = ReferenceOf(arguments, variants, workload);
  ShowProgress("preparing the device", false);
  const runner::Comparison comparison = runner::Compare(
      session.device(), variants, workload,
      {.timing = TimingOptions(arguments),
       .reference = reference,
       .progress = [](const runner::Step& step) { ShowProgress(step.text, false); }});
  Print(arguments.json ? ComparisonJson(session.info(), comparison)
                       : ComparisonText(session.info(), comparison));
  if (comparison.outcome == Outcome::kDifferent || comparison.outcome == Outcome::kWrong)
    return kDifferent;
  if (comparison.outcome != Outcome::kEqual) {
    Complain("error", comparison.outcome == Outcome::kUnrepeatable
                          ? "the kernel differs from itself between runs"
                          : "nothing was compared; the report says what to give");
  }
  return session.PassesValidation() && comparison.outcome == Outcome::kEqual ? kEqual : kFailed;
}

int Init(const Arguments& arguments) {
  const std::string output = arguments.output.empty() ? "-" : arguments.output;
  if (!io::IsStandardOutput(output) && fs::is_regular_file(output)) {
    throw Error(output + " exists and may hold your edits; remove it or choose another name");
  }
  const formats::Workload given = ReadWorkload(arguments);
  const runner::Words words = ReadVariant(arguments.first_module, arguments).words;
  const auto module =
      reflect::Reflect(words, ResolveSettings(given, words).spec, given.entry_point);
  io::WriteFile(output, FormatWorkload(runner::StartingWorkload(given, module)));
  return kEqual;
}

// "1-assembly.txt" is of the first variant.
void WriteListings(const fs::path& folder, const std::vector<runner::Estimate>& estimates) {
  fs::create_directories(folder);
  for (std::size_t i = 0; i < estimates.size(); ++i) {
    for (const auto& [name, text] : estimates[i].listings) {
      std::string stem = std::to_string(i + 1) + "-";
      for (const unsigned char c : name)
        stem += static_cast<char>(std::isalnum(c) != 0 ? std::tolower(c) : '-');
      io::WriteOutput((folder / (stem + ".txt")).string(), io::FileKind::kListing, text);
    }
  }
}

int Stats(const Arguments& arguments) {
  const formats::Workload workload = ReadWorkload(arguments);
  runner::Session session(DeviceChoiceOf(arguments, workload.robustness));
  const auto variants = ReadVariants(arguments, workload, session.info());
  ShowProgress("compiling", false);
  const auto estimates = EstimateVariants(session.device(), variants, workload);
  if (estimates[0].statistics.empty()) {
    throw Error(session.info().name + " gives no statistics; tools/mesa runs GPUs' compilers here");
  }
  if (!arguments.listings_folder.empty()) WriteListings(arguments.listings_folder, estimates);
  Print(arguments.json ? EstimatesJson(session.info(), estimates)
                       : EstimatesText(session.info(), estimates, arguments.all_statistics));
  return session.PassesValidation() ? kEqual : kFailed;
}

int Devices(const Arguments& arguments) {
  const vulkan::Instance instance(/*validate=*/false);
  instance.Select("");  // It explains an empty list.
  Print(arguments.json ? runner::DevicesJson(instance.devices())
                       : runner::DevicesText(instance.devices()));
  return kEqual;
}

std::string Work(const Arguments& arguments, const runner::Request& request,
                 const runner::Send& send) {
  if (request.item.empty()) {
    runner::DeviceChoice choice = DeviceChoiceOf(arguments);
    choice.preferred = request.device;
    return runner::FormatDeviceReport(runner::Session(choice).info());
  }
  const auto progress = [&](const runner::Step& step) {
    send(step);
    NoteStep(step.text);
  };
  if (!request.recording.empty()) return WorkOnKernel(arguments, request, progress, send);
  return arguments.command == Command::kSuite ? WorkOnSuite(arguments, request, progress)
                                              : WorkOnModule(arguments, request, progress, send);
}

int Run(int argc, char** argv) {
  const std::optional<Arguments> arguments = ParseArguments(argc, argv);
  if (!arguments) return kEqual;
  if (const std::optional<runner::Request> request = runner::OwnRequest())
    runner::Serve(std::bind_front(Work, *arguments, *request));
  for (const std::string& warning : arguments->warnings) Complain("warning", warning);
  const runner::Environment programs_own;
  const bool replays = !arguments->recording.empty() && arguments->program.empty();
  // Drivers' disk caches would make pipeline creation look instant from the second run on. Tuning a
  // recording does not report that, and comes back to the same pipelines.
  if (!arguments->tunes && !(replays && arguments->command == Command::kTune)) {
    platform::SetVariableIfUnset("MESA_SHADER_CACHE_DISABLE", "true");
    platform::SetVariableIfUnset("__GL_SHADER_DISK_CACHE", "0");
  }
  if (replays && arguments->command != Command::kCheck) return Replay(*arguments);
  switch (arguments->command) {
    case Command::kCompare:
      return Compare(*arguments);
    case Command::kCheck:
      return Check(*arguments, programs_own);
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
    case Command::kRecord:
      return Record(*arguments, programs_own);
    case Command::kExec:
      return Exec(*arguments, programs_own);
    case Command::kRun:
      return RunWholeProgram(*arguments, programs_own);
  }
  return kFailed;
}

}  // namespace
}  // namespace coopt::bench

int main(int argc, char** argv) {
  using namespace coopt::bench;
  coopt::platform::BeginProgram(argc, argv);
  ExplainCrashes();
  int status = kFailed;
  try {
    status = Run(argc, argv);
  } catch (const coopt::runner::ExitWith& exit) {
    Complain("error", exit.what());
    status = exit.status;
  } catch (const std::bad_alloc&) {
    Complain("error", coopt::runner::kOutOfHostMemory);
  } catch (const std::exception& error) {
    Complain("error", error.what());
  }
  // After a time-out the driver's threads still run, and its exit handlers would wait for them.
  std::fflush(nullptr);
  if (status != kEqual) std::_Exit(status);
  return status;
}

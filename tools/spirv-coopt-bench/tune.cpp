#include "tools/spirv-coopt-bench/tune.hpp"

#include "src/io/file.hpp"
#include "src/io/module.hpp"
#include "src/platform/libraries.hpp"
#include "src/runner/report/report.hpp"
#include "src/runner/tune/search.hpp"
#include "src/runner/tune/tuner.hpp"
#include "src/runner/worker/workers.hpp"
#include "tools/spirv-coopt-bench/console.hpp"
#include "tools/spirv-coopt-bench/inputs.hpp"
#include "tools/spirv-coopt-bench/outputs.hpp"
#include "tools/spirv-coopt-bench/status.hpp"

namespace coopt::bench {
namespace {

using runner::Error;
using runner::Variant;

void CheckTuningOutputs(const Arguments& arguments) {
  if (arguments.output.empty()) throw Error("-o needs a file name");
  for (const std::string& path : {arguments.output, arguments.flags_file}) {
    if (path.empty()) continue;
    if (IsSameFile(path, arguments.first_module) || IsSameFile(path, arguments.workload)) {
      throw Error(path + " is an input; choose another name");
    }
  }
  if (IsSameFile(arguments.output, arguments.flags_file)) {
    throw Error("-o and --flags name the same file");
  }
  CheckOutputFile(arguments.output, io::FileKind::kModule);
  if (!arguments.flags_file.empty()) CheckOutputFile(arguments.flags_file, io::FileKind::kFlags);
}

void WriteChoice(const Arguments& arguments, const runner::Candidate& choice) {
  const runner::Words& words = choice.variant.words;
  if (io::HasExtension(arguments.output, ".spvasm")) {
    io::WriteFile(arguments.output, io::Disassemble(words));
  } else {
    io::WriteFile(arguments.output, io::AsBytes(words));
  }
  if (!arguments.flags_file.empty()) {
    io::WriteFile(arguments.flags_file, runner::CommandLine(choice.Flags()) + "\n");
  }
}

// The arguments' targets must be resolved.
runner::Tuning TuneModule(const Arguments& arguments, const formats::Workload& workload,
                          vulkan::Device& device, const runner::Request& request,
                          const runner::Progress& progress) {
  const Variant original = ReadVariant(arguments.first_module, arguments);
  WarnOfUnused(workload, {original});
  progress({"optimizing"});
  runner::CandidateOptions options = CandidateOptionsOf(arguments);
  options.shared = runner::RecipeForLaunch(options.shared, original.words, workload, device.info(),
                                           !arguments.late_spec);
  const auto plain = BuildCandidates(original.words, options);
  if (arguments.estimate || platform::HasNoopShim()) {
    progress({"compiling"});
    return TuneByEstimates(plain, [&](const std::vector<Variant>& variants) {
      return EstimateVariants(device, variants, workload);
    });
  }
  if (workload.dispatch_base && workload.groups[0] > 1 && workload.groups[1] > 1) {
    Complain("note",
             "bands of workgroups are wrong for vkCmdDispatchBase, and are not tried; if "
             "you never give a base, put \"dispatch_base\": false in the --workload");
  }
  const double seconds = arguments.seconds.value_or(runner::SecondsWithin(request.budget));
  return runner::TuneOnDevice(
      device,
      {.plain = plain,
       .options = options,
       .workloads = {{workload, 1}},
       .comparing = {.timing = {seconds, TimingOptions(arguments).seed}, .progress = progress},
       .budget = request.budget,
       .left_out = request.left_out});
}

runner::Patience PatienceFor(const Arguments& arguments) {
  const auto can_be_read_again = [](const std::string& path) {
    std::error_code ignored;
    return path.empty() || (path != "-" && std::filesystem::is_regular_file(path, ignored));
  };
  // A step holds a compilation, some waits for the device, and at most one measurement.
  const double longest_wait = arguments.timeout.value_or(runner::kCpuTimeout);
  return {.for_a_step = 60 + 4 * (longest_wait + arguments.seconds.value_or(0)),
          .may_retry =
              can_be_read_again(arguments.first_module) && can_be_read_again(arguments.workload)};
}

}  // namespace

int Tune(const Arguments& arguments) {
  CheckTuningOutputs(arguments);
  const runner::Attempts attempts = runner::Workers().Attempt(
      {.item = "module", .budget = arguments.budget}, PatienceFor(arguments));
  for (const auto& [step, message] : attempts.failures) {
    if (step.variant.empty()) throw Error(message);
    if (attempts.report) Complain("warning", "'" + step.variant + "' is left out: " + message);
  }
  if (!attempts.report) throw Error(attempts.DescribeBefore(""));
  Print(*attempts.report);
  return kEqual;
}

std::string WorkOnModule(const Arguments& given, const runner::Request& request,
                         const runner::Progress& progress) {
  const formats::Workload workload = ReadWorkload(given);
  runner::FitLavapipeTo(workload);
  runner::Session session(DeviceChoiceOf(given, workload.robustness));
  const Arguments arguments = ResolveTargets(given, session.info());
  const runner::Tuning tuning =
      TuneModule(arguments, workload, session.device(), request, progress);
  progress({"finishing"});
  if (!session.PassesValidation()) throw Error(kValidationFailed);
  WriteChoice(arguments, tuning.choice());
  for (const runner::Trial& trial : tuning.trials) {
    if (trial.standing != runner::Standing::kWrongOutputs) continue;
    Complain("warning", "the outputs differ from the original's with " +
                            runner::CommandLine(trial.candidate.Flags()));
  }
  return arguments.json ? TuningJson(session.info(), arguments.targets, tuning)
                        : TuningText(session.info(), tuning);
}

}  // namespace coopt::bench

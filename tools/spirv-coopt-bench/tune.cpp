#include "tools/spirv-coopt-bench/tune.hpp"

#include <algorithm>

#include "src/formats/json_writer.hpp"
#include "src/io/file.hpp"
#include "src/io/module.hpp"
#include "src/platform/libraries.hpp"
#include "src/runner/measure/stopwatch.hpp"
#include "src/runner/report/format.hpp"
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
    if (IsSameFile(path, arguments.first_module) || IsSameFile(path, arguments.workload) ||
        std::ranges::any_of(arguments.spaces, std::bind_front(IsSameFile, path))) {
      throw Error(path + " is an input; choose another name");
    }
  }
  if (IsSameFile(arguments.output, arguments.flags_file)) {
    throw Error("-o and --flags name the same file");
  }
  CheckOutputFile(arguments.output, io::FileKind::kModule);
  if (!arguments.flags_file.empty()) CheckOutputFile(arguments.flags_file, io::FileKind::kFlags);
}

std::string PackAnswer(const Arguments& arguments, const vulkan::DeviceInfo& device,
                       const runner::Tuning& tuning) {
  std::vector<std::string> wrong;
  for (const runner::Trial& trial : tuning.trials) {
    // Wrong constants are to be expected, and the table has them.
    if (trial.standing == runner::Standing::kWrongOutputs && !trial.candidate.point)
      wrong.push_back(runner::CommandLine(trial.candidate.Flags()));
  }
  return formats::Dump({{"report", arguments.json ? TuningJson(device, arguments.targets, tuning)
                                                  : TuningText(device, tuning)},
                        {"words", tuning.choice().variant.words},
                        {"flags", runner::CommandLine(tuning.choice().Flags())},
                        {"wrong", wrong}},
                       -1);
}

void Deliver(const Arguments& arguments, const std::string& packed) {
  const formats::Json answer = formats::Json::parse(packed);
  const runner::Words words = answer.at("words");
  if (io::HasExtension(arguments.output, ".spvasm")) {
    io::WriteFile(arguments.output, io::Disassemble(words));
  } else {
    io::WriteFile(arguments.output, io::AsBytes(words));
  }
  if (!arguments.flags_file.empty())
    io::WriteFile(arguments.flags_file, answer.at("flags").get<std::string>() + "\n");
  for (const std::string flags : answer.at("wrong"))
    Complain("warning", "the outputs differ from the original's with " + flags);
  Print(answer.at("report"));
}

// Flags add to the file's.
std::optional<formats::Space> SpaceOf(const Arguments& arguments) {
  if (arguments.spaces.size() > 1) throw Error("one module takes one --space");
  formats::Space space;
  for (const std::string& path : arguments.spaces)
    space = formats::ParseSpace(io::ReadFile(path), path);
  for (const std::string& text : arguments.varied) {
    const formats::Space::Axis axis = formats::ParseAxis(text, "--vary");
    std::erase_if(space.vary, [&](const auto& each) {
      return each.name.text == axis.name.text && each.name.place != axis.name.place;
    });
    space.vary.push_back(axis);
  }
  for (const std::string& text : arguments.required) space.require.push_back({text, "--require"});
  space.data_steers_control |= arguments.data_steers_control;
  if (!space.vary.empty()) return space;
  if (!space.require.empty() || space.data_steers_control)
    throw Error("there is nothing to vary; give --vary or --space");
  return std::nullopt;
}

runner::FittedSpace FitToModule(const formats::Space& space, const runner::Words& words,
                                const formats::Workload& workload,
                                const vulkan::DeviceInfo& device) {
  runner::FittedSpace fitted(runner::ParsedSpace(space), words, workload,
                             runner::SubgroupSizesOf(words, workload, device));
  if (const std::string why = runner::WhyNotCovered(space, words, workload.entry_point);
      !why.empty())
    throw Error(why + ", or with --data-steers-control");
  if (!fitted.own_failure().empty())
    Complain("warning",
             fitted.own_failure() + ", yet every candidate is held against their outputs");
  return fitted;
}

// The arguments' targets must be resolved.
runner::Tuning TuneModule(const Arguments& arguments, const formats::Workload& workload,
                          vulkan::Device& device, const runner::Request& request,
                          const runner::Progress& progress, const runner::Send& send) {
  const Variant original = ReadVariant(arguments.first_module, arguments);
  WarnOfUnused(workload, {original});
  progress({"optimizing"});
  runner::CandidateOptions options = CandidateOptionsOf(arguments);
  options.shared = runner::RecipeForLaunch(options.shared, original.words, workload, device.info(),
                                           !arguments.late_spec);
  runner::SearchBase base = {.options = options};
  if (const auto space = SpaceOf(arguments))
    base.constants = FitToModule(*space, original.words, workload, device.info());
  base.plain = BuildCandidates(original.words, options);
  if (arguments.estimate || platform::HasNoopShim()) {
    if (base.constants)
      throw Error(
          "other constants may give wrong results, so they need a device that runs them, and no "
          "--estimate");
    progress({"compiling"});
    return TuneByEstimates(base.plain, [&](const std::vector<Variant>& variants) {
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
      {.base = base,
       .workloads = {{workload, 1}},
       .comparing = {.timing = {seconds, TimingOptions(arguments).seed}, .progress = progress},
       .budget = request.budget,
       .left_out = request.left_out,
       .findings = request.findings,
       .checkpoint = [&](const runner::Tuning& so_far) {
         send(runner::Checkpoint{PackAnswer(arguments, device.info(), so_far),
                                 FormatFindings(so_far)});
       }});
}

runner::Patience PatienceFor(const Arguments& arguments) {
  const auto can_be_read_again = [](const std::string& path) {
    std::error_code ignored;
    return path.empty() || (path != "-" && std::filesystem::is_regular_file(path, ignored));
  };
  // A step holds a compilation, some waits for the device, and at most one measurement.
  const double longest_wait = arguments.timeout.value_or(runner::kCpuTimeout);
  const bool is_timed = !arguments.estimate && !platform::HasNoopShim();
  const double limit =
      is_timed ? std::max(arguments.budget, runner::kLeastPatience) : runner::Patience().in_all;
  return {.in_all = limit,
          .for_a_step = 60 + 4 * (longest_wait + arguments.seconds.value_or(0)),
          .may_retry = can_be_read_again(arguments.first_module) &&
                       can_be_read_again(arguments.workload) &&
                       std::ranges::all_of(arguments.spaces, can_be_read_again),
          .for_a_variant = limit / 2};
}

}  // namespace

int Tune(const Arguments& arguments) {
  CheckTuningOutputs(arguments);
  const runner::Stopwatch clock;
  const auto show = [&](const runner::Step& step) {
    const std::string left =
        runner::Fixed(std::max(arguments.budget - clock.seconds(), 0.0), 0) + " s left";
    ShowProgress(
        "tuning: " + left + (step.tally.empty() ? "" : ", " + step.tally) + "; " + step.text,
        !step.tally.empty());
  };
  const runner::Attempts attempts = runner::Workers(show).Attempt(
      {.item = "module", .budget = arguments.budget}, PatienceFor(arguments));
  for (const auto& [step, message, is_slow] : attempts.failures) {
    if (step.variant.empty()) throw Error(message);
    if (attempts.report)
      Complain("warning", "'" + step.variant + "' is left out: " +
                              (is_slow ? "it takes over half of the --budget" : message));
  }
  if (!attempts.report)
    throw Error(attempts.DescribeBefore(
        attempts.is_out_of_time ? "the --budget ran out before the search began" : ""));
  Deliver(arguments, *attempts.report);
  return kEqual;
}

std::string WorkOnModule(const Arguments& given, const runner::Request& request,
                         const runner::Progress& progress, const runner::Send& send) {
  const formats::Workload workload = ReadWorkload(given);
  runner::FitLavapipeTo(workload);
  runner::Session session(DeviceChoiceOf(given, workload.robustness));
  const Arguments arguments = ResolveTargets(given, session.info());
  const runner::Tuning tuning =
      TuneModule(arguments, workload, session.device(), request, progress, send);
  progress({"finishing"});
  if (!session.PassesValidation()) throw Error(kValidationFailed);
  return PackAnswer(arguments, session.info(), tuning);
}

}  // namespace coopt::bench

#include "src/runner/tune/tuner.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "src/driver/pipeline.hpp"
#include "src/driver/winners.hpp"
#include "src/ir/number_text.hpp"
#include "src/runner/measure/rig.hpp"
#include "src/runner/tune/search.hpp"

namespace coopt::runner {
namespace {

// On a CPU, two compilations of one module can differ by 3% for good, by where their code lies.
constexpr double kLeastGainOnCpu = 0.05;

SearchSpace SpaceOf(const TuningTask& task, const vulkan::DeviceInfo& device) {
  LaunchLimits limits = {device.properties.limits.maxComputeSharedMemorySize};
  for (const WeightedWorkload& each : task.workloads) {
    if (!each.workload.dispatch_base) limits.AddGrid(each.workload.groups);
  }
  SearchSpace space = SpaceAround(task.plain, task.pipeline, task.options, limits);
  space.build = [&task, build = std::move(space.build)](const Choice& choice) {
    task.comparing.progress({"optimizing"});
    std::optional<Candidate> candidate = build(choice);
    if (candidate && task.left_out.contains(candidate->variant.name)) candidate.reset();
    // A module's candidates were validated as they were made.
    if (candidate && task.pipeline) RequireValid(candidate->variant, task.options.validation);
    return candidate;
  };
  return space;
}

std::string TallyOf(const Tuning& tuning) {
  double best = 1;
  for (const Trial& trial : tuning.trials) {
    if (trial.standing == Standing::kFaster || trial.standing == Standing::kWinner)
      best = std::min(best, trial.timing->ratio.estimate);
  }
  std::ostringstream text;
  text << tuning.trials.size() - 1 << " tried, best " << std::fixed << std::setprecision(2) << best;
  return text.str();
}

std::vector<Remark> RefusalsOf(const TuningTask& task) {
  Recipe recipe = task.options.shared;
  recipe.target = task.options.targets.at(0);
  recipe.passes = {std::string(kPipelineFlag), "--coopt-pad", "--coopt-prefetch"};
  const Words& original = task.plain[0].variant.words;
  const Result result = task.pipeline
                            ? BuildVariant(original, *task.pipeline, recipe, /*with_remarks=*/true)
                            : Build(original, recipe, {.validate = false});
  std::vector<Remark> refusals;
  for (const std::string pass : {"pad", "prefetch"}) {
    const auto is_its = [&](Remark::Kind kind) {
      return [&, kind](const Remark& remark) { return remark.pass == pass && remark.kind == kind; };
    };
    const auto refusal = std::ranges::find_if(result.remarks, is_its(Remark::Kind::kMissed));
    if (refusal != result.remarks.end() &&
        std::ranges::none_of(result.remarks, is_its(Remark::Kind::kApplied)))
      refusals.push_back(*refusal);
  }
  return refusals;
}

}  // namespace

Tuning TuneOnDevice(vulkan::Device& device, TuningTask task) {
  const SearchLimits limits = {task.budget, task.comparing.timing.seconds,
                               device.info().is_cpu() ? kLeastGainOnCpu : 0};
  std::string tally;
  task.comparing.progress = [&tally, show = std::move(task.comparing.progress)](Step step) {
    step.tally = tally;
    show(step);
  };
  const std::vector<Remark> refusals = RefusalsOf(task);
  const Recipe& shared = task.options.shared;
  const bool has_open_constants =
      !shared.final_spec &&
      shared.spec.size() < reflect::ReflectSpecConstants(task.plain[0].variant.words).size();
  const auto complete = [&](Tuning tuning) {
    tuning.left_out.assign(task.left_out.begin(), task.left_out.end());
    tuning.refusals = refusals;
    tuning.has_open_constants = has_open_constants;
    return tuning;
  };

  Rig rig(device, task.workloads, task.comparing);
  Bench bench;
  bench.compare = [&](const std::vector<Variant>& variants, double seconds) {
    Comparison comparison = rig.Compare(variants, seconds);
    task.inspect(comparison);
    return comparison;
  };
  bench.spills = [&](const Variant& variant) {
    task.comparing.progress(
        {"compiling " + variant.name, variant.name != kOriginalName ? variant.name : ""});
    return SpillsOf(device, variant, task.workloads.at(0).workload);
  };
  bench.forget_pipelines = [&] { rig.ForgetPipelines(); };
  bench.pipeline_seconds = [&] {
    bench.compare({task.plain[0].variant}, 0);
    return rig.PipelineSeconds();
  };
  bench.checkpoint = [&](const Tuning& tuning) {
    tally = TallyOf(tuning);
    task.checkpoint(complete(tuning));
  };
  return complete(
      TuneByTiming(SpaceOf(task, device.info()), bench, limits, ParseFindings(task.findings)));
}

Recipe RecipeForLaunch(Recipe given, const Words& module, const Workload& workload,
                       const vulkan::DeviceInfo& device, bool fixes_constants) {
  given.subgroup_size = SubgroupSizeOfLaunch(module, workload, device);
  if (!fixes_constants) return given;
  const auto constants = reflect::ReflectSpecConstants(module);
  for (const auto& [id, bits] : formats::ResolveSettings(workload, module).spec)
    given.spec[id] = ir::FormatNumber(constants.at(id).type, bits);
  return given;
}

}  // namespace coopt::runner

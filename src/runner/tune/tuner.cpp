#include "src/runner/tune/tuner.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "src/driver/pipeline.hpp"
#include "src/driver/winners.hpp"
#include "src/ir/number_text.hpp"
#include "src/runner/measure/flow.hpp"
#include "src/runner/measure/rig.hpp"
#include "src/runner/measure/scramble.hpp"
#include "src/runner/tune/search.hpp"
#include "src/runner/tune/vetting.hpp"

namespace coopt::runner {
namespace {

// On a CPU, two compilations of one module can differ by 3% for good, by where their code lies.
constexpr double kLeastGainOnCpu = 0.05;

SearchSpace SpaceOf(const TuningTask& task, const vulkan::DeviceInfo& device,
                    std::map<std::string, std::string>& unbuilt) {
  LaunchLimits limits = {device.properties.limits.maxComputeSharedMemorySize};
  for (const WeightedWorkload& each : task.workloads) {
    if (!each.workload.dispatch_base) limits.AddGrid(each.workload.groups);
  }
  SearchSpace space = SpaceAround(task.base, limits);
  const std::size_t axes = space.lattice ? space.lattice->axes() : 0;
  space.build = [&, axes, seeds = space.seeds,
                 build = std::move(space.build)](const Choice& choice) -> std::optional<Candidate> {
    task.comparing.progress({"optimizing"});
    try {
      std::optional<Candidate> candidate = build(choice);
      if (!candidate || task.left_out.contains(candidate->variant.name)) return std::nullopt;
      // A module's candidates were validated as they were made.
      if (task.base.pipeline) RequireValid(candidate->variant, task.base.options.validation);
      if (candidate->point)
        RequireRunnable(task.base.plain[0].variant, candidate->variant, task.workloads[0].workload,
                        device);
      return candidate;
    } catch (const std::runtime_error& error) {
      const auto point =
          axes != 0 ? task.base.constants->At(std::span(choice).last(axes)) : std::nullopt;
      if (std::ranges::count(seeds, choice) != 0) return std::nullopt;
      if (!point || point->Name().empty()) throw;
      const std::string cause = error.what();
      unbuilt[point->Name()] = cause.substr(0, cause.find('\n'));
      return std::nullopt;
    }
  };
  return space;
}

WeightedWorkload ScrambledLaunch(const Words& module, const Workload& workload) {
  const bool varies_integers = WhatContentsSteer(module, workload.entry_point).empty();
  return {workload, 0, [=](Plan& plan) { Scramble(module, workload, varies_integers, plan); }};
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
  Recipe recipe = task.base.options.shared;
  recipe.target = task.base.options.targets.at(0);
  recipe.passes = {std::string(kPipelineFlag), "--coopt-pad", "--coopt-prefetch"};
  const Words& original = task.base.plain[0].variant.words;
  const Result result = task.base.pipeline ? BuildVariant(original, *task.base.pipeline, recipe,
                                                          /*with_remarks=*/true)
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

SubgroupSizes SubgroupSizesOf(const Words& module, const Workload& workload,
                              const vulkan::DeviceInfo& device) {
  const bool is_open = workload.open_subgroup_size && workload.subgroup_size == 0;
  SubgroupSizes sizes = {is_open ? device.subgroup_size
                                 : SubgroupSizeOfLaunch(module, workload, device)};
  if (device.can_require_subgroup_size)
    std::tie(sizes.least, sizes.most) =
        std::tie(device.min_subgroup_size, device.max_subgroup_size);
  return sizes;
}

std::string WhyNotCovered(const formats::Space& space, const Words& module,
                          const std::string& entry_point) {
  const std::string steered =
      space.data_steers_control ? "" : WhatContentsSteer(module, entry_point);
  if (steered.empty()) return "";
  return "a buffer's contents decide " + steered +
         ", so one launch stands for many shapes. If the values are right for all of them, say so "
         "with \"data_steers_control\": true in a space";
}

Tuning TuneOnDevice(vulkan::Device& device, TuningTask task) {
  const SearchLimits limits = {task.budget, task.comparing.timing.seconds,
                               device.info().is_cpu() ? kLeastGainOnCpu : 0};
  std::string tally;
  task.comparing.progress = [&tally, show = std::move(task.comparing.progress)](Step step) {
    step.tally = tally;
    show(step);
  };
  const std::vector<Remark> refusals = RefusalsOf(task);
  const Recipe& shared = task.base.options.shared;
  const bool has_open_constants =
      !shared.final_spec &&
      shared.spec.size() < reflect::ReflectSpecConstants(task.base.plain[0].variant.words).size();
  const Variant& original = task.base.plain[0].variant;
  const Workload workload = task.workloads.at(0).workload;
  const std::optional<FittedSpace>& constants = task.base.constants;
  std::map<std::string, std::string> unbuilt;
  if (constants) task.workloads.push_back(ScrambledLaunch(original.words, workload));
  const auto complete = [&](Tuning tuning) {
    tuning.unbuilt = unbuilt;
    if (constants) tuning.own_point = constants->own_point();
    tuning.left_out.assign(task.left_out.begin(), task.left_out.end());
    tuning.refusals = refusals;
    tuning.has_open_constants = has_open_constants;
    return tuning;
  };

  Rig rig(device, task.workloads, task.comparing);
  Bench bench;
  bench.compare = [&](const std::vector<Variant>& variants, double seconds) {
    Comparison comparison = rig.Compare(variants, seconds);
    if (constants && !comparison.unfit.empty()) throw vulkan::OutOfMemory(comparison.unfit[0]);
    task.inspect(comparison);
    return comparison;
  };
  bench.spills = [&](const Variant& variant) {
    task.comparing.progress(
        {"compiling " + variant.name, variant.name != kOriginalName ? variant.name : ""});
    return SpillsOf(device, variant, variant.Adapt(workload));
  };
  bench.vet = [&](const Candidate& leader) -> std::optional<Objection> {
    if (!leader.point) return std::nullopt;
    Workload sized = workload;
    sized.subgroup_size = SubgroupSizesOf(original.words, workload, device.info()).own;
    return FindAddedFault(original, leader.variant, sized, task.base.options.targets.at(0),
                          task.comparing.progress);
  };
  bench.forget_pipelines = [&] { rig.ForgetPipelines(); };
  bench.pipeline_seconds = [&] {
    bench.compare({task.base.plain[0].variant}, 0);
    return rig.PipelineSeconds();
  };
  bench.checkpoint = [&](const Tuning& tuning) {
    tally = TallyOf(tuning);
    task.checkpoint(complete(tuning));
  };
  return complete(TuneByTiming(SpaceOf(task, device.info(), unbuilt), bench, limits,
                               ParseFindings(task.findings)));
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

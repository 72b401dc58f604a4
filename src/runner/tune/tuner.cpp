#include "src/runner/tune/tuner.hpp"

#include "src/ir/number_text.hpp"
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

}  // namespace

Tuning TuneOnDevice(vulkan::Device& device, TuningTask task) {
  const SearchLimits limits = {task.budget, task.comparing.timing.seconds,
                               device.info().is_cpu() ? kLeastGainOnCpu : 0};
  const auto compare = [&](const std::vector<Variant>& variants, double seconds) {
    task.comparing.timing.seconds = seconds;
    Comparison comparison = Compare(device, variants, task.workloads, task.comparing);
    task.inspect(comparison);
    task.comparing.is_known_to_work = comparison.gap.empty();
    return comparison;
  };
  const auto spills = [&](const Variant& variant) {
    task.comparing.progress(
        {"compiling " + variant.name, variant.name != kOriginalName ? variant.name : ""});
    return SpillsOf(device, variant, task.workloads.at(0).workload);
  };
  Tuning tuning = TuneByTiming(SpaceOf(task, device.info()), {compare, spills}, limits);
  tuning.left_out.assign(task.left_out.begin(), task.left_out.end());
  return tuning;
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

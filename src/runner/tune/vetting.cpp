#include "src/runner/tune/vetting.hpp"

#include <algorithm>
#include <set>

#include "src/runner/check/check.hpp"
#include "src/runner/check/targets.hpp"
#include "src/vulkan/support.hpp"

namespace coopt::runner {
namespace {

std::vector<std::array<std::uint32_t, 3>> EndsOf(const std::array<std::uint32_t, 3>& groups) {
  const std::uint32_t x = groups[0] - 1, y = groups[1] - 1, z = groups[2] - 1;
  const std::set<std::array<std::uint32_t, 3>> ends = {
      {0, 0, 0}, {x, 0, 0}, {0, y, 0}, {0, 0, z}, {x, y, z}};
  return {ends.begin(), ends.end()};
}

std::vector<CheckedFault> FaultsAtEnds(const Variant& variant, const Workload& given, Plan& plan,
                                       const std::string& target, const Progress& progress) {
  constexpr std::uint64_t kMostSteps = 2'000'000'000;
  const Workload workload = variant.Adapt(given);
  simulator::Settings settings = {
      .mapping = SimulatedGpuOf(target).mapping.value_or(simulator::Mapping::kStrided),
      .step_limit = kMostSteps,
      .matrices_keep_order = true,
      .implies_coherence = true,
      .objects_to_stray_stores = true};
  SetRobustness(workload, settings);
  settings.only = EndsOf(workload.groups);
  settings.progress = [&](std::uint64_t done, std::uint64_t all) {
    progress({"simulating " + variant.name + ": workgroup " + std::to_string(done + 1) + " of " +
              std::to_string(all)});
  };
  plan.launch.groups = workload.groups;
  std::vector<std::string> names;
  names.reserve(plan.labels.size());
  for (const BufferLabel& label : plan.labels) names.push_back(label.name);
  std::vector<CheckedFault> faults;
  MergeFaults(Simulate(variant.words, formats::ResolveSettings(workload, variant.words),
                       plan.launch, settings, names)
                  .faults,
              0, faults);
  return faults;
}

}  // namespace

void RequireRunnable(const Variant& original, const Variant& variant, const Workload& given,
                     const vulkan::DeviceInfo& device) {
  const Workload workload = variant.Adapt(given);
  const auto reflect = [&](const Words& words) {
    return reflect::Reflect(WithoutUnusedCapabilities(words, device),
                            formats::ResolveSettings(workload, words).spec, workload.entry_point);
  };
  const reflect::ModuleInfo before = reflect(original.words), after = reflect(variant.words);
  RequireSupport(device, after, workload.subgroup_size, workload.open_subgroup_size);
  RequireGroups(device, workload.groups);
  const std::set<std::string> flags = workload.flags.value_or(std::set<std::string>());
  const std::uint32_t size = workload.subgroup_size != 0                  ? workload.subgroup_size
                             : flags.contains(reflect::kVaryingSubgroups) ? device.max_subgroup_size
                                                                          : device.subgroup_size;
  if ((flags.contains(reflect::kFullSubgroups) || !after.matrix_types.empty()) &&
      after.local_size[0] % size != 0)
    throw Error("its workgroup's width is no multiple of the subgroup size, " +
                std::to_string(size));
  const auto is_new = [&](const reflect::Resource& resource) {
    const auto earlier =
        std::ranges::find(before.resources, resource.slot, &reflect::Resource::slot);
    return earlier == before.resources.end() || resource.count > earlier->count;
  };
  if (after.push_constants.size > before.push_constants.size ||
      std::ranges::any_of(after.resources, is_new))
    throw Error("it needs more descriptors or push constants than the original");
}

std::optional<Objection> FindAddedFault(const Variant& original, const Variant& variant,
                                        const Workload& workload, const std::string& target,
                                        const Progress& progress) {
  try {
    Plan plan = PlanFor({original}, workload);
    std::vector<CheckedFault> faults = FaultsAtEnds(variant, workload, plan, target, progress);
    if (!faults.empty())
      MarkAddedFaults(FaultsAtEnds(original, workload, plan, target, progress), faults);
    const auto added = std::ranges::find_if(faults, &CheckedFault::is_added);
    if (added == faults.end()) return std::nullopt;
    return Objection{Standing::kAddsFault, Name(added->fault.kind) + ": " + added->fault.message};
  } catch (const simulator::Refusal& refusal) {
    return Objection{Standing::kNotSimulated, refusal.what()};
  }
}

}  // namespace coopt::runner

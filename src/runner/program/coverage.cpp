#include "src/runner/program/coverage.hpp"

#include <algorithm>

#include "src/formats/contents.hpp"
#include "src/formats/launch_rule.hpp"
#include "src/formats/recording_files.hpp"
#include "src/runner/tune/tuner.hpp"

namespace coopt::runner {
namespace {

// Returns whether it has other values than the kernel's own. Throws Misfit.
bool FitToAll(const SpaceFile& file, const Words& module, const RecordedKernel& kernel,
              const std::map<std::string, Workload>& workloads) {
  bool has_choice = false;
  for (const auto& [name, workload] : workloads) {
    const FittedSpace fitted(file.space, module, workload, SubgroupSizesOf(kernel));
    if (!fitted.own_failure().empty()) throw Misfit(fitted.own_failure());
    has_choice |=
        std::ranges::any_of(fitted.Orders(), [](const auto& order) { return order.size() > 1; });
  }
  return has_choice;
}

// Fills in the launches, or else returns why there are none.
std::string AddLaunches(const SpaceFile& file, const Words& words, const RecordedKernel& kernel,
                        const std::map<std::string, Workload>& workloads, Coverage& coverage) {
  if (!kernel.flags) return "the recording lacks its pipeline's flags; record the program again";
  const reflect::ModuleInfo module =
      reflect::Reflect(words, kernel.pipeline.constants, kernel.pipeline.entry_point);
  std::string why = formats::WhyOpaque(module);
  if (why.empty()) why = WhyNotCovered(file.space.source, words, kernel.pipeline.entry_point);
  if (!why.empty()) return why;
  const formats::CallHasher hash_call(module, kernel.robustness, *kernel.flags);
  for (const auto& [name, workload] : workloads) {
    const std::map<std::uint64_t, Usage>& calls = kernel.launches.at(name).calls;
    const auto found = calls.find(hash_call(workload.groups, formats::PackValues(workload.push)));
    if (found != calls.end()) coverage.launches[name] = found->second;
  }
  if (!coverage.launches.empty()) return "";
  return "the layer cannot see through its dispatches, which are indirect, or have a shader object "
         "or descriptors that may be updated after binding";
}

}  // namespace

SubgroupSizes SubgroupSizesOf(const RecordedKernel& kernel) {
  const formats::DeviceTraits& device = kernel.device;
  SubgroupSizes sizes = {kernel.pipeline.subgroup_size != 0 ? kernel.pipeline.subgroup_size
                                                            : device.subgroup_size};
  if (device.can_require_subgroup_size)
    std::tie(sizes.least, sizes.most) =
        std::tie(device.min_subgroup_size, device.max_subgroup_size);
  return sizes;
}

std::map<std::string, Coverage> FindCoverage(const std::filesystem::path& folder,
                                             const Recording& recording,
                                             std::span<const SpaceFile> spaces,
                                             const std::optional<Tolerance>& tolerance,
                                             const Notify& notify) {
  constexpr std::size_t kShownMisfits = 5;
  std::map<std::string, Coverage> all;
  std::vector<std::vector<std::string>> misfits(spaces.size());
  for (const RecordedKernel* kernel : recording.HottestFirst()) {
    Coverage& coverage = all[kernel->name];
    try {
      const Words module = formats::ReadRecordedModule(folder, *kernel);
      if (kernel->Replayable().dispatches == 0) {
        const PipelineIdentity& pipeline = kernel->pipeline;
        coverage.lacks_launches =
            formats::WhyOpaque(reflect::Reflect(module, pipeline.constants, pipeline.entry_point))
                .empty();
        continue;
      }
      std::map<std::string, Workload> workloads;
      for (const auto& [name, launch] : kernel->launches) {
        if (launch.has_workload)
          (workloads[name] = formats::ReadRecordedWorkload(folder, name)).tolerance = tolerance;
      }
      for (std::size_t i = 0; i < spaces.size() && coverage.space.empty(); ++i) {
        try {
          if (!FitToAll(spaces[i], module, *kernel, workloads)) continue;
          coverage = {spaces[i].name, i};
          coverage.obstacle = AddLaunches(spaces[i], module, *kernel, workloads, coverage);
          coverage.lacks_launches = coverage.obstacle.empty() && !kernel->IsWhollyReplayable();
        } catch (const Misfit& misfit) {
          misfits[i].push_back(kernel->Title() + ": " + misfit.what());
        }
      }
    } catch (const std::runtime_error& error) {
      coverage.obstacle = error.what();
      coverage.lacks_launches = true;
    }
  }
  for (std::size_t i = 0; i < spaces.size() && !spaces[i].is_shipped; ++i) {
    if (std::ranges::any_of(all, [&](const auto& entry) {
          return !entry.second.space.empty() && entry.second.index == i;
        }))
      continue;
    notify("warning", spaces[i].name + " has nothing to try on any kernel that was recorded");
    for (const std::string& misfit :
         std::span(misfits[i]).first(std::min(misfits[i].size(), kShownMisfits)))
      notify("note", misfit);
  }
  return all;
}

}  // namespace coopt::runner

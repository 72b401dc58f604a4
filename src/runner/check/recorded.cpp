#include "src/runner/check/recorded.hpp"

#include <regex>

#include "src/formats/recording_files.hpp"
#include "src/runner/program/replay.hpp"

namespace coopt::runner {
namespace {

// Where the pipeline requires none, the driver may choose any. The likeliest comes first.
std::vector<std::uint32_t> PossibleSizes(const RecordedKernel& kernel, const Words& original,
                                         const Workload& workload) {
  if (workload.subgroup_size != 0) return {workload.subgroup_size};
  const formats::DeviceTraits& device = kernel.device;
  if (device.subgroup_size == 0) {
    throw Error(
        "the recording does not say which subgroup size its device ran; give "
        "--subgroup-size, or record the program again");
  }
  std::vector<std::uint32_t> sizes = {device.subgroup_size};
  for (std::uint32_t size = device.max_subgroup_size;
       size >= std::max(device.min_subgroup_size, 1U); size /= 2) {
    if (size != device.subgroup_size) sizes.push_back(size);
  }
  const std::uint32_t width =
      reflect::Reflect(original, formats::ResolveSettings(workload, original).spec,
                       workload.entry_point)
          .local_size[0];
  std::erase_if(sizes, [&](std::uint32_t size) { return width % size != 0; });
  return sizes.empty() ? std::vector{device.subgroup_size} : sizes;
}

// A constant that has the subgroup's size may be meant to. Its name tells, if it has one.
std::string WhySizeIsFixed(const RecordedKernel& kernel, const Words& original,
                           std::uint32_t size) {
  if (kernel.pipeline.subgroup_size != 0) return "the pipeline requires this one";
  for (const auto& [id, constant] : reflect::ReflectSpecConstants(original)) {
    if (!kernel.pipeline.constants.contains(id) || kernel.pipeline.constants.at(id) != size)
      continue;
    static const std::regex kTelling(
        "^$|warp|wave|simd|sub_?group|block_?size|work_?group_?size|^sg", std::regex::icase);
    if (std::regex_search(constant.name.substr(0, 100), kTelling))
      return "constant " + (constant.name.empty() ? std::to_string(id) : constant.name) +
             " mirrors this one";
  }
  return "";
}

}  // namespace

Simulation CheckRecorded(const std::filesystem::path& folder, const RecordedKernel& kernel,
                         const std::string& launch, RecordedCheck options) {
  const Words original = formats::ReadRecordedModule(folder, kernel);
  Workload workload = formats::ReadRecordedWorkload(folder, launch);
  if (options.subgroup_size != 0) workload.subgroup_size = options.subgroup_size;
  workload.tolerance = options.tolerance;
  options.simulating.is_recorded = true;
  const std::vector<std::uint32_t> sizes = PossibleSizes(kernel, original, workload);

  std::uint32_t planned = kernel.pipeline.subgroup_size;
  if (planned == 0) planned = kernel.device.min_subgroup_size;
  std::vector<Variant> variants = {{kOriginalName, original}};
  if (kernel.has_matrices) {
    const std::vector<Candidate> candidates = BuildRecordedCandidates(
        original, kernel, options.candidates, planned != 0 ? planned : sizes[0], true);
    variants.push_back(
        {kCooptName, candidates.back().variant.words,
         MadeFor{options.candidates.targets.at(0), options.candidates.shared.subgroup_size}});
  } else {
    RequireValid(variants[0], options.candidates.validation);
  }
  std::string failures;
  const std::vector<std::uint32_t> named = options.simulating.other_sizes;
  for (const std::uint32_t size : sizes) {
    workload.subgroup_size = size;
    const std::string why_fixed = WhySizeIsFixed(kernel, original, size);
    options.simulating.other_sizes = why_fixed.empty() ? named : std::vector<std::uint32_t>();
    Simulation simulation = Check(variants, workload, options.simulating);
    if (!why_fixed.empty() && std::ranges::count(named, size) != std::ssize(named))
      simulation.unchecked.push_back("other subgroup sizes, since " + why_fixed);
    if (simulation.missed_words == 0) return simulation;
    failures += (failures.empty() ? "" : ", and ") + std::to_string(simulation.missed_words) +
                " with subgroups of " + std::to_string(size);
  }
  throw Error(
      "it does not write the elements that the program did: of the words that those "
      "changed, it leaves out " +
      failures);
}

}  // namespace coopt::runner

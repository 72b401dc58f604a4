#include "src/runner/program/check_recorded.hpp"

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
  const std::vector<Candidate> candidates = BuildRecordedCandidates(
      original, kernel, options.candidates, planned != 0 ? planned : sizes[0], true);
  const std::vector<Variant> variants = {
      candidates.front().variant,
      {kCooptName, candidates.back().variant.words,
       MadeFor{options.candidates.targets.at(0), options.candidates.shared.subgroup_size}}};
  std::string failures;
  for (const std::uint32_t size : sizes) {
    workload.subgroup_size = size;
    Simulation simulation = Check(variants, workload, options.simulating);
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

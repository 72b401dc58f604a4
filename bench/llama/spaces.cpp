// Holds the shipped spaces against a recording of ggml's kernels, with no device.
//   coopt-spaces RECORDING POINTS | profile
// It names the space of each matmul, mat-vec and attention kernel. For each launch it simulates so
// many points of that beside the original, and fails if one differs or adds a fault.
// With "profile" it prints a profile that gives each launch some point, unchecked, for timing the
// layer on a shim.

#include <algorithm>
#include <cmath>
#include <iostream>
#include <random>
#include <regex>

#include "src/driver/hash.hpp"
#include "src/formats/recording_files.hpp"
#include "src/runner/check/check.hpp"
#include "src/runner/measure/scramble.hpp"
#include "src/runner/program/coverage.hpp"
#include "src/runner/program/launch_winner.hpp"
#include "src/runner/tune/candidates.hpp"

namespace coopt::runner {
namespace {

// What a driver would take, and the simulator in a few seconds.
constexpr std::uint64_t kMostSharedBytes = 65536, kMostInvocations = 1024;
constexpr double kRounding = 0.01, kMasked = 1e30;

class LaunchTrial {
 public:
  LaunchTrial(const RecordedKernel& kernel, const Words& module, Workload workload,
              std::mt19937_64& dice)
      : kernel_(kernel),
        module_(module),
        workload_(std::move(workload)),
        dice_(dice),
        plan_(PlanFor({{"", module}}, workload_)) {
    workload_.subgroup_size = SubgroupSizesOf(kernel).own;
    Scramble(module, workload_, false, plan_);
    // No kernel runs on a shim, so these hold nothing sensible.
    if (kernel.label.starts_with("flash_attn")) MaskSomeKeys();
    if (kernel.label.starts_with("matmul_id")) DealRowsToExperts();
    if (kernel.label.starts_with("mul_mat_vec_id"))
      for (std::uint32_t i = 0; i < PushWord(8); ++i)
        Put(5, PushWord(10) * PushWord(11) + i, Scalar::kU32, i % 2);
  }

  // Returns how many it ran, and how many of those failed.
  std::pair<int, int> Run(const ParsedSpace& space, int points) {
    const FittedSpace fitted(space, module_, workload_, SubgroupSizesOf(kernel_));
    const CandidateOptions options = {
        .shared = {.final_spec = true, .subgroup_size = workload_.subgroup_size}};
    const SearchSpace search =
        SpaceAround({{{{kOriginalName, module_}}}, kernel_.pipeline, options, fitted}, {});
    std::set<Choice> seen = {Choice(search.sizes.size())};
    int ran = 0, failed = 0;
    for (int look = 0; look < 20'000 && ran < points; ++look) {
      Choice choice(search.sizes.size());
      for (std::size_t axis = choice.size() - fitted.Orders().size(); axis < choice.size(); ++axis)
        choice[axis] = dice_() % search.sizes[axis];
      const std::optional<Candidate> candidate =
          seen.insert(choice).second ? search.build(choice) : std::nullopt;
      if (!candidate) continue;
      const reflect::ModuleInfo info = reflect::Reflect(candidate->variant.words);
      if (info.shared_bytes > kMostSharedBytes || info.local_size[0] > kMostInvocations) continue;
      const std::string problem = ProblemWith(candidate->variant);
      ++ran;
      if (problem.empty()) continue;
      ++failed;
      std::cout << "  FAILED " << candidate->variant.name << ": " << problem << "\n";
    }
    return {ran, failed};
  }

 private:
  std::uint32_t PushWord(std::size_t index) const {
    return static_cast<std::uint32_t>(
        ReadBits(Scalar::kU32, &plan_.launch.push_constants.at(4 * index)));
  }

  bool Put(std::uint32_t binding, std::uint64_t index, Scalar type, std::uint64_t bits) {
    reflect::Launch& launch = plan_.launch;
    const reflect::Slot slot = {0, binding};
    const std::size_t buffer = launch.bindings.at(slot);
    const std::uint64_t offset = (launch.parts.contains(slot) ? launch.parts.at(slot).offset : 0) +
                                 index * SizeOf(type) - launch.MarginsOf(buffer).before;
    if (offset >= launch.buffers[buffer].size()) return false;
    WriteBits(type, bits, &launch.buffers[buffer][offset]);
    return true;
  }

  // Whole blocks and single keys, but never a row's first.
  void MaskSomeKeys() {
    constexpr std::uint32_t kFlags = 10, kHasMask = 2, kBlock = 64;
    if ((kernel_.pipeline.constants.at(kFlags) & kHasMask) == 0) return;
    const std::uint32_t keys = PushWord(1), rows = PushWord(11);
    const std::uint64_t blocks = dice_();
    for (std::uint32_t i = 0; i < keys * rows; ++i) {
      if (i % keys != 0 && ((blocks >> i % keys / kBlock % 64 & 1) != 0 || dice_() % 8 == 0))
        Put(3, i, Scalar::kF16, Encode(Scalar::kF16, -std::numeric_limits<double>::infinity()));
    }
  }

  // Tiles with one row, with all, and with any number between.
  void DealRowsToExperts() {
    const std::uint32_t slots = PushWord(9), rows = slots * PushWord(10), experts = PushWord(13),
                        first_id = PushWord(14);
    const auto width = static_cast<std::uint32_t>(kernel_.pipeline.constants.at(2));
    std::uint32_t tile = 0;
    for (std::uint32_t row = 0;
         row < rows && tile + 1 < std::max(2U, workload_.groups[1] * workload_.groups[2]); ++tile) {
      const auto count = std::min<std::uint64_t>(rows - row, tile == 0   ? width
                                                             : tile == 1 ? 1
                                                                         : 1 + dice_() % width);
      Put(4, 1 + 2 * tile, Scalar::kU32, dice_() % experts);
      Put(4, 2 + 2 * tile, Scalar::kU32, count);
      for (std::uint32_t i = 0; i < count; ++i, ++row)
        Put(4, first_id + tile * width + i, Scalar::kU32, row / slots << 16 | row % slots);
    }
    Put(4, 0, Scalar::kU32, tile);
  }

  std::pair<simulator::Outcome, std::vector<CheckedFault>> Simulated(const Variant& variant) {
    const Workload workload = variant.Adapt(workload_);
    simulator::Settings settings = {
        .mapping = kernel_.pipeline.gpu.name.find("GFX12") != std::string::npos
                       ? simulator::Mapping::kRdna4
                       : simulator::Mapping::kStrided,
        .matrices_keep_order = true,
        .implies_coherence = true,
        .objects_to_stray_stores = true};
    SetRobustness(workload, settings);
    plan_.launch.groups = workload.groups;
    simulator::Outcome outcome = Simulate(
        variant.words, formats::ResolveSettings(workload, variant.words), plan_.launch, settings);
    std::vector<CheckedFault> faults;
    MergeFaults(outcome.faults, 0, faults);
    return {std::move(outcome), std::move(faults)};
  }

  // Sums in another order differ by a share of their terms, however small the result is.
  std::optional<Tolerance> ToleranceFor(const simulator::Outcome& expected) const {
    if (!workload_.tolerance) return std::nullopt;
    double largest = 0;
    for (std::size_t i = 0; i < expected.buffers.size(); ++i) {
      for (std::size_t at = 0; at + sizeof(float) <= expected.buffers[i].size();
           at += sizeof(float)) {
        const double size =
            std::abs(Decode(Scalar::kF32, ReadBits(Scalar::kF32, &expected.buffers[i][at])));
        if (expected.written[i][at] && size < kMasked) largest = std::max(largest, size);
      }
    }
    return Tolerance{kRounding * largest, kRounding};
  }

  std::string ProblemWith(const Variant& variant) {
    if (!original_) original_ = Simulated({kOriginalName, module_});
    const auto& [expected, own_faults] = *original_;
    auto [outcome, faults] = Simulated(variant);
    for (std::size_t i = 0; i < outcome.buffers.size(); ++i) expected.Excuse(i, outcome.buffers[i]);
    const Differences written =
        FindDifferences(plan_.labels, plan_.launch.buffers, expected.buffers, std::nullopt);
    if (written.count == written.nans + written.infinities) return "the original wrote no number";
    Differences differences;
    for (std::size_t i = 0; i < outcome.buffers.size(); ++i)
      AddDifferences(plan_.labels[i], plan_.labels[i].first_kept, expected.buffers[i],
                     outcome.buffers[i], ToleranceFor(expected), differences);
    if (differences.count != 0)
      return std::to_string(differences.count) + " elements differ, such as " +
             differences.first[0].actual + " from " + differences.first[0].expected;
    if (outcome.in_margins != expected.in_margins) return "it writes elsewhere";
    MarkAddedFaults(own_faults, faults);
    const auto added = std::ranges::find_if(faults, &CheckedFault::is_added);
    return added != faults.end() ? added->fault.message : "";
  }

  const RecordedKernel& kernel_;
  const Words& module_;
  Workload workload_;
  std::mt19937_64& dice_;
  Plan plan_;
  std::optional<std::pair<simulator::Outcome, std::vector<CheckedFault>>> original_;
};

Profile AnyPoints(const std::filesystem::path& folder) {
  const Recording recording = formats::ReadRecording(folder);
  const std::vector<SpaceFile> spaces = ReadSpaces({});
  Profile profile;
  for (const auto& [name, covered] : FindCoverage(folder, recording, spaces, std::nullopt, {})) {
    if (!covered.space.starts_with("ggml")) continue;
    const RecordedKernel& kernel = recording.kernels.at(name);
    const Words module = formats::ReadRecordedModule(folder, kernel);
    for (const auto& [launch_name, launch] : kernel.launches) {
      if (!launch.has_workload) continue;
      const Workload workload = formats::ReadRecordedWorkload(folder, launch_name);
      const SearchSpace search = SpaceAround(
          {{{{kOriginalName, module}}},
           kernel.pipeline,
           {.shared = {.final_spec = true}},
           FittedSpace(spaces[covered.index].space, module, workload, SubgroupSizesOf(kernel))},
          {});
      for (const Choice& choice : search.lattice.value().Steps(Choice(search.sizes.size()))) {
        const Candidate candidate = search.build(choice).value();
        profile.launches[{kernel.pipeline, Hash(module)}][Hash(launch_name)] = DescribeLaunch(
            {candidate.recipe, Hash(candidate.variant.words)}, module, candidate.variant, workload);
      }
    }
  }
  return profile;
}

int Run(const std::filesystem::path& folder, int points) {
  const Recording recording = formats::ReadRecording(folder);
  const std::vector<SpaceFile> spaces = ReadSpaces({});
  const auto coverage = FindCoverage(folder, recording, spaces, std::nullopt, {});
  const std::regex family("^(matmul|mul_mat_vec|flash_attn_f)");
  std::mt19937_64 dice(points);
  int kernels = 0, fitted = 0, ran = 0, failed = 0;
  for (const RecordedKernel* kernel : recording.HottestFirst()) {
    if (!std::regex_search(kernel->label, family)) continue;
    const Coverage covered =
        coverage.contains(kernel->name) ? coverage.at(kernel->name) : Coverage();
    const bool fits = covered.space.starts_with("ggml") && covered.obstacle.empty();
    std::cout << kernel->name << " " << kernel->label << ": "
              << (fits ? covered.space : "NO SPACE FITS " + covered.obstacle) << "\n"
              << std::flush;
    ++kernels;
    if (!fits) continue;
    ++fitted;
    const Words module = formats::ReadRecordedModule(folder, *kernel);
    for (const auto& [name, launch] : kernel->launches) {
      if (points == 0 || !launch.has_workload) continue;
      Workload workload = formats::ReadRecordedWorkload(folder, name);
      // The other matmuls' points all keep the order of their sums.
      if ((!kernel->label.starts_with("matmul") || covered.space.ends_with("coopmat2.json")) &&
          dice() % 2 == 0)
        workload.tolerance = Tolerance();
      const auto [more, wrong] =
          LaunchTrial(*kernel, module, workload, dice).Run(spaces[covered.index].space, points);
      ran += more;
      failed += wrong;
    }
  }
  std::cout << "A space fits " << fitted << " of " << kernels << " pipelines. Of " << ran
            << " points, " << failed << " failed.\n";
  return failed != 0 || kernels == 0 || (points == 0 && 10 * fitted < 9 * kernels) ? 1 : 0;
}

}  // namespace
}  // namespace coopt::runner

int main(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("usage: coopt-spaces RECORDING POINTS | profile");
  if (std::string_view(argv[2]) != "profile")
    return coopt::runner::Run(argv[1], std::stoi(argv[2]));
  std::cout << FormatProfile(coopt::runner::AnyPoints(argv[1]));
  return 0;
} catch (const std::exception& error) {
  std::cerr << "coopt-spaces: " << error.what() << "\n";
  return 1;
}

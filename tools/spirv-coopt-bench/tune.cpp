#include "tools/spirv-coopt-bench/tune.hpp"

#include <cmath>
#include <filesystem>
#include <utility>

#include "src/io/file.hpp"
#include "src/io/module.hpp"
#include "src/ir/number_text.hpp"
#include "src/platform/files.hpp"
#include "src/platform/libraries.hpp"
#include "src/runner/search.hpp"
#include "tools/spirv-coopt-bench/console.hpp"
#include "tools/spirv-coopt-bench/inputs.hpp"

namespace coopt::bench {
namespace {

namespace fs = std::filesystem;
using runner::Error;
using runner::Variant;

runner::CandidateOptions CandidateOptions(const Arguments& arguments,
                                          const runner::Workload& workload,
                                          const runner::Words& module,
                                          const vulkan::DeviceInfo& device) {
  const Options& given = arguments.optimizer;
  // Its output is kept and used again, so even with a workload it fixes only what it is told to.
  runner::CandidateOptions options = {
      .assume_in_bounds = given.assume_in_bounds,
      .assume_bindings_distinct = given.assume_bindings_distinct,
      .fast_math = given.fast_math,
      .targets = arguments.targets,
      .passes = given.passes,
      .facts = {SubgroupSizeOfLaunch(module, workload, device), arguments.final_spec},
      .validation = given};
  if (arguments.late_spec) return options;
  const auto constants = vulkan::ReflectSpecConstants(module);
  for (const auto& [id, bits] : ResolveSettings(workload, module).spec) {
    const ir::Scalar type = constants.at(id).type;
    // spirv-coopt's --spec reads no "inf" or "nan", so those are left to the driver.
    if (IsFloat(type) && !std::isfinite(Decode(type, bits))) {
      if (!arguments.final_spec) continue;
      throw Error("constant " + std::to_string(id) +
                  " is not finite, which --final-spec cannot fix");
    }
    options.specializations[id] = ir::FormatNumber(type, bits);
  }
  return options;
}

}  // namespace

bool HasNoopShim() { return platform::HasNoopShim(); }

bool IsSameFile(const std::string& a, const std::string& b) {
  return !a.empty() && !b.empty() &&
         platform::FoldCase(fs::weakly_canonical(fs::absolute(a))) ==
             platform::FoldCase(fs::weakly_canonical(fs::absolute(b)));
}

void CheckOutputFile(const std::string& path) {
  if (io::IsStandardOutput(path)) throw Error("the report takes standard output; name a file");
  if (fs::is_directory(path) || !fs::is_directory(fs::absolute(path).parent_path())) {
    throw Error("cannot write " + path + ": name a file in a folder that exists");
  }
}

void CheckOutputFile(const std::string& path, io::FileKind kind) {
  CheckOutputFile(path);
  io::RequireReplaceable(path, kind);
}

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

runner::Tuning TuneOnDevice(const Arguments& arguments, const runner::Workload& workload,
                            vulkan::Device& device) {
  const Variant original = ReadVariant(arguments.first_module, arguments);
  WarnOfUnused(workload, {original});
  ShowProgress("optimizing", false);
  const runner::CandidateOptions options =
      CandidateOptions(arguments, workload, original.words, device.info());
  const auto plain = BuildCandidates(original.words, options);
  if (arguments.estimate || HasNoopShim()) {
    ShowProgress("compiling", false);
    return TuneByEstimates(plain, [&](const std::vector<Variant>& variants) {
      return EstimateVariants(device, variants, workload);
    });
  }
  runner::Leeway leeway = {device.info().properties.limits.maxComputeSharedMemorySize};
  if (!workload.dispatch_base) {
    leeway.AddGrid(workload.groups);
  } else if (workload.groups[0] > 1 && workload.groups[1] > 1) {
    Complain("note",
             "bands of workgroups are wrong for vkCmdDispatchBase, and are not tried; if "
             "you never give a base, put \"dispatch_base\": false in the --workload");
  }
  bool is_known_to_work = false;
  const runner::Bench bench = {
      .compare =
          [&](const std::vector<Variant>& variants, double seconds) {
            return Compare(device, variants, workload,
                           {.timing = {seconds, TimingOptions(arguments).seed},
                            .progress = [](const std::string& step) { ShowProgress(step, false); },
                            .is_known_to_work = std::exchange(is_known_to_work, true)});
          },
      .spills = [&](const Variant& variant) { return SpillsOf(device, variant, workload); }};
  return TuneByTiming(
      SpaceAround(plain, std::nullopt, options, leeway), bench,
      {arguments.budget, arguments.seconds.value_or(runner::SecondsWithin(arguments.budget))});
}

void WriteChoice(const Arguments& arguments, const runner::Candidate& choice) {
  const runner::Words& words = choice.variant.words;
  if (io::HasExtension(arguments.output, ".spvasm")) {
    io::WriteFile(arguments.output, io::Disassemble(words));
  } else {
    io::WriteFile(arguments.output, io::AsBytes(words));
  }
  if (!arguments.flags_file.empty()) {
    io::WriteFile(arguments.flags_file, runner::CommandLine(choice.flags) + "\n");
  }
}

}  // namespace coopt::bench

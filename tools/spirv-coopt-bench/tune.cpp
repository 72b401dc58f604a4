#include "tools/spirv-coopt-bench/tune.hpp"

#include <link.h>

#include <cmath>
#include <filesystem>

#include "src/runner/literal.hpp"
#include "tools/common/file.hpp"
#include "tools/common/module.hpp"
#include "tools/spirv-coopt-bench/console.hpp"
#include "tools/spirv-coopt-bench/inputs.hpp"

namespace coopt::bench {
namespace {

namespace fs = std::filesystem;
using runner::Error;
using runner::Variant;

// Mesa's shims stand in for a GPU and drop all work. Vulkan has no way to ask for that.
bool HasNoopShim() {
  const auto is_shim = [](dl_phdr_info* library, std::size_t, void*) {
    return std::string_view(library->dlpi_name).ends_with("_noop_drm_shim.so") ? 1 : 0;
  };
  return dl_iterate_phdr(is_shim, nullptr) != 0;
}

runner::CandidateOptions CandidateOptions(const Arguments& arguments,
                                          const runner::Workload& workload,
                                          const runner::Words& module) {
  runner::CandidateOptions options = {.assume_in_bounds = arguments.assume_in_bounds,
                                      .assume_bindings_alias = arguments.assume_bindings_alias,
                                      .fast_math = arguments.fast_math,
                                      .targets = arguments.targets,
                                      .passes = arguments.passes};
  if (arguments.late_spec) return options;
  const auto constants = vulkan::ReflectSpecConstants(module);
  for (const auto& [id, bits] : ResolveSettings(workload, module).spec) {
    const vulkan::Scalar type = constants.at(id).type;
    // spirv-coopt's --spec reads no "inf" or "nan", so those are left to the driver.
    if (IsFloat(type) && !std::isfinite(Decode(type, bits))) continue;
    options.specializations[id] = runner::FormatLiteral(type, bits);
  }
  return options;
}

bool IsSameFile(const std::string& a, const std::string& b) {
  return !a.empty() && !b.empty() &&
         fs::weakly_canonical(fs::absolute(a)) == fs::weakly_canonical(fs::absolute(b));
}

}  // namespace

void CheckTuningOutputs(const Arguments& arguments) {
  if (arguments.output.empty()) throw Error("-o needs a file name");
  for (const std::string& path : {arguments.output, arguments.flags_file}) {
    if (path.empty()) continue;
    if (io::IsStandardOutput(path)) throw Error("the report takes standard output; name a file");
    if (IsSameFile(path, arguments.first_module) || IsSameFile(path, arguments.workload)) {
      throw Error(path + " is an input; choose another name");
    }
    if (fs::is_directory(path) || !fs::is_directory(fs::absolute(path).parent_path())) {
      throw Error("cannot write " + path + ": name a file in a folder that exists");
    }
  }
  if (IsSameFile(arguments.output, arguments.flags_file)) {
    throw Error("-o and --flags name the same file");
  }
}

runner::Tuning TuneOnDevice(const Arguments& arguments, const runner::Workload& workload,
                            vulkan::Device& device) {
  const Variant original = ReadVariant(arguments.first_module);
  WarnOfUnused(workload, {original});
  ShowProgress("optimizing", false);
  const auto candidates =
      BuildCandidates(original.words, CandidateOptions(arguments, workload, original.words));
  if (arguments.estimate || HasNoopShim()) {
    ShowProgress("compiling", false);
    return TuneByEstimates(candidates, [&](const std::vector<Variant>& variants) {
      return EstimateVariants(device, variants, workload);
    });
  }
  return TuneByTiming(candidates, [&](const std::vector<Variant>& variants) {
    return Compare(device, variants, workload,
                   {.timing = TimingOptions(arguments),
                    .progress = [](const std::string& step) { ShowProgress(step, false); }});
  });
}

void WriteChoice(const Arguments& arguments, const runner::Candidate& choice) {
  const runner::Words& words = choice.variant.words;
  if (arguments.output.ends_with(".spvasm")) {
    io::WriteFile(arguments.output, io::Disassemble(words));
  } else {
    io::WriteFile(arguments.output, io::AsBytes(words));
  }
  if (!arguments.flags_file.empty()) {
    io::WriteFile(arguments.flags_file, runner::CommandLine(choice.flags) + "\n");
  }
}

}  // namespace coopt::bench

#include "src/runner/suite/suite.hpp"

#include <algorithm>

#include "src/platform/files.hpp"

namespace coopt::runner {
namespace {

bool Matches(const std::string& pattern, const SuiteEntry& entry) {
  return platform::MatchesPattern(entry.name, pattern);
}

Comparison RunEntry(vulkan::Device& device, const FittedWorkload& fitted,
                    const SuiteOptions& options) {
  std::vector<Variant> variants = {{kOriginalName, LoadShader(fitted.module)}};
  const Words original = variants[0].words;
  RequireValid(variants[0], options.optimizer);
  const auto add = [&](const std::string& name, const auto& make) {
    options.progress({"optimizing with " + name, name});
    variants.push_back(options.left_out.contains(name) ? Variant{name} : make());
  };
  add(kStockName, [&] { return OptimizeWithStock(original, options.optimizer); });
  add(kCooptName, [&] {
    return OptimizeForLaunch(original, options.optimizer, options.constants, fitted.workload,
                             SubgroupSizeOfLaunch(original, fitted.workload, device.info()));
  });
  options.progress({"preparing the device"});
  return Compare(device, variants, fitted.workload,
                 {options.timing, fitted.reference, options.progress});
}

}  // namespace

std::vector<SuiteEntry> SelectEntries(const SuiteSelection& selection) {
  std::vector<SuiteEntry> entries = AllEntries();
  std::vector<std::string> patterns = selection.names;
  for (const std::string& algorithm : selection.algorithms) {
    if (std::ranges::count(kStagingAlgorithms, algorithm) == 0) {
      std::string known;
      for (const std::string name : kStagingAlgorithms) known += (known.empty() ? "" : ", ") + name;
      throw Error("unknown algorithm '" + algorithm + "'; choose from " + known);
    }
    patterns.push_back("gemm_staged_" + algorithm);
  }
  for (const std::string& pattern : patterns) {
    if (std::ranges::none_of(entries, std::bind_front(Matches, pattern))) {
      throw Error("no workload matches '" + pattern + "'; suite --list names them");
    }
  }
  if (patterns.empty() && !selection.short_suite) return entries;
  std::erase_if(entries, [&](const SuiteEntry& entry) {
    return !(selection.short_suite && entry.in_short_suite) &&
           std::ranges::none_of(patterns,
                                [&](const auto& pattern) { return Matches(pattern, entry); });
  });
  return entries;
}

std::string WorkloadResult::Status() const {
  if (!skipped.empty()) return "skipped";
  if (!comparison || (comparison->outcome == Outcome::kEqual && !error.empty())) return "error";
  return Name(comparison->outcome);
}

WorkloadResult RunWorkload(vulkan::Device& device, const SuiteEntry& entry,
                           const SuiteOptions& options) {
  WorkloadResult result = {entry.name, entry.description};
  try {
    const FittedWorkload fitted = entry.fit({device.info(), options.small});
    result.size = fitted.size;
    result.comparison = RunEntry(device, fitted, options);
  } catch (const vulkan::Unsupported& error) {
    result.skipped = error.what();
  }
  return result;
}

}  // namespace coopt::runner

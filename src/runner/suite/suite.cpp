#include "src/runner/suite/suite.hpp"

#include <fnmatch.h>

#include <algorithm>

namespace coopt::runner {
namespace {

bool Matches(const std::string& pattern, const SuiteEntry& entry) {
  return fnmatch(pattern.c_str(), entry.name.c_str(), 0) == 0;
}

Comparison RunEntry(vulkan::Device& device, const FittedWorkload& fitted,
                    const SuiteOptions& options,
                    const std::function<void(const std::string&)>& progress) {
  progress("optimizing");
  const Variant original = {"original", LoadShader(fitted.module)};
  RequireValid(original);
  const vulkan::SpecValues fixed = options.late_spec
                                       ? vulkan::SpecValues()
                                       : ResolveSettings(fitted.workload, original.words).spec;
  return Compare(device,
                 {original, OptimizeWithStock(original.words),
                  OptimizeWithCoopt(original.words, options.optimizer, fixed)},
                 fitted.workload, {options.timing, fitted.reference, progress});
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
  if (comparison) return Name(comparison->outcome);
  return skipped.empty() ? "error" : "skipped";
}

SuiteResult RunSuite(vulkan::Device& device, const std::vector<SuiteEntry>& entries,
                     const SuiteOptions& options) {
  SuiteResult suite = {&device.info(), options.optimizer.target.name, {}};
  for (const SuiteEntry& entry : entries) {
    WorkloadResult& result =
        suite.workloads.emplace_back(WorkloadResult{entry.name, entry.description});
    const auto progress = [&](const std::string& step) {
      if (!options.progress) return;
      options.progress("[" + std::to_string(suite.workloads.size()) + "/" +
                       std::to_string(entries.size()) + "] " + entry.name + ": " + step);
    };
    try {
      const FittedWorkload fitted = entry.fit({device.info(), options.small});
      result.size = fitted.size;
      result.comparison = RunEntry(device, fitted, options, progress);
    } catch (const vulkan::Unsupported& error) {
      result.skipped = error.what();
    } catch (const std::runtime_error& error) {
      result.error = error.what();
    }
  }
  return suite;
}

}  // namespace coopt::runner

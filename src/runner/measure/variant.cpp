#include "src/runner/measure/variant.hpp"

#include <algorithm>

#include "coopt/coopt.hpp"
#include "src/driver/spirv_tools.hpp"
#include "src/vulkan/support.hpp"

namespace coopt::runner {

Options WithRunnersRules(Options options) {
  if (options.target_env.empty()) options.target_env = "vulkan1.3";
  options.validator.scalar_block_layout = true;
  options.validator.workgroup_scalar_block_layout = true;
  options.validator.allow_local_size_id = true;
  options.remarks = false;
  return options;
}

void RequireValid(const Variant& variant, const Options& given) {
  if (!given.validate) return;
  Options options = WithRunnersRules(given);
  try {
    const std::optional<std::string> complaint = Validate(variant.words, options);
    if (!complaint) return;
    const std::string subject = variant.name + " is not valid SPIR-V for " + options.target_env;
    options.target_env.clear();
    throw Error(subject + ": " + ExplainRejection(variant.words, *complaint) +
                (Validate(variant.words, options)
                     ? "\nIf drivers take it all the same, pass --skip-validation."
                     : "\nIf drivers take it all the same, pass --target-env spv1.6."));
  } catch (const Failure& failure) {
    throw Error(failure.message);
  }
}

Variant OptimizeWithCoopt(const Words& words, Options options, const reflect::SpecValues& fixed,
                          const PipelineFacts& facts) {
  for (const auto& [id, bits] : fixed) options.specializations[id] = bits;
  Result result = Optimize(words, OptionsForPipeline(words, facts, WithRunnersRules(options)));
  if (!result.ok()) throw Error("cannot optimize: " + result.error);
  return {kCooptName, std::move(result.words), MadeFor{options.target.name, facts.subgroup_size}};
}

Variant OptimizeWithStock(const Words& words, Options options) {
  options.passes = {"-O"};
  Result result = Optimize(words, WithRunnersRules(std::move(options)));
  if (!result.ok()) throw Error("spirv-opt -O failed: " + result.error);
  return {kStockName, std::move(result.words)};
}

Variant OptimizeForLaunch(const Words& words, const Options& options, Constants constants,
                          const Workload& workload, std::uint32_t subgroup_size) {
  return OptimizeWithCoopt(words, options,
                           constants == Constants::kNone
                               ? reflect::SpecValues()
                               : formats::ResolveSettings(workload, words).spec,
                           {subgroup_size, constants == Constants::kAll});
}

std::uint32_t SubgroupSizeOfLaunch(const Words& words, const Workload& workload,
                                   const vulkan::DeviceInfo& device) {
  if (workload.open_subgroup_size && workload.subgroup_size == 0) return device.min_subgroup_size;
  const reflect::ModuleInfo module =
      reflect::Reflect(words, formats::ResolveSettings(workload, words).spec, workload.entry_point);
  return ChooseSubgroupSize(device, module, workload.subgroup_size);
}

Words WithoutUnusedCapabilities(const Words& words, const vulkan::DeviceInfo& device) {
  const auto is_missing = [&](const std::string& capability) {
    return device.features && !device.features->Missing(capability).empty();
  };
  const std::vector<std::string> declared = reflect::ReflectCapabilities(words);
  if (std::ranges::none_of(declared, is_missing)) return words;
  // The pass only gives its opinion: nothing else of the module under test may change.
  const Result trimmed = Optimize(words, {.passes = {"--trim-capabilities"}, .validate = false});
  if (!trimmed.ok()) return words;
  const std::vector<std::string> used = reflect::ReflectCapabilities(trimmed.words);

  constexpr std::ptrdiff_t kFirstCapability = 5;
  Words kept = words;
  auto at = kept.begin() + kFirstCapability;
  for (const std::string& capability : declared) {
    const bool drops = is_missing(capability) && std::ranges::count(used, capability) == 0;
    at = drops ? kept.erase(at, at + 2) : at + 2;
  }
  return kept;
}

}  // namespace coopt::runner

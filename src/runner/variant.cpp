#include "src/runner/variant.hpp"

#include <spirv-tools/optimizer.hpp>

#include "coopt/coopt.hpp"

namespace coopt::runner {
namespace {

// The runner enables the device features that allow these layouts.
spvtools::ValidatorOptions Lenient() {
  spvtools::ValidatorOptions options;
  options.SetScalarBlockLayout(true);
  options.SetWorkgroupScalarBlockLayout(true);
  options.SetAllowLocalSizeId(true);
  return options;
}

spvtools::MessageConsumer KeepFirstError(std::string& error) {
  return [&error](spv_message_level_t level, const char*, const spv_position_t&, const char* text) {
    if (level <= SPV_MSG_ERROR && error.empty()) error = text;
  };
}

}  // namespace

void RequireValid(const Variant& variant) {
  std::string error;
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_3);
  tools.SetMessageConsumer(KeepFirstError(error));
  if (tools.Validate(variant.words.data(), variant.words.size(), Lenient())) return;
  throw Error(variant.name + " is not valid SPIR-V for Vulkan 1.3: " + error);
}

Variant OptimizeWithCoopt(const Words& words, Options options, const vulkan::SpecValues& fixed) {
  for (const auto& [id, bits] : fixed) options.specializations[id] = bits;
  options.validator.scalar_block_layout = true;
  options.validator.workgroup_scalar_block_layout = true;
  options.validator.allow_local_size_id = true;
  options.remarks = false;
  Result result = Optimize(words, options);
  if (!result.ok()) throw Error("cannot optimize: " + result.error);
  Variant variant = {"coopt", std::move(result.words)};
  if (result.changed) RequireValid(variant);
  return variant;
}

Variant OptimizeWithStock(const Words& words) {
  std::string error;
  spvtools::Optimizer optimizer(SPV_ENV_VULKAN_1_3);
  optimizer.SetMessageConsumer(KeepFirstError(error));
  optimizer.RegisterPerformancePasses();
  Variant variant = {"spirv-opt -O", {}};
  if (!optimizer.Run(words.data(), words.size(), &variant.words, Lenient(),
                     /*skip_validation=*/true)) {
    throw Error("spirv-opt -O failed: " + error);
  }
  RequireValid(variant);
  return variant;
}

}  // namespace coopt::runner

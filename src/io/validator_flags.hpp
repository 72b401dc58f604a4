// The flags for validation, which both programs take.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "coopt/options.hpp"

namespace coopt::io {

inline constexpr std::pair<const char*, bool ValidatorOptions::*> kValidatorFlags[] = {
    {"--scalar-block-layout", &ValidatorOptions::scalar_block_layout},
    {"--workgroup-scalar-block-layout", &ValidatorOptions::workgroup_scalar_block_layout},
    {"--relax-block-layout", &ValidatorOptions::relax_block_layout},
    {"--uniform-buffer-standard-layout", &ValidatorOptions::uniform_buffer_standard_layout},
    {"--skip-block-layout", &ValidatorOptions::skip_block_layout},
    {"--relax-struct-store", &ValidatorOptions::relax_struct_store},
    {"--relax-logical-pointer", &ValidatorOptions::relax_logical_pointer},
    {"--before-hlsl-legalization", &ValidatorOptions::before_hlsl_legalization},
    {"--allow-localsizeid", &ValidatorOptions::allow_local_size_id}};

// `app` is a CLI::App, whose header takes long to compile.
void AddValidatorFlags(auto& app, Options& options, const std::string& default_environment) {
  app.add_option("--target-env", options.target_env,
                 "Such as spv1.6; default: " + default_environment)
      ->type_name("ENV");
  app.add_flag_callback(
      "--skip-validation", [&options] { options.validate = false; },
      "Validate neither input nor output");
  for (const auto& [flag, member] : kValidatorFlags) app.add_flag(flag, options.validator.*member);
}

// The flags that give these options' validation.
inline std::vector<std::string> ValidatorFlagsOf(const Options& options) {
  if (!options.validate) return {"--skip-validation"};
  std::vector<std::string> flags;
  for (const auto& [flag, member] : kValidatorFlags) {
    if (options.validator.*member) flags.emplace_back(flag);
  }
  return flags;
}

}  // namespace coopt::io

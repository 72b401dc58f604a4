#include "coopt/profile.hpp"

#include <stdexcept>

#include "src/driver/c_api/options.hpp"
#include "src/driver/c_api/result.hpp"
#include "src/driver/c_api/specialization.hpp"

struct coopt_profile {
  coopt::Profile profile;
};

coopt_status coopt_profile_parse(const char* text, size_t size, coopt_profile** profile) {
  if (profile == nullptr) return COOPT_BAD_OPTIONS;
  *profile = nullptr;
  if (text == nullptr) return COOPT_BAD_OPTIONS;
  try {
    *profile = new coopt_profile{coopt::ParseProfile({text, size})};
  } catch (...) {
    return COOPT_OUT_OF_MEMORY;
  }
  return (*profile)->profile.error.empty() ? COOPT_OK : COOPT_INVALID_INPUT;
}

void coopt_profile_destroy(coopt_profile* profile) { delete profile; }

const char* coopt_profile_error(const coopt_profile* profile) {
  return profile != nullptr ? profile->profile.error.c_str() : "";
}

coopt_status coopt_profile_apply(const coopt_profile* profile, const uint32_t* words,
                                 size_t word_count, const coopt_pipeline* pipeline,
                                 coopt_result** result) {
  return coopt_profile_apply_allowing(profile, words, word_count, pipeline, nullptr, result);
}

coopt_status coopt_profile_apply_allowing(const coopt_profile* profile, const uint32_t* words,
                                          size_t word_count, const coopt_pipeline* pipeline,
                                          const coopt_options* allowed, coopt_result** result) {
  coopt::Allowances allowances;
  if (allowed != nullptr) {
    allowances = {allowed->options.fast_math, !allowed->options.bindings_may_alias()};
  }
  return coopt::Deliver(words, word_count, result, [&](auto module) {
    if (!profile || !pipeline || !pipeline->device_name || !pipeline->entry_point) {
      throw std::invalid_argument("the profile, the pipeline or one of its names is null");
    }
    coopt::PipelineIdentity identity = {.gpu = {pipeline->device_name, pipeline->vendor_id,
                                                pipeline->device_id, pipeline->driver_version},
                                        .entry_point = pipeline->entry_point,
                                        .subgroup_size = pipeline->subgroup_size};
    if (pipeline->constants != nullptr) {
      identity.constants = coopt::ReadPipelineConstants(*pipeline->constants, module);
    }
    return coopt::ApplyProfile(profile->profile, module, identity, pipeline->in_bounds != 0,
                               pipeline->dispatch_base != 0, allowances);
  });
}

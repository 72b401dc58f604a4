#pragma once

#include "coopt/result.hpp"
#include "src/layer/cache.hpp"
#include "src/layer/log.hpp"
#include "src/layer/profile_use.hpp"
#include "src/layer/request.hpp"
#include "src/layer/settings.hpp"

namespace coopt::layer {

// Looks only at the capabilities, which come first in a module.
bool DeclaresMatrices(std::span<const std::uint32_t> words);

// The part of the layer that knows no Vulkan. One serves all devices and threads of an instance.
class Optimizer {
 public:
  explicit Optimizer(Settings settings);

  const Settings& settings() const { return settings_; }
  const Log& log() const { return log_; }
  const ProfileUse* profile() const { return profile_ ? &*profile_ : nullptr; }

  // The module to give the driver, or null for the program's own.
  Cache::Value Get(const Request& request);

 private:
  Cache::Value Make(const Request& request) const;
  Result Run(const Request& request) const;
  void Report(const Request& request, const Result& result, double milliseconds) const;

  const Settings settings_;
  const Log log_;
  std::optional<ProfileUse> profile_;
  Cache cache_;
};

}  // namespace coopt::layer

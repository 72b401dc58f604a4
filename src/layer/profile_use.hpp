#pragma once

#include <memory>

#include "src/driver/winners.hpp"
#include "src/layer/cache.hpp"
#include "src/layer/log.hpp"

namespace coopt::layer {

// The profile of COOPT_PROFILE. It gives at most one warning in a process, whatever the number of
// instances and threads.
class ProfileUse {
 public:
  explicit ProfileUse(const Settings& settings);

  // Null for the program's own words.
  Cache::Value Apply(const Request& request) const;

  bool has_launches() const { return !profile_.launches.empty(); }
  bool HasLaunchesOf(std::span<const std::uint32_t> words) const;
  // Those that hold.
  std::vector<LaunchVariant> ApplyToLaunches(const Request& request) const;

 private:
  class Warning;

  // Returns whether it is a winner.
  bool Report(const Request& request, const Result& result) const;

  const Log log_;
  const Allowances allowed_;
  Profile profile_;
  std::shared_ptr<Warning> warning_;
};

}  // namespace coopt::layer

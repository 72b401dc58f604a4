#pragma once

#include <memory>

#include "src/analysis/interference.hpp"

namespace coopt::analysis {

// The analyses of one function, each made when first asked for and shared by all passes until one
// changes the function.
class FunctionAnalyses {
 public:
  FunctionAnalyses(ir::Module& module, ir::Function& function, const ModuleEffects& effects)
      : module_(module), function_(function), effects_(effects) {}

  ir::Module& module() const { return module_; }
  ir::Function& function() const { return function_; }
  const ModuleEffects& effects() const { return effects_; }

  const Cfg& cfg() { return Get(&Cache::cfg, module_, function_); }
  const Uniformity& uniformity() {
    return Get(&Cache::uniformity, module_, function_, cfg(), effects_);
  }
  const MemoryEvents& events() { return Get(&Cache::events, cfg(), effects_); }
  Paths& paths() { return Get(&Cache::paths, cfg()); }
  ValueNumbering& values() {
    return Get(&Cache::values, module_, cfg(), effects_, events(), paths());
  }
  Ranges& ranges() { return Get(&Cache::ranges, module_, cfg(), values()); }
  Footprints& footprints() {
    return Get(&Cache::footprints, module_, effects_, uniformity(), values(), ranges());
  }
  Interference& interference() {
    if (cache_->interference) return *cache_->interference;
    return Get(&Cache::interference, module_, cfg(), effects_, events(), uniformity(), paths(),
               footprints(), module_.IsEntryPoint(function_));
  }

  void Invalidate() { cache_ = std::make_unique<Cache>(); }

 private:
  struct Cache {
    std::optional<Cfg> cfg;
    std::optional<Uniformity> uniformity;
    std::optional<MemoryEvents> events;
    std::optional<Paths> paths;
    std::optional<ValueNumbering> values;
    std::optional<Ranges> ranges;
    std::optional<Footprints> footprints;
    std::optional<Interference> interference;
  };

  template <typename Analysis, typename... Arguments>
  Analysis& Get(std::optional<Analysis> Cache::* member, Arguments&&... arguments) {
    std::optional<Analysis>& analysis = (*cache_).*member;
    return analysis ? *analysis : analysis.emplace(std::forward<Arguments>(arguments)...);
  }

  ir::Module& module_;
  ir::Function& function_;
  const ModuleEffects& effects_;
  std::unique_ptr<Cache> cache_ = std::make_unique<Cache>();
};

}  // namespace coopt::analysis

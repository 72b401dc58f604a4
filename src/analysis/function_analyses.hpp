#pragma once

#include "src/analysis/interference.hpp"
#include "src/analysis/local_variables.hpp"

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

  const Cfg& cfg() { return cfg_ ? *cfg_ : cfg_.emplace(module_, function_); }
  const Uniformity& uniformity() {
    return cache_->uniformity ? *cache_->uniformity
                              : cache_->uniformity.emplace(module_, function_, cfg(), effects_);
  }
  const MemoryEvents& events() {
    return cache_->events ? *cache_->events : cache_->events.emplace(cfg(), effects_);
  }
  Paths& paths() { return cache_->paths ? *cache_->paths : cache_->paths.emplace(cfg()); }
  ValueNumbering& values() {
    if (cache_->values) return *cache_->values;
    return cache_->values.emplace(module_, cfg(), effects_, events(), paths());
  }
  Ranges& ranges() {
    return cache_->ranges ? *cache_->ranges : cache_->ranges.emplace(module_, cfg(), values());
  }
  Footprints& footprints() {
    if (cache_->footprints) return *cache_->footprints;
    return cache_->footprints.emplace(module_, effects_, Lazy(), values(), ranges());
  }
  Interference& interference() {
    if (cache_->interference) return *cache_->interference;
    return cache_->interference.emplace(module_, cfg(), effects_, events(), Lazy(), paths(),
                                        footprints(), module_.IsEntryPoint(function_));
  }

  const LocalVariables& locals() {
    return cache_->locals ? *cache_->locals : cache_->locals.emplace(module_, cfg());
  }

  // Null if none has been asked for since the last Invalidate.
  const Cfg* kept_cfg() const { return cfg_ ? &*cfg_ : nullptr; }
  void Invalidate() {
    cache_.emplace();
    cfg_.reset();
  }
  // For a change that leaves the blocks, their merges and the edges between them as they were.
  void InvalidateCode() {
    cache_.emplace();
    if (cfg_) cfg_->Renumber();
  }

 private:
  struct Cache {
    Cache() {}  // Unlike a defaulted one, it does not fill the storage with zeros.

    std::optional<Uniformity> uniformity;
    std::optional<MemoryEvents> events;
    std::optional<Paths> paths;
    std::optional<ValueNumbering> values;
    std::optional<Ranges> ranges;
    std::optional<Footprints> footprints;
    std::optional<Interference> interference;
    std::optional<LocalVariables> locals;
  };

  LazyUniformity Lazy() {
    return [this]() -> const Uniformity& { return uniformity(); };
  }

  ir::Module& module_;
  ir::Function& function_;
  const ModuleEffects& effects_;
  std::optional<Cfg> cfg_;
  std::optional<Cache> cache_{std::in_place};
};

}  // namespace coopt::analysis

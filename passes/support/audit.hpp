// Holds the passes to their contract (steps.hpp). It looks at the whole module around every step,
// so it is for tests, debug builds and --validate-after-all.
#pragma once

#include "src/analysis/function_analyses.hpp"

namespace coopt::passes {

struct BrokenContract : std::logic_error {
  using std::logic_error::logic_error;
};

// Each check throws BrokenContract, with the name of the pass or step that it is given.
class Audit {
 public:
  Audit(const ir::Module& module, bool bindings_alias);

  // From now on the module must stay as it is, but for new constants and types.
  void Accept();
  void ExpectUnchanged(std::string_view name, std::string_view when) const;

  // The blocks are in the form of ir::OrderBlocks, and definitions dominate their uses.
  void ExpectOrdered(std::string_view name, const ir::Function& function) const;
  // The control flow that was analysed before the step is the function's still.
  void ExpectKeptCfg(std::string_view name, const analysis::FunctionAnalyses& analyses) const;
  // The effects that were found before the step include all that the function now does.
  void ExpectKeptEffects(std::string_view name, const analysis::FunctionAnalyses& analyses) const;
  // Runs our verifier on the module, and accepts it.
  void ExpectWellFormed(std::string_view name);

 private:
  std::uint64_t Fingerprint() const;

  const ir::Module& module_;
  bool bindings_alias_;
  std::size_t accepted_globals_ = 0;
  std::uint64_t accepted_ = 0;
};

}  // namespace coopt::passes

// A small module with the analyses of its entry point, whose ids are found by their names.
#pragma once

#include <memory>
#include <string>

#include "src/analysis/function_analyses.hpp"

namespace coopt::test {

struct Source {
  // Follows the entry block's label and the values below. A return follows it.
  //   %x %y   push constants      %subgroup %lane %local   built-ins      %agree   x == y
  // The memory is %a and %a_again (binding 0), %b (binding 1), %shared and %other_shared, all
  // floats. %N is the constant N for those that the code names, and %tile is an 8x8 float matrix.
  std::string code;
  std::string functions;
  bool bindings_alias = false;
};

class Analyzed {
 public:
  // Throws std::invalid_argument unless the module is valid.
  explicit Analyzed(const Source& source);

  ir::Id Id(const std::string& name) const { return ids_.at(name); }
  ir::Instruction& Def(const std::string& name) const { return module_->Def(Id(name)); }
  ir::Block& Block(const std::string& name) const { return module_->BlockOf(Id(name)); }
  analysis::Number Number(const std::string& name) { return analyses_->values().Of(Id(name)); }
  const analysis::ModuleEffects& effects() const { return *effects_; }
  analysis::FunctionAnalyses& analyses() { return *analyses_; }

 private:
  std::unique_ptr<ir::Module> module_;
  std::map<std::string, ir::Id> ids_;
  std::optional<analysis::ModuleEffects> effects_;
  std::optional<analysis::FunctionAnalyses> analyses_;
};

}  // namespace coopt::test

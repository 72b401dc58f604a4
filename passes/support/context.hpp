#pragma once

#include <unordered_set>

#include "coopt/options.hpp"
#include "coopt/result.hpp"
#include "passes/support/audit.hpp"
#include "src/analysis/function_analyses.hpp"
#include "src/ir/edit.hpp"

namespace coopt::passes {

using analysis::Access;
using analysis::FunctionAnalyses;
using analysis::Loop;
using analysis::Point;
using analysis::Reason;
using analysis::Scope;
using ir::Block;
using ir::Id;
using ir::Instruction;
using ir::Literal;
using ir::Op;
using ir::Ref;

// What the passes share while they work on one module.
class Context {
 public:
  // `rewrites_made` are those of earlier passes, for the rewrite limit.
  Context(ir::Module& module, const Options& options, std::uint32_t rewrites_made = 0);

  ir::Module& module() const { return module_; }
  const Options& options() const { return options_; }
  const analysis::ModuleEffects& effects();
  // Empty if registers are no concern.
  std::span<const GpuModel> gpus() const { return gpus_; }

  // What follows the = in the flag of the pass.
  std::optional<std::uint32_t> flag_value() const { return flag_value_; }
  void set_flag_value(std::optional<std::uint32_t> value) { flag_value_ = value; }

  // Null unless passes are checked.
  Audit* audit() { return audit_ ? &*audit_ : nullptr; }

  // The functions that work with matrices. Passes leave the others alone.
  std::deque<FunctionAnalyses>& MatrixFunctions();
  // For a change beyond one function. Ends the life of all analyses.
  void InvalidateModule();

  // Puts a function in the form of ir::OrderBlocks, and verifies it. If it has none, or is beyond a
  // limit, the result is why it must be left alone.
  const Reason* Prepare(FunctionAnalyses& analyses);

  // How many instructions unrolling and inlining may still add to the function.
  std::uint64_t RoomToGrow(const ir::Function& function);
  void Grow(const ir::Function& function, std::uint64_t instructions);

  // The variables that no matrix, shared address or branch was seen to depend on. Promotion does
  // not look at a function again for their sake.
  std::unordered_set<Id>& irrelevant_variables() { return irrelevant_variables_; }

  // Starts a run of a pass. What it missed there last time is out of date, and is dropped.
  void BeginPass(std::string_view name, Id function = 0);
  // For a pass that looks at the function again.
  void ForgetMissed() { missed_.erase(running_); }
  // Asks to make one rewrite, and records it. The answer is no past Options::rewrite_limit.
  [[nodiscard]] bool Permit(const Reason& reason, const Instruction* site,
                            const Instruction* other = nullptr);
  bool is_at_limit() const { return options_.rewrite_limit == rewrites_made_; }
  std::uint32_t rewrites_made() const { return rewrites_made_; }
  // Records a part of a rewrite, or a change that the limit does not cover.
  void Applied(const Reason& reason, const Instruction* site, const Instruction* other = nullptr);
  void Missed(const Reason& reason, const Instruction* site, const Instruction* blocker = nullptr);
  // `reason` replaces that for the conflict's kind.
  void Missed(const analysis::Conflict& conflict, const Instruction& site,
              const Reason* reason = nullptr);
  // For a remark with figures or names of its own.
  void Missed(const Reason& reason, const std::string& detail, const Instruction* site);

  // How many rewrites had this weight.
  std::uint32_t CountOf(Reason::Weight weight) const { return weights_[weight]; }
  // Whether the target's drivers would make the evident ones themselves.
  bool DriversSeeTheEvident() const {
    return !is_beyond_drivers_ && !gpus_.empty() &&
           std::ranges::all_of(gpus_, &GpuModel::promotes_variables);
  }
  bool DriversMergeReadOnlyLoads() const {
    return std::ranges::all_of(gpus_, &GpuModel::merges_read_only_loads);
  }
  bool DriversMisplaceFills() const {
    return !gpus_.empty() && std::ranges::all_of(gpus_, &GpuModel::misplaces_filled_tiles);
  }
  // After a rewrite that drivers may not make, and without which they cannot make the evident ones.
  void GoBeyondDrivers() { is_beyond_drivers_ = true; }
  // Moves the remarks and rewrite counts to `result`. If the module is `discarded`, what was
  // applied to it is left out.
  void Report(Result& result, bool discarded);

 private:
  Remark MakeRemark(Remark::Kind kind, const Reason& reason, const Instruction* site,
                    const Instruction* other);
  Site SiteOf(const Instruction& instruction);

  ir::Module& module_;
  const Options& options_;
  std::vector<GpuModel> gpus_;
  std::optional<std::uint32_t> flag_value_;
  std::optional<analysis::ModuleEffects> effects_;
  std::optional<std::deque<FunctionAnalyses>> matrix_functions_;
  std::optional<std::unordered_map<Id, const Instruction*>> names_;
  std::optional<Audit> audit_;
  std::unordered_set<Id> irrelevant_variables_;
  std::map<Id, std::uint64_t> growth_;
  std::uint64_t module_growth_ = 0;
  std::uint32_t rewrites_made_;
  std::optional<Remark> last_rewrite_;

  using PassRun = std::pair<Id, std::string_view>;
  PassRun running_;
  std::vector<Remark> applied_;
  std::map<PassRun, std::vector<Remark>> missed_;
  std::map<std::pair<std::string_view, std::string_view>, std::uint32_t> rewrites_;
  std::array<std::uint32_t, Reason::kRoutine + 1> weights_{};
  bool is_beyond_drivers_ = false;
};

}  // namespace coopt::passes

#include "passes/support/context.hpp"

#include "src/analysis/verify.hpp"
#include "src/ir/block_order.hpp"
#include "src/ir/source_line.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

constexpr Reason kEndlessContinue{
    "endless-continue-construct",
    "this function is left alone: the continue construct of a loop never reaches its back edge"};

constexpr Reason kStorageOnlyMatrix{
    "storage-only-matrix",
    "this function is left alone: the module has a matrix of 8- or 16-bit numbers, but lacks the "
    "capability (Float16, Int8 or Int16) that a phi or a variable of it needs"};
constexpr Reason kTooDeep{"nesting-limit",
                          "this function is left alone: its loops nest more than 64 deep"};
constexpr Reason kBindingsMayAlias{
    "bindings-may-alias",
    "an access to another binding is in the way, as the two may be one buffer; if they never are, "
    "declare either `restrict`, or pass --assume-bindings-distinct"};
constexpr Reason kRewriteLimit{"rewrite-limit", "the limit was reached with rewrite "};

#ifdef NDEBUG
constexpr bool kIsDebugBuild = false;
#else
constexpr bool kIsDebugBuild = true;
#endif

// Several analyses and passes take time in the square of this.
constexpr std::uint32_t kMaxLoopDepth = 64;
// The whole module may grow as much as this many functions.
constexpr std::uint64_t kMaxGrownFunctions = 10;

Reason ReasonFor(analysis::Conflict::Kind kind) {
  using enum analysis::Conflict::Kind;
  switch (kind) {
    case kVolatile:
      return {"volatile", "the access is Volatile, or has memory operands that we do not know"};
    case kCallback:
      return {"callback-effects", "its callback writes memory, or reads memory that may change"};
    case kWrite:
      return {"may-be-overwritten",
              "a write may overlap the tile; another binding or shared array, or offsets that "
              "provably differ, would set them apart"};
    case kRead:
      return {"may-be-read",
              "another access may read part of the tile; another binding or shared array, or "
              "offsets that provably differ, would set them apart"};
    case kOtherSubgroup:
      return {"shared-with-other-subgroups",
              "past a workgroup barrier, another subgroup's access may overlap the tile; give each "
              "subgroup a slot indexed by SubgroupId, or use a subgroup barrier"};
    case kFence:
      return {"may-synchronize",
              "a stand-alone memory barrier, an ordered atomic or an unknown instruction may make "
              "other writes visible; a plain control barrier would not be in the way"};
    case kUnsettled:
      return {"earlier-write-unordered",
              "an earlier write may only become visible at a barrier on the way; put a barrier "
              "between that write and the first access"};
    case kLimit:
      break;
  }
  return {"analysis-limit", "too much code or too many accesses lie in between to check"};
}

// Only bodies with constructs of their own have anything to gain.
void FreeLoopBodies(FunctionAnalyses& analyses) {
  const analysis::Cfg& cfg = analyses.cfg();
  bool changed = false;
  for (const Loop* loop : cfg.loops()) {
    const auto arrivals = cfg.Predecessors(*loop->continue_target);
    const auto inside = cfg.constructs().subspan(loop->index + 1);
    // A branch to anywhere else is structured only as a `continue`.
    const bool stays_structured = std::ranges::all_of(
        cfg.Successors(*loop->header),
        [&](const Block* next) { return next == loop->continue_target || next == loop->merge; });
    if (stays_structured && arrivals.size() == 1 && arrivals[0] == loop->header &&
        !inside.empty() && inside[0].parent == loop &&
        inside[0].header->index >= loop->continue_target->index) {
      ir::MoveBodyOutOfContinueConstruct(analyses.module(), analyses.function(), *loop->header,
                                         *loop->latch);
      changed = true;
    }
  }
  if (!changed) return;
  ir::OrderBlocks(analyses.module(), analyses.function());
  analyses.Invalidate();
}

bool HasStorageOnlyMatrix(const ir::Module& module) {
  return std::ranges::any_of(module.globals, [&](const Instruction* type) {
    return ir::IsMatrix(*type) && ir::IsOnlyForStorage(module, module.Def((*type)[ir::kComponent]));
  });
}

bool UsesMatrices(const ir::Module& module, const ir::Function& function) {
  return std::ranges::any_of(function.blocks, [&](const Block* block) {
    return std::ranges::any_of(block->instructions, [&](const Instruction* instruction) {
      return ir::MatrixTypeUsedBy(module, *instruction) != nullptr ||
             ir::PointsToMatrix(module, *instruction);
    });
  });
}

}  // namespace

Context::Context(ir::Module& module, const Options& options, std::uint32_t rewrites_made)
    : module_(module),
      options_(options),
      gpus_(options.target.gpus),
      rewrites_made_(rewrites_made) {
  if (gpus_.empty()) gpus_ = FindTarget(options.target.name).value_or(Target()).gpus;
  if (options.validate_after_all || options.check_passes.value_or(kIsDebugBuild))
    audit_.emplace(module, options.bindings_may_alias());
}

const analysis::ModuleEffects& Context::effects() {
  return effects_ ? *effects_ : effects_.emplace(module_, options_.bindings_may_alias());
}

std::deque<FunctionAnalyses>& Context::MatrixFunctions() {
  if (matrix_functions_) return *matrix_functions_;
  matrix_functions_.emplace();
  const PassRun interrupted = running_;
  const bool is_hopeless = HasStorageOnlyMatrix(module_);
  for (ir::Function& function : module_.functions) {
    if (!UsesMatrices(module_, function)) continue;
    FunctionAnalyses& analyses = matrix_functions_->emplace_back(module_, function, effects());
    if (const Reason* obstacle = is_hopeless ? &kStorageOnlyMatrix : Prepare(analyses)) {
      matrix_functions_->pop_back();
      BeginPass("pipeline", function.id());
      Missed(*obstacle, function.definition);
    }
  }
  running_ = interrupted;
  return *matrix_functions_;
}

const Reason* Context::Prepare(FunctionAnalyses& analyses) {
  if (audit_) audit_->ExpectUnchanged(running_.second, "outside any step");
  if (!ir::OrderBlocks(module_, analyses.function())) return &kEndlessContinue;
  analysis::VerifyDominance(module_, analyses.cfg());
  FreeLoopBodies(analyses);
  if (audit_) audit_->Accept();
  const auto is_too_deep = [](const Loop* loop) { return loop->loop_depth > kMaxLoopDepth; };
  return std::ranges::any_of(analyses.cfg().loops(), is_too_deep) ? &kTooDeep : nullptr;
}

std::uint64_t Context::RoomToGrow(const ir::Function& function) {
  return std::min(options_.unroll_limit - growth_[function.id()],
                  kMaxGrownFunctions * options_.unroll_limit - module_growth_);
}

void Context::Grow(const ir::Function& function, std::uint64_t instructions) {
  growth_[function.id()] += instructions;
  module_growth_ += instructions;
}

void Context::InvalidateModule() {
  matrix_functions_.reset();
  effects_.reset();
}

void Context::BeginPass(std::string_view name, Id function) {
  running_ = {function, name};
  missed_.erase(running_);
}

bool Context::Permit(const Reason& reason, const Instruction* site, const Instruction* other) {
  if (is_at_limit()) return false;
  ++rewrites_made_;
  if (reason.weight != Reason::kRoutine) Applied(reason, site, other);
  if (is_at_limit() && options_.remarks) {
    last_rewrite_ = MakeRemark(Remark::Kind::kMissed, kRewriteLimit, site, nullptr);
    last_rewrite_->message += std::to_string(rewrites_made_) + ", " + std::string(reason.code);
  }
  return true;
}

void Context::Applied(const Reason& reason, const Instruction* site, const Instruction* other) {
  ++rewrites_[{running_.second, reason.code}];
  ++weights_[reason.weight];
  if (options_.remarks) applied_.push_back(MakeRemark(Remark::Kind::kApplied, reason, site, other));
}

void Context::Missed(const Reason& reason, const Instruction* site, const Instruction* blocker) {
  if (!options_.remarks) return;
  missed_[running_].push_back(MakeRemark(Remark::Kind::kMissed, reason, site, blocker));
}

void Context::Missed(const analysis::Conflict& conflict, const Instruction& site,
                     const Reason* reason) {
  using enum analysis::Conflict::Kind;
  if (!options_.remarks) return;
  const Instruction* blocker = conflict.instruction;
  const bool is_overlap =
      blocker != nullptr && conflict.kind != kVolatile && conflict.kind != kFence;
  if (is_overlap && effects().AliasOnlyIfBoundTwice(site, *blocker)) reason = &kBindingsMayAlias;
  Missed(reason != nullptr ? *reason : ReasonFor(conflict.kind), &site, blocker);
}

void Context::Missed(const Reason& reason, const std::string& detail, const Instruction* site) {
  if (!options_.remarks) return;
  Missed(reason, site);
  missed_[running_].back().message += ": " + detail;
}

Remark Context::MakeRemark(Remark::Kind kind, const Reason& reason, const Instruction* site,
                           const Instruction* other) {
  Remark remark{kind, std::string(running_.second), std::string(reason.code),
                std::string(reason.message)};
  if (site != nullptr) remark.site = SiteOf(*site);
  if (other != nullptr) {
    (kind == Remark::Kind::kMissed ? remark.blocker : remark.related) = SiteOf(*other);
  }
  return remark;
}

Site Context::SiteOf(const Instruction& instruction) {
  if (!names_) {
    names_.emplace();
    for (const Instruction* name : module_.names) {
      if (name->Is(Op::OpName)) (*names_)[(*name)[ir::kTarget]] = name;
    }
  }
  const analysis::Behavior behavior = analysis::BehaviorOf(module_, instruction);
  auto [file, line] = ir::SourceLineOf(module_, instruction);
  Site site{ir::NameOf(instruction.opcode), instruction.result, "", std::move(file), line};
  if (behavior == analysis::Behavior::kStore) site.id = instruction[ir::kPointer];
  if (behavior == analysis::Behavior::kControl) site.id = instruction.block->label;
  if (const auto name = names_->find(site.id); name != names_->end()) {
    site.name = name->second->Text(ir::kName);
  }
  return site;
}

void Context::Report(Result& result, bool discarded) {
  if (!discarded) {
    std::ranges::move(applied_, std::back_inserter(result.remarks));
    for (const auto& [key, count] : rewrites_) {
      result.statistics.rewrites[std::string(key.first) + "." + std::string(key.second)] += count;
    }
  }
  for (auto& [run, remarks] : missed_)
    std::ranges::move(remarks, std::back_inserter(result.remarks));
  if (last_rewrite_) result.remarks.push_back(std::move(*last_rewrite_));
  last_rewrite_.reset();
  applied_.clear();
  missed_.clear();
  rewrites_.clear();
}

}  // namespace coopt::passes

#include "passes/support/reuses.hpp"

#include "passes/support/seeds.hpp"
#include "passes/support/tile_sources.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

using analysis::Number;

// How many of the accesses that dominate a load are tried.
constexpr std::size_t kMaxCandidates = 4;

class Finder {
 public:
  Finder(Context& context, FunctionAnalyses& analyses)
      : context_(context), analyses_(analyses), module_(analyses.module()), cfg_(analyses.cfg()) {}

  std::vector<Reuse> Run() && {
    for (const Block* block : cfg_.DominatorPreorder()) {
      for (Instruction* instruction : block->instructions) {
        if (analysis::IsMatrixLoad(*instruction) || analysis::IsMatrixStore(*instruction)) {
          VisitAccess(*analysis::ViewAccess(module_, *instruction));
        } else if (instruction->type != 0 && ir::IsMatrix(module_.Def(instruction->type)) &&
                   !IsSeed(module_, *instruction)) {
          VisitOperation(*instruction);
        }
      }
    }
    return std::move(reuses_);
  }

 private:
  // The accesses to one place. Those that can be replaced stay: their values are still right, and
  // the next one need only be checked from there.
  struct History {
    ir::SmallVector<Access, 1> all;
    ir::SmallVector<Access, 1> dominating;
  };

  void VisitOperation(Instruction& operation) {
    const analysis::Behavior behavior = analysis::BehaviorOf(module_, operation);
    if (behavior != analysis::Behavior::kPure && behavior != analysis::Behavior::kCallback) return;
    auto& earlier = operations_[analyses_.values().OfOperation(operation)];
    while (!earlier.empty() && !cfg_.Dominates(*earlier.back(), operation)) earlier.pop_back();
    if (!earlier.empty()) {
      const analysis::Span between =
          analyses_.paths().Hull(Point::After(*earlier.back()), Point::Before(operation));
      const analysis::MaybeConflict conflict =
          behavior == analysis::Behavior::kCallback
              ? analyses_.interference().InCallbacks(operation, between)
              : std::nullopt;
      if (conflict) {
        context_.Missed(*conflict, operation);
      } else {
        Found(operation, earlier.back()->result, earlier.back());
      }
    }
    earlier.push_back(&operation);
  }

  void VisitAccess(const Access& access) {
    History& history = places_[analyses_.values().OfPlace(access)];
    auto& dominating = history.dominating;
    while (!dominating.empty() &&
           !cfg_.Dominates(*dominating.back().instruction, *access.instruction)) {
      dominating.pop_back();
    }
    if (!access.is_store && !history.all.empty()) VisitLoad(access, history);
    history.all.push_back(access);
    dominating.push_back(access);
  }

  void VisitLoad(const Access& load, const History& history) {
    Instruction& instruction = *load.instruction;
    const Reason* mismatch = nullptr;
    analysis::MaybeConflict conflict;
    const std::size_t count = std::min(history.dominating.size(), kMaxCandidates);
    for (std::size_t i = 1; i <= count && !conflict; ++i) {
      const Access& source = history.dominating[history.dominating.size() - i];
      if (const Reason* reason = WhyNotSource(context_, analyses_, source, load)) {
        if (i == 1) mismatch = reason;
        continue;
      }
      conflict = analyses_.interference().Between(source, load, Point::Before(instruction));
      if (conflict) continue;
      Found(instruction, source.value, source.instruction);
      return;
    }

    JoinedSupply joined = FindJoinedSupply(context_, analyses_, load, history.all);
    if (!joined.supply.is_undefined()) {
      reuses_.push_back({&instruction, joined.supply, std::move(joined.joins)});
    } else if (mismatch != nullptr) {
      context_.Missed(*mismatch, &instruction, history.dominating.back().instruction);
    } else if (conflict || joined.conflict) {
      context_.Missed(conflict ? *conflict : *joined.conflict, instruction);
    } else if (const Access* last =
                   LastAccessBefore(cfg_, history.all, Point::Before(instruction))) {
      ExplainPartialSupply(load, *last, *joined.reason);
    }
  }

  // Moving a load above a branch is poor advice if the tile changes on the way in any case. It asks
  // even without remarks: what the analyses have cached can change their later answers.
  void ExplainPartialSupply(const Access& load, const Access& last, const Reason& reason) {
    const analysis::Span since =
        analyses_.paths().Hull(Point::After(*last.instruction), Point::Before(*load.instruction));
    if (const auto conflict = analyses_.interference().Since(last, load, {{since}})) {
      context_.Missed(*conflict, *load.instruction);
    } else {
      context_.Missed(reason, load.instruction, last.instruction);
    }
  }

  void Found(Instruction& instruction, Id value, const Instruction* source) {
    analyses_.values().Equate(value, instruction.result);
    reuses_.push_back({&instruction, {value, source}});
  }

  Context& context_;
  FunctionAnalyses& analyses_;
  ir::Module& module_;
  const analysis::Cfg& cfg_;
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<Number, History> places_{&arena_};
  std::pmr::unordered_map<Number, std::pmr::vector<const Instruction*>> operations_{&arena_};
  std::vector<Reuse> reuses_;
};

}  // namespace

std::vector<Reuse> FindReuses(Context& context, FunctionAnalyses& analyses) {
  return Finder(context, analyses).Run();
}

}  // namespace coopt::passes

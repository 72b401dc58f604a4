// Replaces a matrix load by a value that is at hand: an earlier load's, a store's, or a phi of
// those where every path has one. Also merges equal matrix operations.

#include "passes/passes.hpp"
#include "passes/tile_sources.hpp"
#include "src/ir/edit.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

using analysis::Number;
using analysis::Region;

constexpr Reason kLoadReused{"load-reused",
                             "replaced this load by an earlier one of the same tile"};
constexpr Reason kStoreForwarded{"store-forwarded",
                                 "replaced this load by the value that was stored"};
constexpr Reason kLoadJoined{"load-joined",
                             "replaced this load by a phi: every path to it has the tile"};
constexpr Reason kOperationReused{"operation-reused",
                                  "replaced this operation by an earlier, equal one"};

// Bounds on the search, for each load.
constexpr std::size_t kMaxCandidates = 4;
constexpr std::size_t kMaxHistory = 64;
constexpr int kMaxJoinDepth = 4;

// A value, or a phi at `join` of the supplies from its predecessors.
struct Supply {
  Id value = 0;
  Block* join = nullptr;
  std::vector<Supply> incoming;
};

class Numberer {
 public:
  Numberer(Context& context, FunctionAnalyses& analyses)
      : context_(context), analyses_(analyses), module_(analyses.module()), cfg_(analyses.cfg()) {}

  bool Run() {
    for (const Block* block : cfg_.DominatorPreorder()) {
      for (Instruction* instruction : block->instructions) {
        if (analysis::IsMatrixLoad(*instruction) || analysis::IsMatrixStore(*instruction)) {
          VisitAccess(*analysis::ViewAccess(module_, *instruction));
        } else if (instruction->type != 0 && ir::IsMatrix(module_.Def(instruction->type))) {
          VisitOperation(*instruction);
        }
      }
    }
    for (const auto& [block, phi] : new_phis_) ir::Builder::AfterPhis(module_, *block).Insert(phi);
    if (changed_) ir::Commit(module_, analyses_.function());
    return changed_;
  }

 private:
  // The accesses to one place. Those that were replaced stay: their values are still right, and
  // the next one need only be checked from there.
  struct History {
    std::vector<Access> all;
    std::vector<Access> dominating;
  };

  void VisitOperation(Instruction& operation) {
    const analysis::Behavior behavior = analysis::BehaviorOf(module_, operation);
    if (behavior != analysis::Behavior::kPure && behavior != analysis::Behavior::kCallback) return;
    std::vector<const Instruction*>& earlier =
        operations_[analyses_.values().OfOperation(operation)];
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
        context_.Applied(kOperationReused, &operation, earlier.back());
        Reuse(operation, earlier.back()->result);
      }
    }
    earlier.push_back(&operation);
  }

  void VisitAccess(const Access& access) {
    History& history = places_[analyses_.values().OfPlace(access)];
    std::vector<Access>& dominating = history.dominating;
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
      context_.Applied(source.is_store ? kStoreForwarded : kLoadReused, &instruction,
                       source.instruction);
      Reuse(instruction, source.value);
      return;
    }

    const std::optional<Supply> supply =
        FindSupply(load, history, Point::Before(instruction), {}, 0);
    if (supply && supply->join != nullptr) {
      context_.Applied(kLoadJoined, &instruction);
      ir::Replace(instruction, Realize(*supply, load.type));
      changed_ = true;
    } else if (mismatch != nullptr) {
      context_.Missed(*mismatch, &instruction, history.dominating.back().instruction);
    } else if (conflict) {
      context_.Missed(*conflict, instruction);
    }
  }

  // What holds the load's value at `at`, from where `onward` leads to the load.
  std::optional<Supply> FindSupply(const Access& load, const History& history, Point at,
                                   Region onward, int depth) {
    const Access* last = LastBefore(history, at);
    if (last == nullptr) return std::nullopt;
    const auto extend_from = [&](Point from) {
      const Region part = analyses_.paths().Between(from, at);
      onward.spans.insert(onward.spans.end(), part.spans.begin(), part.spans.end());
      onward.truncated |= part.truncated;
    };
    const Block& home = *last->instruction->block;
    if (cfg_.Dominates(home, *at.block)) {
      if (depth == 0 || WhyNotSource(context_, analyses_, *last, load) != nullptr)
        return std::nullopt;
      extend_from(Point::After(*last->instruction));
      if (analyses_.interference().Since(*last, load, onward)) return std::nullopt;
      return Supply{.value = last->value};
    }

    // The path through that access meets the others at the block below their common dominator.
    Block* join = cfg_.blocks()[at.block->index];
    while (!cfg_.Dominates(*cfg_.Dominator(*join), home)) join = cfg_.Dominator(*join);
    if (depth == kMaxJoinDepth || cfg_.HeadedBy(*join) != nullptr ||
        analyses_.uniformity().OfJoin(*join) <
            analysis::MatrixScope(module_, module_.Def(load.type))) {
      return std::nullopt;
    }
    extend_from(Point::Start(*join));
    Supply supply{.join = join};
    for (const Block* from : cfg_.Predecessors(*join)) {
      std::optional<Supply> incoming =
          FindSupply(load, history, Point::End(*from), onward, depth + 1);
      if (!incoming) return std::nullopt;
      supply.incoming.push_back(std::move(*incoming));
    }
    return supply;
  }

  // The last access that dominates `at`, or that lies in a construct which ends before it.
  const Access* LastBefore(const History& history, Point at) const {
    const std::size_t count = std::min(history.all.size(), kMaxHistory);
    const Access* last = nullptr;
    for (const Access& access : std::span(history.all).last(count)) {
      const Instruction& instruction = *access.instruction;
      if (instruction.position >= at.position ||
          (last != nullptr && instruction.position < last->instruction->position)) {
        continue;
      }
      const analysis::Construct* around = cfg_.ConstructOf(*instruction.block);
      const analysis::Construct* left = nullptr;
      for (; around != nullptr && !around->Contains(*at.block); around = around->parent)
        left = around;
      const Block& exit = left != nullptr ? *left->merge : *instruction.block;
      if (cfg_.Dominates(exit, *at.block) || cfg_.Dominates(*instruction.block, *at.block)) {
        last = &access;
      }
    }
    return last;
  }

  Id Realize(const Supply& supply, Id type) {
    if (supply.join == nullptr) return supply.value;
    std::vector<ir::Operand> operands;
    const auto from = cfg_.Predecessors(*supply.join);
    for (std::size_t i = 0; i < from.size(); ++i) {
      operands.insert(operands.end(),
                      {Ref(Realize(supply.incoming[i], type)), Ref(from[i]->label)});
    }
    Instruction* phi = module_.Create(Op::OpPhi, type, module_.NewId(), operands);
    new_phis_.emplace_back(supply.join, phi);
    return phi->result;
  }

  void Reuse(Instruction& instruction, Id value) {
    analyses_.values().Equate(value, instruction.result);
    ir::Replace(instruction, value);
    changed_ = true;
  }

  Context& context_;
  FunctionAnalyses& analyses_;
  ir::Module& module_;
  const analysis::Cfg& cfg_;
  std::unordered_map<Number, History> places_;
  std::unordered_map<Number, std::vector<const Instruction*>> operations_;
  std::vector<std::pair<Block*, Instruction*>> new_phis_;
  bool changed_ = false;
};

}  // namespace

bool NumberLoads(Context& context, FunctionAnalyses& analyses) {
  return Numberer(context, analyses).Run();
}

}  // namespace coopt::passes

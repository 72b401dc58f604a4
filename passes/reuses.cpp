#include "passes/reuses.hpp"

#include "passes/tile_sources.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

using analysis::Number;
using analysis::Region;

// Bounds on the search, for each load.
constexpr std::size_t kMaxCandidates = 4;
constexpr std::size_t kMaxHistory = 64;
constexpr int kMaxJoinDepth = 4;
constexpr int kMaxGuardDistance = 32;

constexpr Reason kNotOnEveryPath{
    "not-on-every-path",
    "an earlier access has this tile, but only on some of the paths to this load; load it above "
    "the branch, or put both under the same condition"};
constexpr Reason kJoinsApart{"divergent-join",
                             "earlier accesses have this tile, but it would need a phi where "
                             "invocations may arrive over different edges"};

// A condition by its value number, and how it came out.
using Fact = std::pair<Number, bool>;

class Finder {
 public:
  Finder(Context& context, FunctionAnalyses& analyses)
      : context_(context), analyses_(analyses), module_(analyses.module()), cfg_(analyses.cfg()) {}

  std::vector<Reuse> Run() && {
    for (const Block* block : cfg_.DominatorPreorder()) {
      for (Instruction* instruction : block->instructions) {
        if (analysis::IsMatrixLoad(*instruction) || analysis::IsMatrixStore(*instruction)) {
          VisitAccess(*analysis::ViewAccess(module_, *instruction));
        } else if (instruction->type != 0 && ir::IsMatrix(module_.Def(instruction->type))) {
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

    obstacle_ = {};
    const std::optional<Supply> supply =
        FindSupply(load, history, Point::Before(instruction), {}, 0);
    if (supply && supply->join != nullptr) {
      reuses_.push_back({&instruction, *supply});
    } else if (mismatch != nullptr) {
      context_.Missed(*mismatch, &instruction, history.dominating.back().instruction);
    } else if (conflict) {
      context_.Missed(*conflict, instruction);
    } else if (obstacle_.conflict) {
      context_.Missed(*obstacle_.conflict, instruction);
    } else if (const Access* last = LastBefore(history, Point::Before(instruction))) {
      ExplainPartialSupply(load, *last);
    }
  }

  // Moving a load above a branch is poor advice if the tile changes on the way in any case. It asks
  // even without remarks: what the analyses have cached can change their later answers.
  void ExplainPartialSupply(const Access& load, const Access& last) {
    const analysis::Span since =
        analyses_.paths().Hull(Point::After(*last.instruction), Point::Before(*load.instruction));
    if (const auto conflict = analyses_.interference().Since(last, load, {{since}})) {
      context_.Missed(*conflict, *load.instruction);
    } else {
      context_.Missed(*obstacle_.reason, load.instruction, last.instruction);
    }
  }

  // The conditions that held on the way into `block`, from `top` on if that is given.
  std::vector<Fact> FactsAt(const Block* block, const Block* top) {
    std::vector<Fact> facts;
    for (int step = 0; block != nullptr && block != top && step < kMaxGuardDistance;
         ++step, block = cfg_.Dominator(*block)) {
      if (const auto edge = analysis::ConditionInto(cfg_, *block)) facts.push_back(FactOf(*edge));
    }
    return facts;
  }

  Fact FactOf(analysis::EdgeCondition edge) {
    while (module_.Def(edge.condition).Is(Op::OpLogicalNot)) {
      edge = {module_.Def(edge.condition)[0], !edge.outcome};
    }
    return {analyses_.values().Of(edge.condition), edge.outcome};
  }

  // Whether whoever takes the edge fails one of the tests that guard the load.
  bool NeverLeadsTo(const Access& load, const Block& from, const Block& join) {
    std::vector<Fact> on_edge = FactsAt(&from, cfg_.Dominator(join));
    if (const auto edge = analysis::ConditionOnEdge(from, join)) on_edge.push_back(FactOf(*edge));
    return std::ranges::any_of(FactsAt(load.instruction->block, &join), [&](Fact guard) {
      return std::ranges::find(on_edge, Fact{guard.first, !guard.second}) != on_edge.end();
    });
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
      if (depth == 0) return std::nullopt;
      if (const Reason* reason = WhyNotSource(context_, analyses_, *last, load)) {
        obstacle_.reason = reason;
        return std::nullopt;
      }
      extend_from(Point::After(*last->instruction));
      obstacle_.conflict = analyses_.interference().Since(*last, load, onward);
      if (obstacle_.conflict) return std::nullopt;
      return Supply{last->value, last->instruction};
    }

    // The path through that access meets the others at the block below their common dominator.
    Block* join = cfg_.blocks()[at.block->index];
    while (!cfg_.Dominates(*cfg_.Dominator(*join), home)) join = cfg_.Dominator(*join);
    if (depth == kMaxJoinDepth) obstacle_.conflict = {analysis::Conflict::Kind::kLimit};
    if (depth == kMaxJoinDepth || cfg_.HeadedBy(*join) != nullptr) return std::nullopt;
    if (analyses_.uniformity().OfJoin(*join) <
        analysis::MatrixScope(module_, module_.Def(load.type))) {
      obstacle_.reason = &kJoinsApart;
      return std::nullopt;
    }
    extend_from(Point::Start(*join));
    obstacle_.conflict = analyses_.interference().FromOtherArms(load, *join, onward);
    if (obstacle_.conflict) return std::nullopt;
    Supply supply{.join = join};
    for (const Block* from : cfg_.Predecessors(*join)) {
      std::optional<Supply> incoming =
          FindSupply(load, history, Point::End(*from), onward, depth + 1);
      if (!incoming && !NeverLeadsTo(load, *from, *join)) return std::nullopt;
      supply.incoming.push_back(std::move(incoming).value_or(Supply()));
    }
    if (std::ranges::all_of(supply.incoming, &Supply::is_undefined)) return std::nullopt;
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
  // What FindSupply last met.
  struct Obstacle {
    const Reason* reason = &kNotOnEveryPath;
    analysis::MaybeConflict conflict;
  } obstacle_;
};

}  // namespace

std::vector<Reuse> FindReuses(Context& context, FunctionAnalyses& analyses) {
  return Finder(context, analyses).Run();
}

}  // namespace coopt::passes

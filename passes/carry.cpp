// Keeps a tile that a loop stores, and perhaps loads, in a Function variable while the loop runs:
// one load before it and one store after it. Promotion then makes the variable a phi.
//
// The barriers in the loop stay, but they no longer stand between the moved accesses and the code
// around the loop. Where that code needs it, the subgroup gets a barrier of its own.

#include "passes/budget.hpp"
#include "passes/carry_plan.hpp"
#include "passes/passes.hpp"
#include "passes/preheader.hpp"
#include "passes/tile_sources.hpp"
#include "src/ir/constants.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

constexpr Reason kCarried{
    "tile-carried", "kept this tile in a value during the loop, and moved its store after it"};

class Carrier {
 public:
  Carrier(FunctionAnalyses& analyses, const Loop& loop, CarryPlan plan)
      : module_(analyses.module()),
        function_(analyses.function()),
        effects_(analyses.effects()),
        preheader_(analyses, loop),
        plan_(std::move(plan)) {}

  void Apply() {
    if (const std::uint32_t before = SemanticsOf(&CarriedTile::barrier_before)) {
      AddSubgroupBarrier(preheader_.Here(), before);
    }
    const std::uint32_t after = SemanticsOf(&CarriedTile::barrier_after);
    for (const CarriedTile& tile : plan_.tiles) Carry(tile);
    for (const Instruction* exit : plan_.exits) {
      if (after != 0) AddSubgroupBarrier(ir::Builder::Before(module_, *exit), after);
    }
  }

 private:
  std::uint32_t SemanticsOf(bool CarriedTile::* barrier) const {
    std::uint32_t semantics = 0;
    for (const CarriedTile& tile : plan_.tiles) {
      if (tile.*barrier) semantics |= effects_.OrderingSemantics(effects_.RootOf(tile.store).space);
    }
    return semantics;
  }

  void AddSubgroupBarrier(ir::Builder builder, std::uint32_t semantics) {
    const Id scope = ir::UintConstant(module_, static_cast<unsigned>(spv::Scope::Subgroup));
    builder.Effect(Op::OpControlBarrier,
                   {Ref(scope), Ref(scope), Ref(ir::UintConstant(module_, semantics))});
  }

  void Carry(const CarriedTile& tile) {
    const Id type = tile.store.type;
    const Id variable = ir::AddVariable(module_, function_, type);
    Id first = tile.stored_before ? tile.stored_before->value : ir::Undef(module_, type);
    if (tile.load) {
      preheader_.Enter(tile.guard);
      first = preheader_.Compute(tile.load->value);
      preheader_.Leave({&first, 1});
    }
    preheader_.Here().Effect(Op::OpStore, {Ref(variable), Ref(first)});

    const Id is_dirty = ir::AddVariable(module_, function_, ir::BoolType(module_));
    preheader_.Here().Effect(Op::OpStore,
                             {Ref(is_dirty), Ref(ir::BoolConstant(module_, tile.always_store))});
    for (Instruction* exit : plan_.exits)
      AddFinalStore(*tile.store.instruction, variable, is_dirty, *exit);

    for (Instruction* access : tile.accesses) {
      if (analysis::IsMatrixLoad(*access)) {
        ir::Rewrite(module_, *access, Op::OpLoad, {Ref(variable)});
        continue;
      }
      if (!tile.always_store) {
        ir::Builder::Before(module_, *access)
            .Effect(Op::OpStore, {Ref(is_dirty), Ref(ir::BoolConstant(module_, true))});
      }
      ir::Rewrite(module_, *access, Op::OpStore, {Ref(variable), access->operands[1]});
    }
  }

  // The address is computed under the test too: where the loop made no store, it may be no address.
  void AddFinalStore(const Instruction& original, Id variable, Id is_dirty, Instruction& exit) {
    const Id dirty = ir::Builder::Before(module_, exit)
                         .Value(Op::OpLoad, ir::BoolType(module_), {Ref(is_dirty)});
    Instruction& end = ir::InsertDiamond(module_, function_, exit, dirty).taken->terminator();
    Instruction* store = module_.Clone(original);
    for (std::size_t i = 0; i < store->operands.size(); ++i) {
      if (i != 1 && store->operands[i].is_id) {
        store->operands[i].word = preheader_.ComputeBefore(end, original[i]);
      }
    }
    ir::Builder builder = ir::Builder::Before(module_, end);
    store->operands[1] =
        Ref(builder.Value(Op::OpLoad, module_.Def(original[1]).type, {Ref(variable)}));
    builder.Insert(store);
  }

  ir::Module& module_;
  ir::Function& function_;
  const analysis::ModuleEffects& effects_;
  Preheader preheader_;
  CarryPlan plan_;
};

// A store on the way out of the loop runs once as it is. The final stores that we add are such.
void KeepThoseStoredAgain(FunctionAnalyses& analyses, const Loop& loop,
                          std::vector<const std::vector<Instruction*>*>& places) {
  const analysis::Region trip =
      analyses.paths().Between(Point::Start(*loop.header), Point::End(*loop.latch));
  const auto repeats = [&](const Instruction* access) {
    return analysis::IsMatrixStore(*access) &&
           std::ranges::any_of(
               trip.spans, [&](analysis::Span span) { return span.Contains(access->position); });
  };
  std::erase_if(places, [&](const auto* accesses) {
    return std::ranges::none_of(AccessesIn(loop, *accesses), repeats);
  });
}

// From the stores that it counts on to the end of the loop.
analysis::Span ExtentOf(const CarryPlan& plan, const Loop& loop) {
  analysis::Span extent = loop.span;
  for (const CarriedTile& tile : plan.tiles) {
    if (!tile.stored_before) continue;
    extent.begin = std::min(extent.begin, tile.stored_before->instruction->position);
  }
  return extent;
}

bool CarryInSomeLoops(Context& context, FunctionAnalyses& analyses) {
  const analysis::Cfg& cfg = analyses.cfg();
  const auto is_store_in_loop = [&](const Instruction* each) {
    return each->Is(Op::OpCooperativeMatrixStoreKHR) &&
           RepeatingLoopOf(cfg, *each->block) != nullptr;
  };
  if (std::ranges::none_of(cfg.instructions(), is_store_in_loop)) return false;

  const AccessesByPlace places = GroupMatrixAccesses(analyses);
  std::vector<std::vector<const std::vector<Instruction*>*>> stored_in(cfg.constructs().size());
  for (const auto& [place, accesses] : places) {
    for (const Instruction* store : accesses) {
      if (!is_store_in_loop(store)) continue;
      for (const Loop* loop = cfg.LoopOf(*store->block);
           loop != nullptr && analyses.values()[place].settled_at <= loop->span.begin;
           loop = loop->outer_loop) {
        auto& list = stored_in[loop->index];
        if (list.empty() || list.back() != &accesses) list.push_back(&accesses);
      }
    }
  }

  RegisterBudget budget(context, analyses);
  std::deque<Carrier> carriers;
  std::uint32_t planned_until = 0;
  // Up to here, plans move accesses past barriers. What looked at that code waits for a later
  // round.
  std::uint32_t reordered_until = 0;
  for (const Loop* loop : cfg.loops()) {
    if (stored_in[loop->index].empty() || loop->entry == nullptr ||
        loop->span.begin < planned_until) {
      continue;
    }
    KeepThoseStoredAgain(analyses, *loop, stored_in[loop->index]);
    analyses.paths().TakeEarliest();
    CarryPlan plan = PlanCarrying(context, analyses, *loop, stored_in[loop->index]);
    const analysis::Span extent = ExtentOf(plan, *loop);
    if (plan.tiles.empty()) continue;
    if (std::min(analyses.paths().TakeEarliest(), extent.begin) < reordered_until) {
      planned_until = loop->span.end;
      continue;
    }
    std::erase_if(plan.tiles, [&](const CarriedTile& tile) {
      return !budget.KeepAcrossLoop(*tile.store.instruction, tile.store.type, *loop,
                                    &GpuModel::registers) ||
             !context.Permit(kCarried, tile.store.instruction);
    });
    if (plan.tiles.empty()) continue;
    planned_until = loop->span.end;
    if (analyses.events().FindBarrier(Scope::kSubgroup, {&extent, 1}) != nullptr) {
      reordered_until = plan.exits.front()->position + 1;
    }
    carriers.emplace_back(analyses, *loop, std::move(plan));
  }
  for (Carrier& carrier : carriers) carrier.Apply();
  if (!carriers.empty()) FinishEdits(analyses);
  return !carriers.empty();
}

}  // namespace

bool CarryTiles(Context& context, FunctionAnalyses& analyses) {
  bool changed = false;
  for (; CarryInSomeLoops(context, analyses); changed = true) context.ForgetMissed();
  return changed;
}

}  // namespace coopt::passes

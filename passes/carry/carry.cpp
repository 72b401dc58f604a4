// Keeps a tile that a loop stores, and perhaps loads, in a Function variable while the loop runs.
// Promotion then makes the variable a phi.
//
//   loop {                          v = load(p)
//     store(p, load(p) + t)         loop { v = v + t }
//   }                               if (the loop stored) store(p, v)
//
// Nothing else in the loop touches the tile, in this subgroup or, past a barrier, in another. So
// the variable holds what memory would, and only the last store can be seen. The barriers in the
// loop stay, but they no longer stand between the moved accesses and the code around the loop.
// Where that code needs it, each subgroup gets a barrier of its own. carry_plan.cpp has the proofs.

#include "passes/carry/carry_plan.hpp"
#include "passes/cost/budget.hpp"
#include "passes/passes.hpp"
#include "passes/support/preheader.hpp"
#include "passes/support/tile_sources.hpp"
#include "src/ir/constants.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

constexpr Reason kCarried{
    "tile-carried", "kept this tile in a value during the loop, and moved its store after it"};

constexpr int kMaxPostponed = 8;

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
      ir::Rewrite(module_, *access, Op::OpStore, {Ref(variable), access->operands[ir::kStored]});
    }
  }

  // The address is computed under the test too: where the loop made no store, it may be no address.
  void AddFinalStore(const Instruction& original, Id variable, Id is_dirty, Instruction& exit) {
    const Id dirty = ir::Builder::Before(module_, exit)
                         .Value(Op::OpLoad, ir::BoolType(module_), {Ref(is_dirty)});
    Instruction& end = ir::InsertDiamond(module_, function_, exit, dirty).taken->terminator();
    Instruction* store = module_.Clone(original);
    for (std::size_t i = 0; i < store->operands.size(); ++i) {
      if (i != ir::kStored && store->operands[i].is_id) {
        store->operands[i].word = preheader_.ComputeBefore(end, original[i]);
      }
    }
    ir::Builder builder = ir::Builder::Before(module_, end);
    store->operands[ir::kStored] =
        Ref(builder.Value(Op::OpLoad, module_.Def(original[ir::kStored]).type, {Ref(variable)}));
    builder.Insert(store);
  }

  ir::Module& module_;
  ir::Function& function_;
  const analysis::ModuleEffects& effects_;
  Preheader preheader_;
  CarryPlan plan_;
};

// The function's accesses to each of some tiles.
using Places = std::vector<const std::vector<Instruction*>*>;

// A store on the way out of the loop runs once as it is. The final stores that we add are such.
void KeepThoseStoredAgain(FunctionAnalyses& analyses, const Loop& loop, Places& places) {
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

bool IsStoreInLoop(const analysis::Cfg& cfg, const Instruction& each) {
  return each.Is(Op::OpCooperativeMatrixStoreKHR) && RepeatingLoopOf(cfg, *each.block) != nullptr;
}

// By construct, the tiles that each loop stores at an address that it does not change.
std::vector<Places> FindStoredPlaces(FunctionAnalyses& analyses, const AccessesByPlace& places) {
  const analysis::Cfg& cfg = analyses.cfg();
  std::vector<Places> stored_in(cfg.constructs().size());
  for (const auto& [place, accesses] : places) {
    for (const Instruction* store : accesses) {
      if (!IsStoreInLoop(cfg, *store)) continue;
      for (const Loop* loop = cfg.LoopOf(*store->block);
           loop != nullptr && analyses.values()[place].settled_at <= loop->span.begin;
           loop = loop->outer_loop) {
        Places& list = stored_in[loop->index];
        if (list.empty() || list.back() != &accesses) list.push_back(&accesses);
      }
    }
  }
  return stored_in;
}

// The plans that are applied together. All are made against the same code, so none may rest on
// code that another one changes. Loops are offered in order, outer ones first.
class Round {
 public:
  Round(Context& context, FunctionAnalyses& analyses)
      : context_(context), analyses_(analyses), budget_(context, analyses) {}

  // Whether it lies in a loop that is carried through, in this round or a later one.
  bool Covers(const Loop& loop) const {
    return claimed_ != nullptr && claimed_->Contains(*loop.header);
  }

  void Offer(const Loop& loop, CarryPlan plan) {
    if (plan.tiles.empty()) return;
    const analysis::Span extent = ExtentOf(plan, loop);
    plan.grounds.Add(extent);
    if (RestsOnReorderedCode(plan)) {
      claimed_ = &loop;  // The next round plans it again.
      ++postponed_;
      return;
    }
    std::erase_if(plan.tiles, [&](const CarriedTile& tile) { return !Take(tile, loop); });
    if (plan.tiles.empty()) return;
    claimed_ = &loop;
    if (analyses_.events().FindBarrier(Scope::kSubgroup, {&extent, 1}) != nullptr)
      NoteReordering(plan);
    carriers_.emplace_back(analyses_, loop, std::move(plan));
  }

  // Plans that wait for a later round are wasted work, so a round takes only so many.
  bool is_full() const { return postponed_ == kMaxPostponed; }
  const PlannedBarrier& barrier() const { return barrier_; }
  std::deque<Carrier> TakeCarriers() { return std::move(carriers_); }

 private:
  // From the stores that it counts on to the end of the loop.
  static analysis::Span ExtentOf(const CarryPlan& plan, const Loop& loop) {
    analysis::Span extent = loop.span;
    for (const CarriedTile& tile : plan.tiles) {
      if (!tile.stored_before) continue;
      extent.begin = std::min(extent.begin, tile.stored_before->instruction->position);
    }
    return extent;
  }

  void NoteReordering(const CarryPlan& plan) {
    barrier_ = {Point::Before(*plan.exits.front())};
    for (const CarriedTile& tile : plan.tiles) {
      if (tile.barrier_after)
        barrier_.spaces.push_back(analyses_.effects().RootOf(tile.store).space);
    }
    // What starts right at the exit sees the final stores, unless it knows of a barrier after them.
    unchanged_from_ = barrier_.point.position + (barrier_.spaces.empty() ? 1 : 0);
  }

  bool RestsOnReorderedCode(const CarryPlan& plan) const {
    return plan.grounds.earliest < unchanged_from_;
  }

  bool Take(const CarriedTile& tile, const Loop& loop) {
    const Instruction& store = *tile.store.instruction;
    return budget_.KeepAcrossLoop(store, tile.store.type, loop, &GpuModel::registers) &&
           context_.Permit(kCarried, &store);
  }

  Context& context_;
  FunctionAnalyses& analyses_;
  RegisterBudget budget_;
  std::deque<Carrier> carriers_;
  const Loop* claimed_ = nullptr;
  int postponed_ = 0;
  // Both are about the last plan that moves a store past a barrier.
  PlannedBarrier barrier_;
  std::uint32_t unchanged_from_ = 0;
};

std::deque<Carrier> PlanRound(Context& context, FunctionAnalyses& analyses) {
  const analysis::Cfg& cfg = analyses.cfg();
  const auto is_store_in_loop = [&](const Instruction* each) { return IsStoreInLoop(cfg, *each); };
  if (std::ranges::none_of(cfg.instructions(), is_store_in_loop)) return {};

  const AccessesByPlace places = GroupMatrixAccesses(analyses);
  std::vector<Places> stored_in = FindStoredPlaces(analyses, places);
  Round round(context, analyses);
  for (const Loop* loop : cfg.loops()) {
    Places& stored = stored_in[loop->index];
    if (stored.empty() || loop->entry == nullptr || round.Covers(*loop)) continue;
    KeepThoseStoredAgain(analyses, *loop, stored);
    round.Offer(*loop, PlanCarrying(context, analyses, *loop, stored, round.barrier()));
    if (round.is_full()) break;
  }
  return round.TakeCarriers();
}

void ApplyRound(FunctionAnalyses& /*analyses*/, std::deque<Carrier>& carriers) {
  for (Carrier& carrier : carriers) carrier.Apply();
}

}  // namespace

void CarryTiles(FunctionSteps& steps) {
  while (steps.Run(Step{"carry tiles", PlanRound, ApplyRound})) steps.context().ForgetMissed();
}

}  // namespace coopt::passes

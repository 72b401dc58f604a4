// Starts a loop's accumulators from a multiply-add of zeros, in place of a fill.
//
//   sum = 0                         sum = 0 * 0 + 0
//   loop { sum = a * b + sum }      loop { sum = a * b + sum }
//
// NVK gives each number of a fill the lowest free register, and keeps it there through the loop.
// A multiply-add needs aligned registers, so unless the count of other live values happens to
// suit, every trip copies the accumulator there and back. The result of a multiply-add is aligned
// from the start. Sums and products of +0 are +0 in any order and precision, and the types are
// those of a multiply-add in the loop.

#include <map>

#include "passes/cost/budget.hpp"
#include "passes/cost/traffic.hpp"
#include "passes/passes.hpp"
#include "passes/support/seeds.hpp"
#include "src/ir/constants.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

constexpr Reason kSeeded{"accumulator-seeded",
                         "started this accumulator from a multiply-add, to keep it in place"};

struct Seed {
  Instruction* user;  // A phi or a store.
  std::size_t operand;
  const Instruction* product;
};

class SeedPlanner {
 public:
  explicit SeedPlanner(FunctionAnalyses& analyses)
      : analyses_(analyses), module_(analyses.module()), cfg_(analyses.cfg()) {}

  std::vector<Seed> Plan() {
    FindProducts();
    for (Instruction* each : cfg_.instructions()) {
      if (each->Is(Op::OpPhi)) VisitPhi(*each);
      if (each->Is(Op::OpStore)) VisitStore(*each);
    }
    return std::move(seeds_);
  }

 private:
  // A short loop would not earn the seed back.
  void FindProducts() {
    std::vector<bool> is_long(cfg_.constructs().size());
    for (const Loop* loop : cfg_.loops()) is_long[loop->index] = !IsShort(analyses_, *loop);
    for (const Instruction* each : cfg_.instructions()) {
      if (!each->Is(Op::OpCooperativeMatrixMulAddKHR) || IsSeed(module_, *each)) continue;
      bool repeats_often = false;
      for (const Loop* loop = cfg_.LoopOf(*each->block); loop != nullptr; loop = loop->outer_loop) {
        repeats_often = repeats_often || is_long[loop->index];
        if (repeats_often) products_.try_emplace({loop, each->type}, each);
      }
    }
  }

  void VisitPhi(Instruction& phi) {
    const Loop* loop = cfg_.HeadedBy(*phi.block);
    if (loop == nullptr || loop->entry == nullptr) return;
    for (std::size_t edge = 0; edge < ir::EdgeCount(phi); ++edge) {
      if (phi[ir::PhiParent(edge)] == loop->entry->label) Offer(phi, ir::PhiValue(edge), *loop);
    }
  }

  // A variable that stays is filled at one place, and updated in a loop that comes later.
  void VisitStore(Instruction& store) {
    const Instruction& variable = analysis::OriginOf(module_, store[ir::kPointer]);
    std::vector<Instruction*>& fills = fills_[&variable];
    if (ir::IsZero(module_, store[ir::kStored])) return fills.push_back(&store);
    // A tile that is loaded in its place brings its own registers.
    if (analysis::IsMatrixLoad(module_.Def(store[ir::kStored]))) fills.clear();
    for (const Loop* loop = cfg_.LoopOf(*store.block); loop != nullptr; loop = loop->outer_loop) {
      std::erase_if(fills, [&](Instruction* fill) {
        return !loop->Contains(*fill) && Offer(*fill, ir::kStored, *loop);
      });
    }
  }

  bool Offer(Instruction& user, std::size_t operand, const Loop& loop) {
    if (!ir::IsZero(module_, user[operand]) || !ir::IsMatrix(module_.TypeOf(user[operand])))
      return false;
    const Instruction& type = module_.TypeOf(user[operand]);
    // A narrower result takes the registers of the left operand, wherever those are.
    if (ir::PackedBytes(module_, module_.Def(type[ir::kComponent])) != 4) return false;
    const auto product = products_.find({&loop, type.result});
    if (product == products_.end()) return false;
    const Block& block = *module_.PlaceOfUse(user, operand).block;
    if (analyses_.uniformity().OfBlock(block) < analysis::MatrixScope(module_, type)) return false;
    seeds_.push_back({&user, operand, product->second});
    return true;
  }

  FunctionAnalyses& analyses_;
  const ir::Module& module_;
  const analysis::Cfg& cfg_;
  std::map<std::pair<const Loop*, Id>, const Instruction*> products_;  // By the result's type.
  std::map<const Instruction*, std::vector<Instruction*>> fills_;      // By variable.
  std::vector<Seed> seeds_;
};

// What is spilled has no place to keep. An array whose length is open may take any room.
bool MaySpill(Context& context, FunctionAnalyses& analyses) {
  const ir::Module& module = analyses.module();
  for (const analysis::LocalVariable& variable : analyses.locals().variables) {
    const Instruction& type = module.Def(variable.type);
    if (type.Is(Op::OpTypeArray) && !ir::MemberCount(module, type)) return true;
  }
  const std::vector<std::int64_t> excess = RegisterBudget(context, analyses).Excess();
  for (std::size_t i = 0; i < excess.size(); ++i) {
    if (excess[i] > context.gpus()[i].reserved_registers) return true;
  }
  return false;
}

std::vector<Seed> PlanSeeds(Context& context, FunctionAnalyses& analyses) {
  if (!context.DriversMisplaceFills()) return {};
  std::vector<Seed> seeds = SeedPlanner(analyses).Plan();
  if (seeds.empty() || MaySpill(context, analyses)) return {};
  const auto is_permitted = [&](const Seed& seed) { return context.Permit(kSeeded, seed.user); };
  seeds.erase(std::ranges::find_if_not(seeds, is_permitted), seeds.end());
  return seeds;
}

void PlantSeeds(FunctionAnalyses& analyses, std::span<const Seed> seeds) {
  ir::Module& module = analyses.module();
  for (const auto& [user, operand, product] : seeds) {
    std::vector<ir::Operand> operands(product->operands.begin(), product->operands.end());
    for (const std::size_t side : {ir::kLeft, ir::kRight, ir::kAccumulator}) {
      operands[side] = Ref(ir::Zero(module, module.Def((*product)[side]).type));
    }
    ir::Builder builder =
        user->Is(Op::OpPhi)
            ? ir::Builder::BeforeExit(module, *module.PlaceOfUse(*user, operand).block)
            : ir::Builder::Before(module, *user);
    Instruction* seed = module.Create(product->opcode, product->type, module.NewId(), operands);
    user->operands[operand] = Ref(builder.Insert(seed).result);
  }
}

}  // namespace

void SeedAccumulators(FunctionSteps& steps) {
  steps.Run(Step{"seed accumulators", PlanSeeds, PlantSeeds, Preserves::kControlFlow});
}

}  // namespace coopt::passes

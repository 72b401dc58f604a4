// Removes copies and trivial phis, and folds integers and parts of aggregates. Floats and matrices
// are never computed with.

#include "passes/support/fold.hpp"
#include "src/ir/constants.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

// By position, the simpler value that each instruction equals, or 0. Empty if none has one.
using SimplerValues = std::vector<Id>;

class ValueFolder {
 public:
  explicit ValueFolder(FunctionAnalyses& analyses)
      : module_(analyses.module()), cfg_(analyses.cfg()) {}

  SimplerValues Plan() && {
    do {
      for (const Instruction* instruction : cfg_.instructions()) {
        if (instruction->result == 0 || IsFolded(*instruction)) continue;
        const Id simpler = Fold(*instruction);
        if (simpler == 0 || ir::IsMarkedNonUniform(module_, *instruction)) continue;
        simpler_.resize(cfg_.instructions().size());
        simpler_[instruction->position] = Resolve(simpler);
      }
    } while (!simpler_.empty() && CanFoldLoopPhi());
    return std::move(simpler_);
  }

 private:
  bool IsFolded(const Instruction& value) const {
    return value.block != nullptr && value.position < simpler_.size() &&
           simpler_[value.position] != 0;
  }

  Id Resolve(Id id) {
    if (simpler_.empty()) return id;
    const Instruction& first = module_.Def(id);
    if (!IsFolded(first)) return id;
    for (const Instruction* at = &first; IsFolded(*at); at = &module_.Def(id)) {
      id = simpler_[at->position];
    }
    return simpler_[first.position] = id;
  }

  // Only such a phi can use a value that comes later, and so call for another sweep.
  bool CanFoldLoopPhi() {
    bool can = false;
    for (const Loop& loop : cfg_.constructs()) {
      if (!loop.is_loop()) continue;
      for (const Instruction* phi : loop.header->phis()) {
        can |= !IsFolded(*phi) && !ir::IsMarkedNonUniform(module_, *phi) && FoldPhi(*phi) != 0;
      }
    }
    return can;
  }

  Id Fold(const Instruction& instruction) {
    const auto constant = [&](Id id) { return ir::ConstantValue(module_, Resolve(id)); };
    switch (instruction.opcode) {
      case Op::OpCopyObject:
        return instruction[ir::kSource];
      case Op::OpPhi:
        return FoldPhi(instruction);
      case Op::OpCompositeExtract:
        return FoldExtract(instruction);
      case Op::OpSelect: {
        const auto condition = constant(instruction[ir::kCondition]);
        return condition ? instruction[ir::Arm(*condition != 0)] : 0;
      }
      default: {
        const auto value = ir::EvaluateWith(module_, instruction, constant);
        return value ? ir::Constant(module_, instruction.type, *value) : 0;
      }
    }
  }

  Id FoldPhi(const Instruction& phi) {
    Id only = 0;
    bool skipped = false;
    for (std::size_t edge = 0; edge < ir::EdgeCount(phi); ++edge) {
      const Id value = Resolve(phi[ir::PhiValue(edge)]);
      if (value == only || value == phi.result) continue;
      if (module_.Def(value).Is(Op::OpUndef)) {
        skipped = true;
      } else if (only == 0) {
        only = value;
      } else {
        return 0;
      }
    }
    if (only == 0) return ir::Undef(module_, phi.type);
    const Block* home = module_.Def(only).block;
    const bool is_at_hand =
        home == nullptr || (home != phi.block && cfg_.Dominates(*home, *phi.block));
    return !skipped || is_at_hand ? only : 0;
  }

  Id FoldExtract(const Instruction& extract) {
    const Instruction& whole = module_.Def(Resolve(extract[ir::kComposite]));
    const Instruction& type = module_.Def(whole.type);
    // The one operand of a matrix construct is all of its elements, not the first.
    if (extract.operands.size() != ir::kExtractIndex + 1 || ir::IsMatrix(type)) return 0;
    const std::uint32_t index = extract[ir::kExtractIndex];
    if (whole.Is(Op::OpCompositeInsert)) {
      const bool is_that_part =
          whole.operands.size() == ir::kInsertIndex + 1 && whole[ir::kInsertIndex] == index;
      return is_that_part ? whole[ir::kInserted] : 0;
    }
    if (!whole.Is(Op::OpCompositeConstruct) && !whole.Is(Op::OpConstantComposite)) return 0;
    const bool lists_each = ir::IsAggregate(type) ||
                            (type.Is(Op::OpTypeVector) && whole.operands.size() == type[ir::kSize]);
    return lists_each && index < whole.operands.size() ? whole[index] : 0;
  }

  ir::Module& module_;
  const analysis::Cfg& cfg_;
  SimplerValues simpler_;
};

SimplerValues PlanFolds(Context& /*context*/, FunctionAnalyses& analyses) {
  return ValueFolder(analyses).Plan();
}

void ApplyFolds(FunctionAnalyses& analyses, const SimplerValues& simpler) {
  for (Instruction* instruction : analyses.cfg().instructions()) {
    if (const Id value = simpler[instruction->position]) ir::Replace(*instruction, value);
  }
}

}  // namespace

bool FoldValues(FunctionSteps& steps) {
  return steps.Run(Step{"fold values", PlanFolds, ApplyFolds, Preserves::kControlFlow});
}

}  // namespace coopt::passes

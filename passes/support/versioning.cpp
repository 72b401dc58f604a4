#include "passes/support/versioning.hpp"

#include <map>

#include "src/analysis/induction.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

// Calls `visit` with each instruction outside the loop, and each of its operands from inside.
template <typename Visit>
void ForEachUseOutside(FunctionAnalyses& analyses, const Loop& loop, Visit visit) {
  for (Instruction* user : analyses.cfg().instructions()) {
    if (loop.Contains(*user)) continue;
    for (ir::Operand& operand : user->operands) {
      if (!operand.is_id) continue;
      const Instruction& value = analyses.module().Def(operand.word);
      if (value.type != 0 && loop.Contains(value)) visit(*user, operand);
    }
  }
}

bool IsDebug(const ir::Module& module, const Instruction& each) {
  return analysis::BehaviorOf(module, each) == analysis::Behavior::kDebug;
}

}  // namespace

bool CanVersion(FunctionAnalyses& analyses, const Loop& loop) {
  const ir::Module& module = analyses.module();
  const analysis::Cfg& cfg = analyses.cfg();
  bool can = loop.entry != nullptr && !loop.escapes && ShapeOf(cfg, loop).has_one_exit &&
             !cfg.IsInContinueConstruct(*loop.entry) &&
             analyses.uniformity().OfExit(*loop.entry) == Scope::kWorkgroup &&
             analyses.uniformity().OfBlock(*loop.merge) == Scope::kWorkgroup;
  ForEachUseOutside(analyses, loop, [&](const Instruction& user, ir::Operand operand) {
    const Instruction& type = module.TypeOf(operand.word);
    can = can &&
          (IsDebug(module, user) || (ir::CanBePhi(type) && !ir::IsOnlyForStorage(module, type)));
  });
  return can;
}

void ForgetDescriptionsOf(FunctionAnalyses& analyses, const Loop& loop) {
  ForEachUseOutside(analyses, loop, [&](Instruction& user, ir::Operand) {
    user.removed |= IsDebug(analyses.module(), user);
  });
}

VersionedLoop Version(FunctionAnalyses& analyses, const Loop& loop, Preheader& preheader,
                      Id condition) {
  ir::Module& module = analyses.module();
  const analysis::Cfg& cfg = analyses.cfg();
  const auto new_block = [&]() -> Block& {
    return *analyses.function().blocks.emplace_back(module.CreateBlock());
  };
  Block& fork = preheader.Here().block();
  Block &entry = new_block(), &other_entry = new_block(), &exit = new_block(),
        &other_exit = new_block(), &join = new_block();

  // The merge block may head a loop or continue one, so the versions join in a block before it.
  const Block& leaving = *cfg.Predecessors(*loop.merge)[0];
  ir::ForEachTarget(leaving.terminator(), [&](Id& label) {
    if (label == loop.merge->label) label = exit.label;
  });
  loop.header->merge()->operands[ir::kMergeBlock] = Ref(exit.label);
  ir::Builder::AtEnd(module, entry).Branch(*loop.header);
  ir::RenamePredecessor(module, entry, fork.label);
  for (Block* each : {&exit, &other_exit}) ir::Builder::AtEnd(module, *each).Branch(join);
  ir::Builder::AtEnd(module, join).Branch(*loop.merge);
  ir::RenamePredecessor(module, join, leaving.label);
  ir::Builder::BeforeExit(module, fork).Effect(Op::OpSelectionMerge, {Ref(join.label), Literal(0)});
  ir::Rewrite(module, fork.terminator(), Op::OpBranchConditional,
              {Ref(condition), Ref(entry.label), Ref(other_entry.label)});

  Cloner cloner(module);
  cloner.Substitute(entry.label, other_entry.label);
  cloner.Substitute(exit.label, other_exit.label);
  std::vector<Instruction*> clones;
  for (const Block* original :
       cfg.blocks().subspan(loop.header->index, loop.merge->index - loop.header->index)) {
    ir::Builder builder = ir::Builder::AtEnd(module, new_block());
    cloner.Substitute(original->label, builder.block().label);
    for (const Instruction* each : original->instructions)
      clones.push_back(&builder.Insert(cloner.Clone(*each)));
  }
  for (Instruction* clone : clones) cloner.RemapOperands(*clone);
  ir::Builder::AtEnd(module, other_entry).Branch(module.BlockOf(cloner.CopyOf(loop.header->label)));

  ForgetDescriptionsOf(analyses, loop);
  std::map<Id, Id> phis;
  ForEachUseOutside(analyses, loop, [&](Instruction& user, ir::Operand& operand) {
    if (user.removed) return;
    Id& phi = phis[operand.word];

    if (phi == 0) {
      phi = ir::Builder::AfterPhis(module, join)
                .Value(Op::OpPhi, module.Def(operand.word).type,
                       {operand, Ref(exit.label), Ref(cloner.CopyOf(operand.word)),
                        Ref(other_exit.label)});
    }
    operand.word = phi;
  });
  return {&entry, &exit};
}

}  // namespace coopt::passes

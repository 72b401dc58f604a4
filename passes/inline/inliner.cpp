#include "passes/inline/inliner.hpp"

#include <set>

#include "passes/support/cloner.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

bool IsReturn(const Instruction& instruction) {
  return instruction.Is(Op::OpReturn) || instruction.Is(Op::OpReturnValue);
}

bool ReturnsOnlyAtItsEnd(const ir::Function& function) {
  return std::ranges::all_of(function.blocks, [&](const Block* block) {
    return IsReturn(block->terminator()) == (block == function.blocks.back());
  });
}

// Vulkan keeps opaque types, logical pointers and explicit layouts out of Function variables.
bool FitsInVariable(const ir::Module& module, Id type_id) {
  std::set<Id> seen;
  for (std::vector<Id> pending = {type_id}; !pending.empty();) {
    const Instruction& type = module.Def(pending.back());
    pending.pop_back();
    if (!seen.insert(type.result).second) continue;
    if (type.Is(Op::OpTypeArray)) {
      if (module.FindDecoration(type.result, spv::Decoration::ArrayStride) != nullptr) return false;
      pending.push_back(type[ir::kElement]);
    } else if (type.Is(Op::OpTypeStruct)) {
      if (module.FindMemberDecoration(type.result, 0, spv::Decoration::Offset) != nullptr) {
        return false;
      }
      for (const ir::Operand& member : type.operands) pending.push_back(member.word);
    } else if (!ir::CanBePhi(type) || ir::IsOnlyForStorage(module, type)) {
      return false;
    }
  }
  return true;
}

// An early return becomes a break from a loop that runs once, and its value goes by a variable.
class Inliner {
 public:
  Inliner(ir::Module& module, ir::Function& caller, Instruction& call, const ir::Function& callee)
      : module_(module), caller_(caller), call_(call), callee_(callee) {}

  void Run() {
    const auto [head, tail] = ir::SplitBefore(module_, caller_, call_);
    tail_ = tail;
    std::size_t argument = ir::kFirstArgument;
    for (const Instruction* parameter : callee_.prologue) {
      if (parameter->Is(Op::OpFunctionParameter)) {
        cloner_.Substitute(parameter->result, call_[argument++]);
      }
    }
    const bool returns_early = !ReturnsOnlyAtItsEnd(callee_);
    if (returns_early && !module_.Def(call_.type).Is(Op::OpTypeVoid)) {
      result_variable_ = ir::AddVariable(module_, caller_, call_.type);
    }

    const std::size_t first_copy = caller_.blocks.size();
    for (const Block* block : callee_.blocks) CopyBlock(*block);
    for (Instruction* copy : copied_) cloner_.RemapOperands(*copy);
    const Block* start = caller_.blocks[first_copy];
    if (returns_early)
      start = &ir::AddLoopThatRunsOnce(module_, caller_.blocks, *start, tail->label);
    head->terminator().operands[ir::kBranchTarget] = Ref(start->label);

    if (result_variable_ != 0) {
      ir::Rewrite(module_, call_, Op::OpLoad, {Ref(result_variable_)});
    } else if (result_ != 0) {
      ir::Rewrite(module_, call_, Op::OpCopyObject, {Ref(cloner_.CopyOf(result_))});
    } else {
      call_.removed = true;
    }
  }

 private:
  Block& NewBlock() { return *caller_.blocks.emplace_back(module_.CreateBlock()); }

  void CopyBlock(const Block& original) {
    Block& block = NewBlock();
    cloner_.Substitute(original.label, block.label);
    ir::Builder builder = ir::Builder::AtEnd(module_, block);
    const auto store = [&](Id pointer, Id value) {
      copied_.push_back(
          &builder.Insert(module_.Create(Op::OpStore, 0, 0, {Ref(pointer), Ref(value)})));
    };
    for (const Instruction* instruction : original.instructions) {
      if (IsReturn(*instruction)) {
        if (instruction->Is(Op::OpReturnValue)) result_ = (*instruction)[ir::kReturned];
        if (result_variable_ != 0) store(result_variable_, result_);
        builder.Branch(*tail_);
        continue;
      }
      if (DescribesCalleeScope(*instruction)) continue;
      Instruction* copy = cloner_.Clone(*instruction);
      if (!copy->Is(Op::OpVariable)) {
        copied_.push_back(&builder.Insert(copy));
        continue;
      }
      // The variable is declared once, but starts afresh at each call.
      if (copy->operands.size() > ir::kInitializer) store(copy->result, (*copy)[ir::kInitializer]);
      copy->operands = copy->operands.first(ir::kInitializer);
      ir::Builder::AfterPhis(module_, *caller_.blocks.front()).Insert(copy);
    }
  }

  // Lines stay right in the caller. Scopes and their variables would not.
  bool DescribesCalleeScope(const Instruction& instruction) const {
    return instruction.Is(Op::OpExtInst) &&
           module_.SetOf(instruction) == ir::InstructionSet::kDebugInfo &&
           !module_.IsDebug(instruction, ir::DebugOp::kLine) &&
           !module_.IsDebug(instruction, ir::DebugOp::kNoLine);
  }

  ir::Module& module_;
  ir::Function& caller_;
  Instruction& call_;
  const ir::Function& callee_;
  Block* tail_ = nullptr;
  Id result_ = 0;
  Id result_variable_ = 0;
  Cloner cloner_{module_};
  std::vector<Instruction*> copied_;
};

}  // namespace

bool CanBeInlined(const ir::Module& module, const ir::Function& callee) {
  if (std::ranges::any_of(callee.prologue, [&](const Instruction* parameter) {
        return ir::HasAccessDecoration(module, *parameter);
      })) {
    return false;
  }
  const analysis::Cfg cfg(module, callee);
  const bool returns_early = !ReturnsOnlyAtItsEnd(callee);
  const Instruction& result_type = module.Def(callee.definition->type);
  if (returns_early && !result_type.Is(Op::OpTypeVoid) &&
      !FitsInVariable(module, result_type.result)) {
    return false;
  }
  return std::ranges::none_of(cfg.instructions(), [&](const Instruction* instruction) {
    // A break leaves one loop only; and storing a matrix needs uniform flow, unlike initializing
    // it.
    return (IsReturn(*instruction) && cfg.LoopOf(*instruction->block) != nullptr) ||
           (instruction->Is(Op::OpVariable) && instruction->operands.size() > ir::kInitializer &&
            ir::PointsToMatrix(module, *instruction)) ||
           instruction->Is(Op::OpUntypedVariableKHR);
  });
}

void InlineCall(ir::Module& module, ir::Function& caller, Instruction& call,
                const ir::Function& callee) {
  Inliner(module, caller, call, callee).Run();
}

}  // namespace coopt::passes

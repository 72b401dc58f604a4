#include "src/ir/block_order.hpp"

#include <algorithm>
#include <utility>

#include "src/ir/constants.hpp"

namespace coopt::ir {
namespace {

using Blocks = SmallVector<const Block*, 2>;

class BlockOrder {
 public:
  BlockOrder(Module& module, Function& function)
      : module_(module), function_(function), reachable_(function.blocks.size()) {
    for (std::uint32_t i = 0; i < function.blocks.size(); ++i) function.blocks[i]->index = i;
  }

  bool Run() {
    FindReachable();
    if (!EveryContinueConstructLoopsBack()) return false;
    EmptyUnreachableTargets();
    function_.blocks = StructuredOrder();
    RepairPhis();
    return true;
  }

 private:
  Block& Target(Id label) const {
    Block& block = module_.BlockOf(label);
    if (block.index >= function_.blocks.size() || function_.blocks[block.index] != &block) {
      throw MalformedModule("a branch leaves its function");
    }
    return block;
  }

  void FindReachable() {
    std::vector<Block*> pending = {function_.blocks.front()};
    reachable_[0] = 1;
    edges_in_.assign(function_.blocks.size(), 0);
    while (!pending.empty()) {
      const Block* block = pending.back();
      pending.pop_back();
      ForEachTarget(block->terminator(), [&](Id label) {
        Block& target = Target(label);
        ++edges_in_[target.index];
        if (std::exchange(reachable_[target.index], 1) == 0) pending.push_back(&target);
      });
    }
  }

  bool EveryContinueConstructLoopsBack() const {
    return std::ranges::none_of(function_.blocks, [&](const Block* block) {
      const Instruction* merge = block->merge();
      return reachable_[block->index] != 0 && merge != nullptr && merge->Is(Op::OpLoopMerge) &&
             reachable_[Target((*merge)[kContinueTarget]).index] != 0 &&
             edges_in_[block->index] < 2;
    });
  }

  void EmptyUnreachableTargets() {
    // Merges first: a block that is also a continue target needs its back edge.
    for (const MergeOperand operand : {kMergeBlock, kContinueTarget}) {
      for (const Block* header : function_.blocks) {
        const Instruction* merge = reachable_[header->index] != 0 ? header->merge() : nullptr;
        if (merge == nullptr || (operand == kContinueTarget && !merge->Is(Op::OpLoopMerge)))
          continue;
        Block& target = Target((*merge)[operand]);
        if (reachable_[target.index] != 0) continue;
        target.instructions = {operand == kMergeBlock
                                   ? module_.Create(Op::OpUnreachable, 0, 0, {})
                                   : module_.Create(Op::OpBranch, 0, 0, {Ref(header->label)})};
      }
    }
  }

  // Reverse postorder of a search that visits a header's merge first, then its continue target.
  std::vector<Block*> StructuredOrder() const {
    struct Step {
      Block* block;
      bool finish;
    };
    std::vector<Block*> order;
    std::vector<std::uint8_t> visited(function_.blocks.size());
    std::vector<Step> pending = {{function_.blocks.front(), false}};
    while (!pending.empty()) {
      const Step step = pending.back();
      pending.pop_back();
      if (step.finish) order.push_back(step.block);
      if (std::exchange(visited[step.block->index], 1) != 0) continue;
      pending.push_back({step.block, true});
      const auto push = [&](Id label) { pending.push_back({&Target(label), false}); };
      ForEachTarget(step.block->terminator(), push);
      if (const Instruction* merge = step.block->merge()) {
        if (merge->Is(Op::OpLoopMerge)) push((*merge)[kContinueTarget]);
        push((*merge)[kMergeBlock]);
      }
    }
    std::ranges::reverse(order);
    return order;
  }

  // Blocks still carry their old indices here.
  void RepairPhis() {
    std::vector<Blocks> predecessors(reachable_.size());
    for (const Block* block : function_.blocks) {
      ForEachTarget(block->terminator(), [&](Id label) {
        const Block& target = module_.BlockOf(label);
        Blocks& list = predecessors[target.index];
        if (!target.phis().empty() && (list.empty() || list.back() != block)) list.push_back(block);
      });
    }
    for (const Block* block : function_.blocks) {
      for (Instruction* phi : block->phis()) RepairPhi(*phi, predecessors[block->index]);
    }
  }

  void RepairPhi(Instruction& phi, const Blocks& predecessors) {
    operands_.clear();
    for (const Block* from : predecessors) {
      const Id value =
          reachable_[from->index] != 0 ? IncomingValue(phi, from->label) : Undef(module_, phi.type);
      if (value == 0) throw MalformedModule("a phi lacks a value for one of its predecessors");
      operands_.insert(operands_.end(), {Ref(value), Ref(from->label)});
    }
    if (!std::ranges::equal(operands_, phi.operands, {}, &Operand::word, &Operand::word)) {
      module_.SetOperands(phi, operands_);
    }
  }

  Module& module_;
  Function& function_;
  std::vector<std::uint8_t> reachable_;
  std::vector<std::uint32_t> edges_in_;
  std::vector<Operand> operands_;
};

}  // namespace

bool OrderBlocks(Module& module, Function& function) { return BlockOrder(module, function).Run(); }

}  // namespace coopt::ir

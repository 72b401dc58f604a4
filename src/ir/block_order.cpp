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
    FindEdges();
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

  // The searches jump about, so they get a small table and not the instructions.
  void FindEdges() {
    for (const Block* block : function_.all_blocks()) {
      Edges& edges = edges_.emplace_back(Edges{static_cast<std::uint32_t>(targets_.size())});
      const auto add = [&](Id label) { targets_.push_back(Target(label).index); };
      ForEachTarget(block->terminator(), add);
      edges.branches_end = static_cast<std::uint32_t>(targets_.size());
      if (const Instruction* merge = block->merge()) {
        if (merge->Is(Op::OpLoopMerge)) add((*merge)[kContinueTarget]);
        add((*merge)[kMergeBlock]);
      }
      edges.end = static_cast<std::uint32_t>(targets_.size());
    }
  }

  void FindReachable() {
    std::vector<std::uint32_t> pending = {0};
    reachable_[0] = 1;
    edges_in_.assign(function_.blocks.size(), 0);
    while (!pending.empty()) {
      const Edges edges = edges_[pending.back()];
      pending.pop_back();
      for (std::uint32_t i = edges.begin; i < edges.branches_end; ++i) {
        ++edges_in_[targets_[i]];
        if (std::exchange(reachable_[targets_[i]], 1) == 0) pending.push_back(targets_[i]);
      }
    }
  }

  bool EveryContinueConstructLoopsBack() const {
    return std::ranges::none_of(function_.all_blocks(), [&](const Block* block) {
      const Instruction* merge = block->merge();
      return reachable_[block->index] != 0 && merge != nullptr && merge->Is(Op::OpLoopMerge) &&
             reachable_[Target((*merge)[kContinueTarget]).index] != 0 &&
             edges_in_[block->index] < 2;
    });
  }

  void EmptyUnreachableTargets() {
    if (std::ranges::find(reachable_, 0) == reachable_.end()) return;
    // Merges first: a block that is also a continue target needs its back edge.
    for (const MergeOperand operand : {kMergeBlock, kContinueTarget}) {
      for (const Block* header : function_.all_blocks()) {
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
      std::uint32_t block;
      bool finish;
    };
    std::vector<Block*> order;
    std::vector<std::uint8_t> visited(function_.blocks.size());
    std::vector<Step> pending = {{0, false}};
    while (!pending.empty()) {
      const Step step = pending.back();
      pending.pop_back();
      if (step.finish) order.push_back(function_.blocks[step.block]);
      if (std::exchange(visited[step.block], 1) != 0) continue;
      pending.push_back({step.block, true});
      // An unreachable block that stays has been emptied.
      if (reachable_[step.block] == 0) continue;
      for (std::uint32_t i = edges_[step.block].begin; i < edges_[step.block].end; ++i) {
        pending.push_back({targets_[i], false});
      }
    }
    std::ranges::reverse(order);
    return order;
  }

  // Blocks still carry their old indices here.
  void RepairPhis() {
    std::vector<Blocks> predecessors(reachable_.size());
    for (const Block* block : function_.all_blocks()) {
      ForEachTarget(block->terminator(), [&](Id label) {
        const Block& target = module_.BlockOf(label);
        Blocks& list = predecessors[target.index];
        if (!target.phis().empty() && (list.empty() || list.back() != block)) list.push_back(block);
      });
    }
    for (const Block* block : function_.all_blocks()) {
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

  // In `targets_`: where a block branches to, and then its continue target and merge.
  struct Edges {
    std::uint32_t begin;
    std::uint32_t branches_end;
    std::uint32_t end;
  };

  Module& module_;
  Function& function_;
  std::vector<std::uint8_t> reachable_;
  std::vector<Edges> edges_;
  std::vector<std::uint32_t> targets_;
  std::vector<std::uint32_t> edges_in_;
  std::vector<Operand> operands_;
};

}  // namespace

bool OrderBlocks(Module& module, Function& function) { return BlockOrder(module, function).Run(); }

}  // namespace coopt::ir

// Control flow: edges, dominators and structured constructs.
//
//   %h = OpLabel                          %h heads a loop that holds %h, %b and %c.
//        OpLoopMerge %m %c None           It is the run of blocks from %h up to %m, so both
//        OpBranchConditional %go %b %m    "is in the loop" and "lies between" are comparisons
//   %b = ...   %c = ... OpBranch %h       of indices or positions.
//   %m = OpLabel
#pragma once

#include "src/ir/module.hpp"

namespace coopt::analysis {

using ir::Block;
using ir::Id;
using ir::Instruction;
using ir::Op;

// The instructions at positions [begin, end).
struct Span {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  bool Contains(std::uint32_t position) const { return begin <= position && position < end; }
  std::uint32_t size() const { return end - begin; }
};

inline Span SpanOf(const Block& block) {
  return {block.instructions.front()->position, block.terminator().position + 1};
}

// A selection or a loop.
struct Construct {
  std::uint32_t index = 0;  // In Cfg::constructs(), where parents come first.
  Block* header = nullptr;
  Block* merge = nullptr;
  const Construct* parent = nullptr;
  const Construct* outer_loop = nullptr;  // The nearest loop around it, not itself.
  std::uint32_t loop_depth = 0;           // The loops around it, itself included.
  Span span;
  bool escapes = false;  // Something leaves it other than by its merge.

  // For loops alone.
  Block* continue_target = nullptr;
  Block* latch = nullptr;  // Holds the back edge.
  Block* entry = nullptr;  // The header's one other predecessor; null if there are several.

  bool is_loop() const { return continue_target != nullptr; }
  bool Contains(const Block& block) const {
    return header->index <= block.index && block.index < merge->index;
  }
  bool Contains(const Instruction& instruction) const {
    return instruction.block != nullptr && span.Contains(instruction.position);
  }
};
using Loop = Construct;

// Needs a function in the form of ir::OrderBlocks. Numbers its blocks and instructions.
class Cfg {
 public:
  Cfg(const ir::Module& module, const ir::Function& function);
  Cfg(const Cfg&) = delete;

  // After instructions have come, gone or moved, with control flow as it was.
  void Renumber();

  ir::Sweep<Block> blocks() const { return {blocks_}; }
  // Indexed by position.
  ir::Sweep<Instruction> instructions() const { return {instructions_}; }
  std::span<Instruction* const> instructions(Span span) const {
    return instructions().subspan(span.begin, span.size());
  }
  // Whether it was in the function when that was numbered.
  bool Holds(const Instruction& instruction) const {
    return instruction.position < instructions_.size() &&
           instructions_[instruction.position] == &instruction;
  }

  std::span<Block* const> Predecessors(const Block& block) const {
    return predecessors_.Of(block.index);
  }
  std::span<Block* const> Successors(const Block& block) const {
    return successors_.Of(block.index);
  }
  bool IsReachable(const Block& block) const { return nodes_[block.index].reachable; }

  // Null for the entry block. An unreachable block hangs below its construct's header.
  Block* Dominator(const Block& block) const { return nodes_[block.index].dominator; }
  bool Dominates(const Block& above, const Block& below) const {
    const Node& node = nodes_[above.index];
    return nodes_[below.index].preorder - node.preorder < node.subtree_size;
  }
  // Strictly. What stands outside blocks dominates everything.
  bool Dominates(const Instruction& above, const Instruction& below) const {
    if (above.block == nullptr) return true;
    return above.block == below.block ? above.position < below.position
                                      : Dominates(*above.block, *below.block);
  }
  // Blocks that always run in turn, each just as often, share a leader: the index of the first.
  std::uint32_t LeaderOf(const Block& block) const { return nodes_[block.index].leader; }
  // Dominators come first, and each subtree is one run.
  ir::Sweep<Block> DominatorPreorder() const { return {preorder_}; }

  std::span<const Construct> constructs() const { return constructs_; }
  // Loops whose back edge can be taken, outer ones first.
  std::span<const Loop* const> loops() const { return loops_; }
  // The innermost one around the block, or null. A header lies in its own.
  const Construct* ConstructOf(const Block& block) const { return nodes_[block.index].construct; }
  const Loop* LoopOf(const Block& block) const {
    const Construct* construct = ConstructOf(block);
    return construct == nullptr || construct->is_loop() ? construct : construct->outer_loop;
  }
  const Construct* MergedAt(const Block& block) const { return nodes_[block.index].merged; }
  // The loop that `block` heads, or null.
  const Loop* HeadedBy(const Block& block) const {
    const Loop* loop = ConstructOf(block);
    return loop != nullptr && loop->header == &block && loop->is_loop() ? loop : nullptr;
  }
  bool IsInContinueConstruct(const Block& block) const;
  // Whether every trip of `loop` that reaches the back edge has passed the block.
  bool RunsEveryTrip(const Block& block, const Loop& loop) const {
    return Dominates(block, *loop.latch);
  }

  // Calls `visit` for each construct that `from` leaves other than by its merge, when it goes to
  // `to`, or returns (null).
  template <typename Visit>
  void ForEachEscaped(const Block& from, const Block* to, Visit visit) const {
    for (const Construct* around = ConstructOf(from); around != nullptr; around = around->parent) {
      if (to != nullptr && (to == around->merge || around->Contains(*to))) return;
      visit(*around);
    }
  }

 private:
  struct Node {
    Block* dominator = nullptr;
    const Construct* construct = nullptr;
    const Construct* merged = nullptr;
    std::uint32_t leader = 0;
    std::uint32_t preorder = 0;
    std::uint32_t subtree_size = 1;
    bool reachable = false;
  };

  // One list for each block, end to end.
  struct Adjacency {
    std::vector<Block*> blocks;
    std::vector<std::uint32_t> starts;

    std::span<Block* const> Of(std::uint32_t index) const {
      return {blocks.data() + starts[index], blocks.data() + starts[index + 1]};
    }
  };

  void FindEdges(const ir::Module& module);
  void FindConstructs(const ir::Module& module);
  void FindBackEdges();
  void FindDominators();
  void FindLeaders();

  std::vector<Block*> blocks_;
  std::vector<Instruction*> instructions_;
  std::vector<Node> nodes_;
  Adjacency predecessors_;
  Adjacency successors_;
  std::vector<Block*> preorder_;
  std::vector<Construct> constructs_;
  std::vector<const Loop*> loops_;
};

}  // namespace coopt::analysis

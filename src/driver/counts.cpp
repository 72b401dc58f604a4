#include "src/driver/counts.hpp"

#include "src/analysis/opcodes.hpp"
#include "src/ir/types.hpp"

namespace coopt {
namespace {

using ir::Op;

// Needs no particular order of blocks, and leaves them as they are.
class LoopFinder {
 public:
  LoopFinder(const ir::Module& module, const ir::Function& function)
      : module_(module), function_(function), in_loop_(function.blocks.size()) {
    for (std::uint32_t i = 0; i < function.blocks.size(); ++i) function.blocks[i]->index = i;
    for (const ir::Block* block : function.all_blocks()) {
      if (Repeats(*block)) {
        ++loops_;
        if (!in_loop_[block->index]) MarkBody(*block);
      }
    }
  }

  bool IsInLoop(const ir::Block& block) const { return in_loop_[block.index]; }
  std::uint32_t loops() const { return loops_; }

 private:
  // A loop whose continue target nothing branches to runs once, and only gives `break` a target.
  bool Repeats(const ir::Block& header) {
    const ir::Instruction* merge = header.merge();
    if (merge == nullptr || !merge->Is(Op::OpLoopMerge)) return false;
    if (targeted_.empty()) {
      targeted_.resize(function_.blocks.size());
      for (const ir::Block* block : function_.all_blocks()) {
        ir::ForEachTarget(block->terminator(),
                          [&](ir::Id label) { targeted_.at(module_.BlockOf(label).index) = true; });
      }
    }
    return targeted_.at(module_.BlockOf((*merge)[ir::kContinueTarget]).index);
  }

  void MarkBody(const ir::Block& header) {
    const ir::Id merge = (*header.merge())[ir::kMergeBlock];
    in_loop_[header.index] = true;
    for (std::vector<const ir::Block*> pending = {&header}; !pending.empty();) {
      const ir::Block* block = pending.back();
      pending.pop_back();
      ir::ForEachTarget(block->terminator(), [&](ir::Id label) {
        const ir::Block& target = module_.BlockOf(label);
        if (label == merge || in_loop_[target.index]) return;
        in_loop_[target.index] = true;
        pending.push_back(&target);
      });
    }
  }

  const ir::Module& module_;
  const ir::Function& function_;
  std::vector<bool> in_loop_;
  std::vector<bool> targeted_;
  std::uint32_t loops_ = 0;
};

}  // namespace

Counts CountModule(const ir::Module& module, std::span<const std::uint32_t> words) {
  Counts counts{.words = static_cast<std::uint32_t>(words.size())};
  for (ir::WordWalker at(words); at.Next();) ++counts.instructions;
  for (const ir::Function& function : module.functions) {
    const LoopFinder finder(module, function);
    counts.loops += finder.loops();
    for (const ir::Block* block : function.all_blocks()) {
      const std::uint32_t in_loop = finder.IsInLoop(*block) ? 1 : 0;
      for (const ir::Instruction* instruction : block->instructions) {
        if (analysis::IsMatrixLoad(*instruction)) {
          ++counts.matrix_loads;
          counts.loop_matrix_loads += in_loop;
        } else if (analysis::IsMatrixStore(*instruction)) {
          ++counts.matrix_stores;
          counts.loop_matrix_stores += in_loop;
        } else if (instruction->Is(Op::OpCooperativeMatrixMulAddKHR)) {
          ++counts.multiply_adds;
        } else if (instruction->Is(Op::OpVariable) && ir::PointsToMatrix(module, *instruction)) {
          ++counts.matrix_variables;
        }
      }
    }
  }
  return counts;
}

}  // namespace coopt

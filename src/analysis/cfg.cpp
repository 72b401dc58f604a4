#include "src/analysis/cfg.hpp"

#include <algorithm>
#include <numeric>

namespace coopt::analysis {
namespace {

[[noreturn]] void ThrowUnstructured() {
  throw ir::MalformedModule("a function's control flow is not structured");
}

}  // namespace

Cfg::Cfg(const ir::Module& module, const ir::Function& function)
    : blocks_(function.blocks), nodes_(blocks_.size()) {
  Renumber();
  FindEdges(module);
  FindConstructs(module);
  FindDominators();
  FindBackEdges();
  FindLeaders();
}

void Cfg::Renumber() {
  std::size_t count = 0;
  for (const Block* block : blocks()) count += block->instructions.size();
  instructions_.resize(count);
  std::uint32_t position = 0;
  for (std::uint32_t index = 0; Block* block : blocks()) {
    block->index = index++;
    for (Instruction* instruction : block->instructions) {
      instruction->block = block;
      instruction->position = position;
      instructions_[position++] = instruction;
    }
  }
  for (Construct& each : constructs_) {
    each.span = {SpanOf(*each.header).begin, SpanOf(*each.merge).begin};
  }
}

void Cfg::FindEdges(const ir::Module& module) {
  predecessors_.starts.assign(blocks_.size() + 1, 0);
  successors_.starts.reserve(blocks_.size() + 1);
  successors_.starts.push_back(0);
  successors_.blocks.reserve(2 * blocks_.size());
  std::vector<const Block*> last_source(blocks_.size());
  for (const Block* block : blocks()) {
    ir::ForEachTarget(block->terminator(), [&](Id label) {
      Block& target = module.BlockOf(label);
      if (last_source[target.index] == block) return;
      last_source[target.index] = block;
      successors_.blocks.push_back(&target);
      ++predecessors_.starts[target.index + 1];
    });
    successors_.starts.push_back(static_cast<std::uint32_t>(successors_.blocks.size()));
  }
  std::partial_sum(predecessors_.starts.begin(), predecessors_.starts.end(),
                   predecessors_.starts.begin());
  predecessors_.blocks.resize(successors_.blocks.size());
  std::vector<std::uint32_t> next = predecessors_.starts;
  for (Block* block : blocks()) {
    for (const Block* target : Successors(*block)) {
      predecessors_.blocks[next[target->index]++] = block;
    }
  }
}

void Cfg::FindConstructs(const ir::Module& module) {
  // They point at one another, so they must never move.
  constructs_.reserve(std::ranges::count_if(blocks(), &Block::merge));
  const Construct* current = nullptr;
  for (Block* block : blocks()) {
    while (current != nullptr && current->merge == block) current = current->parent;
    if (const Instruction* merge = block->merge()) {
      Construct& construct = constructs_.emplace_back();
      construct.index = static_cast<std::uint32_t>(constructs_.size() - 1);
      construct.header = block;
      construct.merge = &module.BlockOf((*merge)[ir::kMergeBlock]);
      if (construct.merge->index <= block->index ||
          (current != nullptr && construct.merge->index >= current->merge->index)) {
        ThrowUnstructured();
      }
      construct.span = {SpanOf(*block).begin, SpanOf(*construct.merge).begin};
      construct.parent = current;
      if (current != nullptr)
        construct.outer_loop = current->is_loop() ? current : current->outer_loop;
      if (merge->Is(Op::OpLoopMerge))
        construct.continue_target = &module.BlockOf((*merge)[ir::kContinueTarget]);
      construct.loop_depth =
          (current != nullptr ? current->loop_depth : 0) + (construct.is_loop() ? 1 : 0);
      if (MergedAt(*construct.merge) != nullptr) ThrowUnstructured();
      nodes_[construct.merge->index].merged = current = &construct;
    }
    nodes_[block->index].construct = current;
  }

  const auto mark = [&](const Construct& escaped) { constructs_[escaped.index].escapes = true; };
  for (const Block* block : blocks()) {
    for (const Block* target : Successors(*block)) ForEachEscaped(*block, target, mark);
    if (Successors(*block).empty() && !block->terminator().Is(Op::OpUnreachable)) {
      ForEachEscaped(*block, nullptr, mark);
    }
  }
}

// Cooper, Harvey and Kennedy's algorithm. One round is enough, as structured code is reducible.
void Cfg::FindDominators() {
  nodes_[0].reachable = true;
  for (const Block* block : blocks().subspan(1)) {
    Block* dominator = nullptr;
    for (Block* other : Predecessors(*block)) {
      if (other->index >= block->index || !IsReachable(*other)) continue;
      if (dominator == nullptr) dominator = other;
      while (dominator != other) {
        Block*& later = dominator->index > other->index ? dominator : other;
        later = Dominator(*later);
      }
    }
    Node& node = nodes_[block->index];
    node.reachable = dominator != nullptr;
    const Construct* owner = node.merged != nullptr ? node.merged : node.construct;
    if (!node.reachable && (owner == nullptr || owner->header == block)) ThrowUnstructured();
    node.dominator = node.reachable ? dominator : owner->header;
  }

  for (std::size_t i = nodes_.size() - 1; i > 0; --i) {
    nodes_[nodes_[i].dominator->index].subtree_size += nodes_[i].subtree_size;
  }
  preorder_.resize(blocks_.size(), blocks_.front());
  std::vector<std::uint32_t> next_child(nodes_.size(), 1);
  for (std::size_t i = 1; i < nodes_.size(); ++i) {
    std::uint32_t& next = next_child[nodes_[i].dominator->index];
    nodes_[i].preorder = next;
    next_child[i] = next + 1;
    next += nodes_[i].subtree_size;
    preorder_[nodes_[i].preorder] = blocks_[i];
  }
}

void Cfg::FindBackEdges() {
  for (const Block* block : blocks()) {
    const Loop* headed = HeadedBy(*block);
    std::size_t entries = 0;
    for (Block* from : Predecessors(*block)) {
      const bool is_back_edge = from->index >= block->index;
      if (headed == nullptr) {
        if (is_back_edge) ThrowUnstructured();
        continue;
      }
      Loop& loop = constructs_[headed->index];
      if (!is_back_edge) {
        loop.entry = ++entries == 1 ? from : nullptr;
      } else if (loop.latch == nullptr && loop.Contains(*from)) {
        loop.latch = from;
      } else {
        ThrowUnstructured();
      }
    }
    if (headed == nullptr) continue;
    if (headed->latch == nullptr) ThrowUnstructured();
    if (IsReachable(*headed->latch)) loops_.push_back(headed);
  }
}

void Cfg::FindLeaders() {
  for (const Block* block : blocks()) {
    const Block* equivalent = nullptr;
    const auto from = Predecessors(*block);
    const Construct* merged = MergedAt(*block);
    if (merged != nullptr && !merged->escapes && HeadedBy(*block) == nullptr) {
      equivalent = merged->is_loop() ? merged->entry : merged->header;
      if (merged->is_loop() && equivalent != nullptr && Successors(*equivalent).size() != 1) {
        equivalent = nullptr;
      }
    } else if (from.size() == 1 && Successors(*from[0]).size() == 1 &&
               (merged == nullptr || !merged->is_loop())) {
      // Not so the way out of a loop, which invocations may take on different trips.
      equivalent = from[0];
    }
    nodes_[block->index].leader = equivalent != nullptr ? LeaderOf(*equivalent) : block->index;
  }
}

bool Cfg::IsInContinueConstruct(const Block& block) const {
  for (const Loop* loop = LoopOf(block); loop != nullptr; loop = loop->outer_loop) {
    if (block.index >= loop->continue_target->index) return true;
  }
  return false;
}

}  // namespace coopt::analysis

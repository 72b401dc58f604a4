#include "src/reflect/flow.hpp"

#include <algorithm>

namespace coopt::reflect {
namespace {

// In reverse post-order. What is visited first comes last, so merge blocks are visited first.
std::vector<const ir::Block*> StructuredOrder(const ir::Function& function) {
  std::unordered_map<ir::Id, const ir::Block*> unseen;
  for (const ir::Block* block : function.blocks) unseen[block->label] = block;
  std::vector<const ir::Block*> order;
  std::vector<std::pair<ir::Id, const ir::Block*>> pending = {
      {function.blocks.at(0)->label, nullptr}};
  while (!pending.empty()) {
    const auto [label, finished] = pending.back();
    pending.pop_back();
    if (finished != nullptr) order.push_back(finished);
    const auto entry = unseen.extract(label);
    if (!entry) continue;
    const ir::Block* block = entry.mapped();
    pending.emplace_back(0, block);
    ForEachTarget(block->terminator(),
                  [&](ir::Id target) { pending.emplace_back(target, nullptr); });
    const ir::Instruction* merge = block->merge();
    if (merge == nullptr) continue;
    if (merge->Is(spv::Op::OpLoopMerge))
      pending.emplace_back((*merge)[ir::kContinueTarget], nullptr);
    pending.emplace_back((*merge)[ir::kMergeBlock], nullptr);
  }
  std::ranges::reverse(order);
  return order;
}

}  // namespace

Flow::Flow(const ir::Function& function) : blocks(StructuredOrder(function)) {
  std::unordered_map<ir::Id, std::size_t> last_uses;
  for (std::size_t at = 0; at < blocks.size(); ++at) positions[blocks[at]->label] = at;
  for (std::size_t at = 0; at < blocks.size(); ++at) {
    for (const ir::Instruction* user : blocks[at]->instructions) {
      for (std::size_t i = 0; i < user->operands.size(); ++i) {
        if (!user->operands[i].is_id) continue;
        // The phi of a loop's header uses its value at the loop's end.
        const auto parent = user->Is(spv::Op::OpPhi) ? positions.find((*user)[ir::PhiParent(i / 2)])
                                                     : positions.end();
        std::size_t& last = last_uses[(*user)[i]];
        last = std::max({last, at, parent != positions.end() ? parent->second : 0});
      }
    }
  }
  for (std::size_t header = 0; header < blocks.size(); ++header) {
    const ir::Instruction* merge = blocks[header]->merge();
    if (merge == nullptr || !merge->Is(spv::Op::OpLoopMerge)) continue;
    Loop& loop = loops[header] = {positions.at((*merge)[ir::kMergeBlock])};
    for (std::size_t at = header; at < loop.end; ++at) {
      for (const ir::Instruction* each : blocks[at]->instructions) {
        if (each->result != 0 && last_uses[each->result] >= loop.end)
          loop.outliving.push_back(each->result);
      }
    }
  }
}

}  // namespace coopt::reflect

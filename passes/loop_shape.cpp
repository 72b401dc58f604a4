#include "passes/loop_shape.hpp"

namespace coopt::passes {

LoopShape ShapeOf(const analysis::Cfg& cfg, const Loop& loop) {
  LoopShape shape;
  const Block* onward = loop.header;
  const Block* last_onward = nullptr;
  for (const Block* block = loop.latch; loop.Contains(*block); block = cfg.Dominator(*block)) {
    const Instruction& branch = block->terminator();
    const bool only_way_on = block == loop.latch || cfg.Predecessors(*onward).size() == 1;
    if (only_way_on && cfg.LoopOf(*block) == &loop && branch.Is(Op::OpBranchConditional) &&
        branch[1] != branch[2]) {
      shape.tests.insert(shape.tests.begin(), {&branch, branch[1] == onward->label});
      last_onward = onward;
    }
    onward = block;
  }

  const auto exits = cfg.Predecessors(*loop.merge);
  if (shape.tests.size() == 1 && exits.size() == 1) {
    const Block& test = *shape.tests[0].branch->block;
    shape.has_one_exit =
        exits[0] == &test || (last_onward != loop.header && cfg.Dominates(test, *exits[0]) &&
                              !cfg.Dominates(*last_onward, *exits[0]));
  }
  const auto arrivals = cfg.Predecessors(*loop.continue_target);
  // Without a merge of its own, such a branch is structured only as a `continue`.
  const auto forks = [&](const Block& block) {
    const auto targets = cfg.Successors(block);
    return targets.size() > 1 && std::ranges::find(targets, loop.merge) == targets.end();
  };
  shape.has_continue =
      loop.continue_target != loop.header &&
      (arrivals.size() != 1 || cfg.ConstructOf(*arrivals[0]) != &loop || forks(*arrivals[0]));
  return shape;
}

bool HasLoopControl(const Loop& loop, spv::LoopControlMask control) {
  return ((*loop.header->merge())[2] & static_cast<unsigned>(control)) != 0;
}

}  // namespace coopt::passes

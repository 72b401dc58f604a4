#include "src/analysis/events.hpp"

namespace coopt::analysis {

MemoryEvents::MemoryEvents(const Cfg& cfg, const ModuleEffects& effects)
    : instructions_(cfg.instructions()) {
  Effects own;
  for (Instruction* instruction : instructions_) {
    if (!effects.MayHaveAny(*instruction)) continue;
    own.Clear();
    effects.Collect(*instruction, own);
    const std::uint32_t position = instruction->position;
    for (const Root root : own.reads) {
      if (root.space != Space::kConstant) accesses_[kRead][root].push_back(position);
    }
    for (const Root root : own.writes) accesses_[kWrite][root].push_back(position);
    if (own.fence) fences_.push_back(position);
    if (own.barrier >= Scope::kSubgroup) barriers_.push_back(position);
    if (own.barrier >= Scope::kWorkgroup) workgroup_barriers_.push_back(position);
  }
}

Instruction* MemoryEvents::FindAnyChange(Root root, std::span<const Span> spans) const {
  Instruction* found = Find(kWrite, root, spans);
  if (found == nullptr && root.is_shared()) found = FindFence(spans);
  if (found == nullptr && root.is_shared()) found = FindBarrier(Scope::kSubgroup, spans);
  return found;
}

}  // namespace coopt::analysis

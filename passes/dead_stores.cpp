// Removes a matrix store that every path overwrites before anything could see it.

#include "passes/passes.hpp"
#include "passes/tile_sources.hpp"
#include "src/ir/edit.hpp"

namespace coopt::passes {
namespace {

constexpr Reason kOverwritten{"store-overwritten", "removed a store that is overwritten unseen"};
constexpr Reason kPublished{"published-by-barrier",
                            "it is overwritten, but a barrier lets others see it first"};

// `rivals` are the positions of the stores that would cover it, its own among them.
bool IsDead(Context& context, FunctionAnalyses& analyses, const Access& store,
            std::span<const std::uint32_t> rivals, std::uint32_t address_settled_at) {
  const Instruction& instruction = *store.instruction;
  const analysis::Region exposed = analyses.paths().After(Point::After(instruction), rivals);
  if (exposed.reaches_caller) return false;
  // Round a back edge, the same expression may be another address.
  const std::uint32_t start = std::ranges::min(exposed.spans, {}, &analysis::Span::begin).begin;
  if (start < address_settled_at) return false;

  const Instruction* barrier = analyses.events().FindBarrier(Scope::kSubgroup, exposed.spans);
  if (barrier == nullptr) barrier = analyses.events().FindFence(exposed.spans);
  if (barrier != nullptr) {
    context.Missed(kPublished, &instruction, barrier);
    return false;
  }
  const analysis::MaybeConflict read = analyses.interference().FindOverlap(
      store, analysis::MemoryEvents::kRead, analysis::Party::kSameSubgroup, exposed, start);
  if (read) context.Missed(*read, instruction);
  return !read;
}

}  // namespace

bool RemoveDeadStores(Context& context, FunctionAnalyses& analyses) {
  bool changed = false;
  for (const auto& [place, accesses] : GroupMatrixAccesses(analyses)) {
    std::vector<Access> stores;
    for (Instruction* instruction : accesses) {
      const Access access = *analysis::ViewAccess(analyses.module(), *instruction);
      if (access.is_store && !access.is_volatile() &&
          (stores.empty() || WhyNotSameOperands(analyses, stores.front(), access) == nullptr)) {
        stores.push_back(access);
      }
    }
    if (stores.size() < 2) continue;
    std::vector<std::uint32_t> positions;
    positions.reserve(stores.size());
    for (const Access& store : stores) positions.push_back(store.instruction->position);
    // The last one stays, so that stores in an endless loop cannot cancel each other.
    for (const Access& store : std::span(stores).first(stores.size() - 1)) {
      if (!IsDead(context, analyses, store, positions, analyses.values()[place].settled_at))
        continue;
      context.Applied(kOverwritten, store.instruction);
      store.instruction->removed = changed = true;
    }
  }
  if (changed) ir::Commit(analyses.module(), analyses.function());
  return changed;
}

}  // namespace coopt::passes

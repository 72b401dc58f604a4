// Removes a matrix store that every path overwrites before anything could see it.
//
//   store(p, a)                     barrier
//   barrier                         store(p, b)
//   store(p, b)
//
// Every way on from the store meets another to the same place, with the same memory operands,
// before it leaves the function. On those ways nothing may read the tile, and no fence may hand it
// to code elsewhere. A control barrier alone does not: as in the phase rule, whoever reads runs
// this same code. So no read ever gave the first value.

#include "passes/passes.hpp"
#include "passes/support/tile_sources.hpp"

namespace coopt::passes {
namespace {

using analysis::Party;
using enum analysis::MemoryEvents::Kind;

constexpr Reason kOverwritten{"store-overwritten", "removed a store that is overwritten unseen"};

// `rivals` are the positions of the stores that would cover it, its own among them.
bool IsDead(Context& context, FunctionAnalyses& analyses, const Access& store,
            std::span<const std::uint32_t> rivals, std::uint32_t address_settled_at) {
  const Instruction& instruction = *store.instruction;
  const analysis::Region exposed = analyses.paths().After(Point::After(instruction), rivals);
  if (exposed.reaches_caller) return false;
  // Round a back edge, the same expression may be another address.
  const std::uint32_t start = std::ranges::min(exposed.spans, {}, &analysis::Span::begin).begin;
  if (start < address_settled_at) return false;

  analysis::Interference& interference = analyses.interference();
  analysis::MaybeConflict conflict =
      interference.FindOverlap(store, kRead, Party::kSameSubgroup, exposed, start);
  if (const Instruction* fence = analyses.events().FindFence(exposed.spans)) {
    conflict = {analysis::Conflict::Kind::kFence, fence};
  }
  if (!conflict && interference.MeetsOtherSubgroups(store, exposed)) {
    conflict = interference.FindOverlap(store, kRead, Party::kOtherSubgroup, exposed, start);
    // Another subgroup may be past its own second store, and read our first.
    for (const std::uint32_t rival : rivals) {
      if (conflict || rival == instruction.position) continue;
      conflict = interference.FindUnorderedAfter(
          store, kRead, Party::kOtherSubgroup, Point::After(*analyses.cfg().instructions()[rival]));
    }
  }
  if (conflict) context.Missed(*conflict, instruction);
  return !conflict;
}

std::vector<Instruction*> FindDeadStores(Context& context, FunctionAnalyses& analyses) {
  std::vector<Instruction*> dead;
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
    const std::vector<bool> plainly_live = analyses.paths().BypassesOthers(positions);
    // The last one stays, so that stores in an endless loop cannot cancel each other.
    for (const Access& store : std::span(stores).first(stores.size() - 1)) {
      if (plainly_live[&store - stores.data()] ||
          !IsDead(context, analyses, store, positions, analyses.values()[place].settled_at) ||
          !context.Permit(kOverwritten, store.instruction)) {
        continue;
      }
      dead.push_back(store.instruction);
    }
  }
  return dead;
}

void RemoveStores(FunctionAnalyses& /*analyses*/, std::span<Instruction* const> dead) {
  for (Instruction* store : dead) store->removed = true;
}

}  // namespace

void RemoveDeadStores(FunctionSteps& steps) {
  steps.Run(Step{"remove dead stores", FindDeadStores, RemoveStores, Preserves::kControlFlow});
}

}  // namespace coopt::passes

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

// The stores to one place that would cover one another.
struct Rivals {
  std::vector<std::uint32_t> positions;
  std::uint32_t address_settled_at;
  std::optional<analysis::UnorderedCode> following;
};

// Another subgroup may be past its own second store, and read our first.
analysis::MaybeConflict FindReadAfterRivals(FunctionAnalyses& analyses, const Access& store,
                                            Rivals& rivals) {
  if (!rivals.following) {
    std::vector<Point> points;
    points.reserve(rivals.positions.size());
    for (const std::uint32_t position : rivals.positions)
      points.push_back(Point::After(*analyses.cfg().instructions()[position]));
    rivals.following = analyses.interference().UnorderedAfterAny(
        analyses.effects().RootOf(store), kRead, Party::kOtherSubgroup, points);
  }
  return analyses.interference().FindIn(*rivals.following, store);
}

bool IsDead(Context& context, FunctionAnalyses& analyses, const Access& store, Rivals& rivals) {
  const Instruction& instruction = *store.instruction;
  const analysis::Region exposed =
      analyses.paths().After(Point::After(instruction), rivals.positions);
  if (exposed.reaches_caller) return false;
  // Round a back edge, the same expression may be another address.
  const std::uint32_t start = std::ranges::min(exposed.spans, {}, &analysis::Span::begin).begin;
  if (start < rivals.address_settled_at) return false;

  analysis::Interference& interference = analyses.interference();
  analysis::MaybeConflict conflict =
      interference.FindOverlap(store, kRead, Party::kSameSubgroup, exposed, start);
  if (const Instruction* fence = analyses.events().FindFence(exposed.spans)) {
    conflict = {analysis::Conflict::Kind::kFence, fence};
  }
  if (!conflict && interference.MeetsOtherSubgroups(store, exposed)) {
    conflict = interference.FindOverlap(store, kRead, Party::kOtherSubgroup, exposed, start);
    if (!conflict) conflict = FindReadAfterRivals(analyses, store, rivals);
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
    Rivals rivals = {.address_settled_at = analyses.values()[place].settled_at};
    rivals.positions.reserve(stores.size());
    for (const Access& store : stores) rivals.positions.push_back(store.instruction->position);
    const std::vector<bool> plainly_live = analyses.paths().BypassesOthers(rivals.positions);
    // The last one stays, so that stores in an endless loop cannot cancel each other.
    for (const Access& store : std::span(stores).first(stores.size() - 1)) {
      if (plainly_live[&store - stores.data()] || !IsDead(context, analyses, store, rivals) ||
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

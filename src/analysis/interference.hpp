// Whether a tile in memory keeps its value over a stretch of code: the question behind every
// memory rewrite. This file follows the argument of docs/internals/legality.md step by step.
//
//   %a = load %stage            %b equals %a, though a barrier lies between: all invocations run
//        store %scratch         this code, and none of it writes %stage. For the same reason it
//        OpControlBarrier       matters what runs just before %a: if that writes %stage with no
//   %b = load %stage            barrier, only %b is sure to see it.
#pragma once

#include "src/analysis/footprints.hpp"

namespace coopt::analysis {

struct Conflict {
  enum class Kind {
    kVolatile,
    kCallback,  // A decode function or the like has effects, or reads what may change.
    kWrite,     // By this subgroup.
    kRead,
    kOtherSubgroup,  // Reads or writes it, and a workgroup barrier lets that matter.
    kFence,
    kUnsettled,  // An earlier write may still be on its way at the start.
    kLimit,
  };
  Kind kind;
  const Instruction* instruction = nullptr;
};
using MaybeConflict = std::optional<Conflict>;

// How far back the code goes that some answers rest on. A rewrite of that code voids them.
struct Grounds {
  std::uint32_t earliest = ~std::uint32_t{0};

  void Add(Span span) { earliest = std::min(earliest, span.begin); }
};

// Of the code that no barrier separates from some points, the parts that could conflict.
struct UnorderedCode {
  MemoryEvents::Kind kind;
  Party party;
  Point origin;  // The point whose outermost loop starts first.
  Region region;
};

// Some questions look beyond the code that they name. They add that to `grounds`, if it is given.
class Interference {
 public:
  Interference(const ir::Module& module, const Cfg& cfg, const ModuleEffects& effects,
               const MemoryEvents& events, LazyUniformity uniformity, Paths& paths,
               Footprints& footprints, bool is_entry_point);

  // Whether `load`, made at `to`, gives what `source` loaded or stored.
  MaybeConflict Between(const Access& source, const Access& load, Point to,
                        Grounds* grounds = nullptr);
  // The same, where `region` is all that may run since the source.
  MaybeConflict Since(const Access& source, const Access& load, const Region& region,
                      Grounds* grounds = nullptr);
  // A write there to what `load` may read. One that distinct bindings would not excuse comes first.
  MaybeConflict FindAnyWrite(const Access& load, std::span<const Span> spans) const;
  // Whether subgroups that take other arms of the branch that ends at `join` can change what
  // `load` gives, where `onward` leads from there to the load.
  MaybeConflict FromOtherArms(const Access& load, const Block& join, const Region& onward);
  // Whether `load` gives on every trip what it would give just before the loop.
  MaybeConflict Throughout(const Access& load, const Loop& loop);
  // Whether `load` can itself be made later, at `to`, which runs just as often.
  MaybeConflict Delaying(const Access& load, Point to);
  // Whether `load`, in a loop that the whole workgroup enters, can be made earlier: right after
  // `barrier` in the trip before, which every trip that goes on passes, and for the first trip just
  // before the loop. With no barrier, it is anywhere in the loop.
  MaybeConflict Advancing(const Access& load, const Loop& loop, const Instruction* barrier);
  // Whether `load` can be made at the end of the block, at any place in its root, and race with
  // nothing.
  MaybeConflict Unasked(const Access& load, const Block& block);

  // All that any invocation can run, before and after a loop that the whole workgroup enters, with
  // no barrier between that is sure to order shared memory.
  Region PhaseAround(const Loop& loop);

  // Whether a callback of the instruction has effects, or reads what may change in the span.
  MaybeConflict InCallbacks(Instruction& instruction, Span span) const;

  // An access of this kind by `party` that may touch what `access` does. Skips those in `ignored`,
  // which is sorted by position.
  MaybeConflict FindOverlap(const Access& access, MemoryEvents::Kind kind, Party party,
                            const Region& region, std::uint32_t stable_until,
                            std::span<Instruction* const> ignored = {});

  // The same in the code that no barrier between this subgroup and `party` separates from the
  // point. A barrier that is planned counts like one that is there.
  MaybeConflict FindUnorderedBefore(const Access& access, MemoryEvents::Kind kind, Party party,
                                    Point point, Grounds* grounds = nullptr,
                                    Point planned_barrier = {});
  MaybeConflict FindUnorderedAfter(const Access& access, MemoryEvents::Kind kind, Party party,
                                   Point point, Grounds* grounds = nullptr);

  // The same after any of several points, in two steps, so that one walk serves many accesses.
  UnorderedCode UnorderedAfterAny(Root root, MemoryEvents::Kind kind, Party party,
                                  std::span<const Point> points);
  MaybeConflict FindIn(const UnorderedCode& code, const Access& access) {
    return FindUnordered(access, code.kind, code.party, code.origin, code.region, nullptr);
  }

  // Whether other subgroups can make a difference to the access within the region.
  bool MeetsOtherSubgroups(const Access& access, const Region& region) const;

 private:
  MaybeConflict Check(const Access& load, Point start, const Access* stored, const Region& region,
                      std::uint32_t stable_until, Grounds* grounds);
  // `walk` gives the region, as far as a number of blocks.
  template <typename Walk>
  MaybeConflict FindNearestFirst(const Access& access, MemoryEvents::Kind kind, Party party,
                                 Point point, Grounds* grounds, Walk walk);
  MaybeConflict FindUnordered(const Access& access, MemoryEvents::Kind kind, Party party,
                              Point point, const Region& region, Grounds* grounds);
  bool StaysBehindBarriers(const Access& load, const Loop& loop, const Instruction& barrier) const;
  bool IsUnchangeable(const Access& load) const;
  std::span<const std::uint32_t> OrderingBarriers(Space space, Party party);
  // Those of them that have the semantics for it, for a load that moves to where none was.
  std::span<const std::uint32_t> SureBarriers(Space space);
  std::uint32_t StartOfOutermostLoop(const Block& block) const;

  const ir::Module& module_;
  const Cfg& cfg_;
  const ModuleEffects& effects_;
  const MemoryEvents& events_;
  LazyUniformity uniformity_;
  Paths& paths_;
  Footprints& footprints_;
  bool is_entry_point_;
  std::map<std::pair<Space, Party>, std::vector<std::uint32_t>> ordering_barriers_;
};

// For `stable_until`, where no value in an address can have changed.
constexpr std::uint32_t kAllStable = ~std::uint32_t{0};

}  // namespace coopt::analysis

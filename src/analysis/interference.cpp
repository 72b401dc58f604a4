#include "src/analysis/interference.hpp"

#include <utility>

#include "src/ir/constants.hpp"
#include "src/ir/types.hpp"

namespace coopt::analysis {
namespace {

using Kind = Conflict::Kind;
using enum MemoryEvents::Kind;

// Bounds the footprint comparisons of one question.
constexpr int kMaxComparisons = 512;
constexpr std::size_t kNearBlocks = 32;

bool OrdersMemory(const ir::Module& module, const Instruction& barrier, std::uint32_t wanted,
                  Scope scope) {
  return ScopeOf(module, barrier[ir::kMemoryScope]) >= scope &&
         (ir::ConstantValue(module, barrier[ir::kSemantics]).value_or(0) & wanted) == wanted;
}

}  // namespace

Interference::Interference(const ir::Module& module, const Cfg& cfg, const ModuleEffects& effects,
                           const MemoryEvents& events, LazyUniformity uniformity, Paths& paths,
                           Footprints& footprints, bool is_entry_point)
    : module_(module),
      cfg_(cfg),
      effects_(effects),
      events_(events),
      uniformity_(std::move(uniformity)),
      paths_(paths),
      footprints_(footprints),
      is_entry_point_(is_entry_point) {}

MaybeConflict Interference::Between(const Access& source, const Access& load, Point to,
                                    Grounds* grounds) {
  const Point from = Point::After(*source.instruction);
  // The hull holds more than can run between the two, but it takes no walk and mostly will do.
  MaybeConflict conflict = Since(source, load, {{paths_.Hull(from, to)}}, grounds);
  if (!conflict || from.block == to.block) return conflict;
  // A conflict close by saves the long walk.
  Region near = paths_.Between(from, to, kNearBlocks);
  const bool is_partial = std::exchange(near.truncated, false);
  conflict = Since(source, load, near, grounds);
  return conflict || !is_partial ? conflict
                                 : Since(source, load, paths_.Between(from, to), grounds);
}

MaybeConflict Interference::Since(const Access& source, const Access& load, const Region& region,
                                  Grounds* grounds) {
  if (source.is_volatile()) return Conflict{Kind::kVolatile, source.instruction};
  return Check(load, Point::Before(*source.instruction), source.is_store ? &source : nullptr,
               region, kAllStable, grounds);
}

MaybeConflict Interference::FromOtherArms(const Access& load, const Block& join,
                                          const Region& onward) {
  if (uniformity_().OfJoin(join) == Scope::kWorkgroup || !MeetsOtherSubgroups(load, onward) ||
      IsUnchangeable(load)) {
    return std::nullopt;
  }
  const Region arms = paths_.Between(Point::End(*cfg_.Dominator(join)), Point::Start(join));
  if (const Instruction* fence = events_.FindFence(arms.spans))
    return Conflict{Kind::kFence, fence};
  return FindOverlap(load, kWrite, Party::kOtherSubgroup, arms, kAllStable);
}

MaybeConflict Interference::Throughout(const Access& load, const Loop& loop) {
  if (loop.entry == nullptr) return Conflict{Kind::kLimit};
  return Check(load, Point::End(*loop.entry), nullptr, {{loop.span}}, loop.span.begin, nullptr);
}

MaybeConflict Interference::Delaying(const Access& load, Point to) {
  if (auto conflict = Between(load, load, to)) return conflict;
  const Region passed{{paths_.Hull(Point::After(*load.instruction), to)}};
  if (IsUnchangeable(load) || events_.FindBarrier(Scope::kSubgroup, passed.spans) == nullptr) {
    return std::nullopt;
  }
  // The barriers that it passes no longer keep it ahead of the writes that follow.
  MaybeConflict later = FindUnorderedAfter(load, kWrite, Party::kSameSubgroup, to);
  if (!later && MeetsOtherSubgroups(load, passed)) {
    later = FindUnorderedAfter(load, kWrite, Party::kOtherSubgroup, to);
  }
  return later;
}

// All subgroups run the same code, so a write that is ordered before the load, and would not be
// before its new place, lies in the loop or on a way to it.
MaybeConflict Interference::Advancing(const Access& load, const Loop& loop,
                                      const Instruction* barrier) {
  if (load.is_volatile()) return Conflict{Kind::kVolatile, load.instruction};
  if (effects_.ReadsFixedMemory(load)) return std::nullopt;
  const Effects& anywhere = effects_.whole_module();
  const Root root = effects_.RootOf(load);
  if ((root.space != Space::kWorkgroup && effects_.MaySeeOutsiders(load)) || anywhere.polls ||
      anywhere.fence) {
    return Conflict{Kind::kFence};
  }
  Region passed;
  if (barrier == nullptr || !StaysBehindBarriers(load, loop, *barrier)) {
    passed = paths_.Before(Point::End(*loop.entry), SureBarriers(root.space));
  }
  if (passed.truncated) return Conflict{Kind::kLimit};
  if (passed.reaches_caller && !is_entry_point_) return Conflict{Kind::kUnsettled};
  passed.spans.insert(passed.spans.begin(), loop.span);
  return FindAnyWrite(load, passed.spans);
}

MaybeConflict Interference::FindAnyWrite(const Access& load, std::span<const Span> spans) const {
  const Root root = effects_.RootOf(load);
  const Instruction* first = events_.Find(kWrite, root, spans);
  if (first == nullptr) return std::nullopt;
  int comparisons = 0;
  const Instruction* graver = events_.Find(kWrite, root, spans, [&](Instruction& write) {
    return ++comparisons > kMaxComparisons ||
           !effects_.AliasOnlyIfBoundTwice(*load.instruction, write);
  });
  return Conflict{Kind::kWrite, graver != nullptr ? graver : first};
}

// Whether it is as well ordered after all that precedes the loop as it was. In the first trip it
// passes no barrier, and in the others it still follows one that does all that any of them does.
bool Interference::StaysBehindBarriers(const Access& load, const Loop& loop,
                                       const Instruction& barrier) const {
  std::uint32_t end = load.instruction->position;
  for (const Loop* inner = cfg_.LoopOf(*load.instruction->block); inner != &loop;
       inner = inner->outer_loop) {
    end = inner->span.end;
  }
  if (!barrier.Is(Op::OpControlBarrier) ||
      events_.FindBarrier(Scope::kSubgroup, {{{loop.span.begin, end}}}) != nullptr)
    return false;
  return std::ranges::all_of(events_.barriers(Scope::kSubgroup), [&](std::uint32_t position) {
    const Instruction& other = *cfg_.instructions()[position];
    return !loop.Contains(other) || (other.Is(Op::OpControlBarrier) &&
                                     std::ranges::equal(other.operands, barrier.operands, {},
                                                        &ir::Operand::word, &ir::Operand::word));
  });
}

// That the input trusts barriers without semantics says nothing about a load that it never made.
std::span<const std::uint32_t> Interference::SureBarriers(Space space) {
  const auto stops = OrderingBarriers(space, Party::kOtherSubgroup);
  if (!stops.empty() && !OrdersMemory(module_, *cfg_.instructions()[stops[0]],
                                      effects_.OrderingSemantics(space), Scope::kWorkgroup)) {
    return {};
  }
  return stops;
}

// All subgroups pass the point, so what they run between the barriers around it is on its paths.
// Footprints are no help: they hold only where the load stands.
MaybeConflict Interference::Unasked(const Access& load, const Block& block) {
  if (uniformity_().OfExit(block) != Scope::kWorkgroup) return Conflict{Kind::kOtherSubgroup};
  const Root root = effects_.RootOf(load);
  const auto stops = SureBarriers(root.space);
  for (const Region& region :
       {paths_.Before(Point::End(block), stops), paths_.After(Point::End(block), stops)}) {
    if (region.truncated) return Conflict{Kind::kLimit};
    if (region.reaches_caller && !is_entry_point_) return Conflict{Kind::kUnsettled};
    if (const Instruction* write = events_.Find(kWrite, root, region.spans))
      return Conflict{Kind::kWrite, write};
  }
  return std::nullopt;
}

Region Interference::PhaseAround(const Loop& loop) {
  const auto stops = SureBarriers(Space::kWorkgroup);
  Region phase = paths_.Before(Point::End(*loop.entry), stops);
  const Region after = paths_.After(Point::Start(*loop.merge), stops);
  phase.spans.insert(phase.spans.end(), after.spans.begin(), after.spans.end());
  phase.reaches_caller |= after.reaches_caller;
  phase.truncated |= after.truncated;
  return phase;
}

bool Interference::IsUnchangeable(const Access& load) const {
  const Root root = effects_.RootOf(load);
  // Nobody outside this module can write its shared memory.
  return effects_.ReadsFixedMemory(load) ||
         (root.space == Space::kWorkgroup && !effects_.whole_module().MayWrite(root));
}

MaybeConflict Interference::Check(const Access& load, Point start, const Access* stored,
                                  const Region& region, std::uint32_t stable_until,
                                  Grounds* grounds) {
  if (load.is_volatile()) return Conflict{Kind::kVolatile, load.instruction};
  if (region.truncated) return Conflict{Kind::kLimit};
  if (load.form == Access::Form::kTensor) {
    for (const Span span : region.spans) {
      if (auto conflict = InCallbacks(*load.instruction, span)) return conflict;
    }
  }
  if (IsUnchangeable(load)) return std::nullopt;

  // 1. Nothing on the way writes the tile, or could learn of a write made elsewhere.
  if (auto conflict = FindOverlap(load, kWrite, Party::kSameSubgroup, region, stable_until)) {
    return conflict;
  }
  if (!effects_.RootOf(load).is_shared()) return std::nullopt;
  if (load.form == Access::Form::kPlain) {
    // Each invocation has an address of its own here, so footprints prove nothing.
    const Instruction* change = events_.FindAnyChange(effects_.RootOf(load), region.spans);
    return change != nullptr ? MaybeConflict({Kind::kWrite, change}) : std::nullopt;
  }
  if (const Instruction* fence = events_.FindFence(region.spans))
    return Conflict{Kind::kFence, fence};
  const bool meets_others = MeetsOtherSubgroups(load, region);
  if (meets_others) {
    if (auto conflict = FindOverlap(load, kWrite, Party::kOtherSubgroup, region, stable_until)) {
      return conflict;
    }
    if (stored != nullptr && MatrixScope(module_, module_.Def(load.type)) == Scope::kSubgroup &&
        footprints_.MayOverlap(*stored->instruction, *stored->instruction, Party::kOtherSubgroup,
                               kAllStable)) {
      return Conflict{Kind::kOtherSubgroup, stored->instruction};
    }
  }

  // 2. No barrier on the way publishes a write that came before the start.
  if (events_.FindBarrier(Scope::kSubgroup, region.spans) == nullptr) return std::nullopt;
  MaybeConflict earlier;
  if (stored == nullptr)
    earlier = FindUnorderedBefore(load, kWrite, Party::kSameSubgroup, start, grounds);
  if (!earlier && meets_others) {
    earlier = FindUnorderedBefore(load, kWrite, Party::kOtherSubgroup, start, grounds);
  }
  if (earlier && earlier->kind != Kind::kLimit) earlier->kind = Kind::kUnsettled;
  return earlier;
}

bool Interference::MeetsOtherSubgroups(const Access& access, const Region& region) const {
  return MatrixScope(module_, module_.Def(access.type)) == Scope::kWorkgroup ||
         events_.FindBarrier(Scope::kWorkgroup, region.spans) != nullptr;
}

MaybeConflict Interference::InCallbacks(Instruction& instruction, Span span) const {
  for (const Id callee : CalleesOf(module_, instruction)) {
    const Effects& summary = effects_.Summary(callee);
    if (!summary.only_reads()) return Conflict{Kind::kCallback, &instruction};
    for (const Root root : summary.reads) {
      const Instruction* change = effects_.whole_module().MayWrite(root)
                                      ? events_.FindAnyChange(root, {&span, 1})
                                      : events_.FindFence({&span, 1});
      if (change != nullptr) return Conflict{Kind::kCallback, change};
      // Variables that it is handed are not in the module's summary.
      if (root.space == Space::kFunction) return Conflict{Kind::kCallback, &instruction};
    }
  }
  return std::nullopt;
}

MaybeConflict Interference::FindOverlap(const Access& access, MemoryEvents::Kind kind, Party party,
                                        const Region& region, std::uint32_t stable_until,
                                        std::span<Instruction* const> ignored) {
  if (region.truncated) return Conflict{Kind::kLimit};
  const Root root = effects_.RootOf(access);
  int comparisons = 0;
  const auto overlaps = [&](Instruction& other) {
    if (std::ranges::binary_search(ignored, other.position, {}, &Instruction::position))
      return false;
    // A tensor load's footprint is unknown, which covers what its decode function reads.
    return !root.is_shared() || ++comparisons > kMaxComparisons ||
           footprints_.MayOverlap(*access.instruction, other, party, stable_until);
  };
  const Instruction* found = events_.Find(kind, root, region.spans, overlaps);
  if (found == nullptr) return std::nullopt;
  if (comparisons > kMaxComparisons) return Conflict{Kind::kLimit};
  // It would be poor advice to set the bindings apart, if something else is in the way too.
  if (effects_.AliasOnlyIfBoundTwice(*access.instruction, *found)) {
    const Instruction* graver = events_.Find(kind, root, region.spans, [&](Instruction& other) {
      return effects_.AliasOnlyIfBoundTwice(*access.instruction, other)
                 ? ++comparisons > kMaxComparisons
                 : overlaps(other);
    });
    if (graver != nullptr && comparisons <= kMaxComparisons) found = graver;
  }
  if (party == Party::kOtherSubgroup) return Conflict{Kind::kOtherSubgroup, found};
  return Conflict{kind == kWrite ? Kind::kWrite : Kind::kRead, found};
}

template <typename Walk>
MaybeConflict Interference::FindNearestFirst(const Access& access, MemoryEvents::Kind kind,
                                             Party party, Point point, Grounds* grounds,
                                             Walk walk) {
  Region near = walk(kNearBlocks);
  if (!std::exchange(near.truncated, false))
    return FindUnordered(access, kind, party, point, near, grounds);
  // A conflict close by saves the long walk, unless a fence further on would be the graver one.
  if (!events_.has_fence()) {
    if (auto conflict = FindUnordered(access, kind, party, point, near, grounds)) return conflict;
  }
  return FindUnordered(access, kind, party, point, walk(Paths::kMaxBlocks), grounds);
}

MaybeConflict Interference::FindUnorderedBefore(const Access& access, MemoryEvents::Kind kind,
                                                Party party, Point point, Grounds* grounds,
                                                Point planned_barrier) {
  const auto stops = OrderingBarriers(effects_.RootOf(access).space, party);
  return FindNearestFirst(access, kind, party, point, grounds, [&](std::size_t blocks) {
    return paths_.Before(point, stops, blocks, planned_barrier);
  });
}

MaybeConflict Interference::FindUnorderedAfter(const Access& access, MemoryEvents::Kind kind,
                                               Party party, Point point, Grounds* grounds) {
  const auto stops = OrderingBarriers(effects_.RootOf(access).space, party);
  return FindNearestFirst(access, kind, party, point, grounds,
                          [&](std::size_t blocks) { return paths_.After(point, stops, blocks); });
}

UnorderedCode Interference::UnorderedAfterAny(Root root, MemoryEvents::Kind kind, Party party,
                                              std::span<const Point> points) {
  Region region =
      paths_.After(points, OrderingBarriers(root.space, party), points.size() * Paths::kMaxBlocks);
  std::erase_if(region.spans, [&](Span span) {
    return !events_.FindFence({&span, 1}) && !events_.Find(kind, root, {&span, 1});
  });
  if (region.spans.size() > kMaxComparisons) region = {.truncated = true};
  const Point origin =
      std::ranges::min(points, {}, [&](Point each) { return StartOfOutermostLoop(*each.block); });
  return {kind, party, origin, std::move(region)};
}

MaybeConflict Interference::FindUnordered(const Access& access, MemoryEvents::Kind kind,
                                          Party party, Point point, const Region& region,
                                          Grounds* grounds) {
  for (const Span span : region.spans) {
    if (grounds != nullptr) grounds->Add(span);
  }
  if (const Instruction* fence = events_.FindFence(region.spans))
    return Conflict{Kind::kFence, fence};
  if (region.reaches_caller && !is_entry_point_) {
    const Effects& anywhere = effects_.whole_module();
    const Root root = effects_.RootOf(access);
    if (anywhere.fence || (kind == kWrite ? anywhere.MayWrite(root) : anywhere.MayRead(root))) {
      return Conflict{Kind::kUnsettled};
    }
  }
  // These accesses may belong to other trips of the loops around either of the two.
  std::uint32_t stable_until = StartOfOutermostLoop(*point.block);
  for (const Span span : region.spans) {
    if (events_.Find(kind, effects_.RootOf(access), {&span, 1}) != nullptr) {
      stable_until =
          std::min(stable_until, StartOfOutermostLoop(*cfg_.instructions()[span.begin]->block));
    }
  }
  return FindOverlap(access, kind, party, region, stable_until);
}

std::uint32_t Interference::StartOfOutermostLoop(const Block& block) const {
  std::uint32_t start = kAllStable;
  for (const Loop* loop = cfg_.LoopOf(block); loop != nullptr; loop = loop->outer_loop) {
    start = loop->span.begin;
  }
  return start;
}

// The barriers that are sure to order `space` between a subgroup and `party`. Some front ends
// give no barrier the semantics for it. Then all are as good as any that could be crossed.
std::span<const std::uint32_t> Interference::OrderingBarriers(Space space, Party party) {
  const auto [entry, is_new] = ordering_barriers_.try_emplace({space, party});
  if (!is_new) return entry->second;
  const Scope scope = party == Party::kSameSubgroup ? Scope::kSubgroup : Scope::kWorkgroup;
  std::vector<std::uint32_t> weak;
  bool any_may_order = false;
  for (const std::uint32_t position : events_.barriers(scope)) {
    const Instruction& barrier = *cfg_.instructions()[position];
    if (!barrier.Is(Op::OpControlBarrier)) {
      any_may_order = true;
      continue;
    }
    const bool orders = OrdersMemory(module_, barrier, effects_.OrderingSemantics(space), scope);
    any_may_order |= (ir::ConstantValue(module_, barrier[ir::kSemantics]).value_or(~0U) &
                      SemanticsFor(space)) != 0;
    if (ir::ConstantValue(module_, barrier[ir::kExecutionScope]) &&
        uniformity_().OfBlock(*barrier.block) >= scope) {
      (orders ? entry->second : weak).push_back(position);
    }
  }
  if (!any_may_order) entry->second = std::move(weak);
  return entry->second;
}

}  // namespace coopt::analysis

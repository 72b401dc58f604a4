#include "tests/interpreter/ordering.hpp"

#include <algorithm>

namespace coopt::interpreter {
namespace {

using Bit = spv::MemorySemanticsMask;

enum Reach { kNear, kFar };

bool Has(Semantics semantics, Bit any_of) {
  return (semantics.bits & static_cast<unsigned>(any_of)) != 0;
}

bool Names(Semantics semantics, std::size_t kind) {
  return Has(semantics, static_cast<MemoryKind>(kind) == MemoryKind::kBuffer
                            ? Bit::UniformMemory
                            : Bit::WorkgroupMemory);
}

Reach ReachOf(spv::Scope scope) { return scope == spv::Scope::Subgroup ? kNear : kFar; }

// The invocations that may have made the access, as a half-open range.
std::pair<std::uint32_t, std::uint32_t> InvocationsOf(Accessor accessor) {
  const std::uint32_t first = accessor.subgroup * kLanes;
  if (accessor.lane == Accessor::kMatrix) return {first, first + kLanes};
  return {first + accessor.lane, first + accessor.lane + 1};
}

}  // namespace

void Ordering::Knowledge::Join(const Knowledge& other) {
  for (std::uint32_t i = 0; i < kInvocations; ++i) {
    ordered[i] = std::max(ordered[i], other.ordered[i]);
    available[kNear][i] = std::max(available[kNear][i], other.available[kNear][i]);
    available[kFar][i] = std::max(available[kFar][i], other.available[kFar][i]);
  }
}

bool Ordering::Reaches(MemoryKind kind, Accessor from, Time time, Accessor to, Need need) const {
  const auto [first, last] = InvocationsOf(from);
  for (auto [reader, end] = InvocationsOf(to); reader != end; ++reader) {
    const View& view = views_[reader][static_cast<std::size_t>(kind)];
    const std::array clocks = {&view.known.ordered,
                               &view.known.available[from.subgroup == to.subgroup ? kNear : kFar],
                               &view.visible, &view.available_and_visible};
    for (std::uint32_t writer = first; writer != last; ++writer) {
      if ((*clocks[need])[writer] < time) return false;
    }
  }
  return true;
}

void Ordering::Release(Accessor invocation, Semantics semantics) {
  if (!Has(semantics, Bit::Release | Bit::AcquireRelease)) return;
  const std::uint32_t self = InvocationsOf(invocation).first;
  for (std::size_t kind = 0; kind < kKinds; ++kind) {
    if (!Names(semantics, kind)) continue;
    View& view = ViewsOf(invocation)[kind];
    view.known.ordered[self] = now_;
    ByReach<Clock>& available = view.known.available;
    if (Has(semantics, Bit::MakeAvailable)) available[kNear][self] = now_;
    if (Has(semantics, Bit::MakeAvailable) && ReachOf(semantics.scope) == kFar) {
      // A chain: what its neighbors made available to the subgroup goes further too.
      const std::uint32_t first = invocation.subgroup * kLanes;
      std::copy_n(&available[kNear][first], kLanes, &available[kFar][first]);
    }
    view.released[kNear] = view.known;
    if (ReachOf(semantics.scope) == kFar) view.released[kFar] = view.known;
  }
}

void Ordering::Acquire(Accessor invocation, Semantics semantics) {
  if (!Has(semantics, Bit::Acquire | Bit::AcquireRelease)) return;
  for (std::size_t kind = 0; kind < kKinds; ++kind) {
    if (!Names(semantics, kind)) continue;
    View& view = ViewsOf(invocation)[kind];
    for (int reach = kNear; reach <= ReachOf(semantics.scope); ++reach) {
      view.known.Join(view.received[reach]);
    }
    for (std::uint32_t i = 0; i < kInvocations && Has(semantics, Bit::MakeVisible); ++i) {
      const Reach reach = i / kLanes == invocation.subgroup ? kNear : kFar;
      if (reach > ReachOf(semantics.scope)) continue;
      view.visible[i] = view.known.ordered[i];
      view.available_and_visible[i] = view.known.available[reach][i];
    }
  }
}

void Ordering::Arrive(std::uint32_t subgroup, spv::Scope scope) {
  for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
    for (std::size_t kind = 0; kind < kKinds; ++kind) {
      const View& view = ViewsOf({subgroup, lane})[kind];
      subgroup_meetings_[subgroup][kind].Join(view.released[kNear]);
      if (ReachOf(scope) == kFar) workgroup_meeting_[kind].Join(view.released[kFar]);
    }
  }
}

void Ordering::Depart(std::uint32_t subgroup, spv::Scope scope) {
  for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
    for (std::size_t kind = 0; kind < kKinds; ++kind) {
      View& view = ViewsOf({subgroup, lane})[kind];
      view.received[kNear].Join(subgroup_meetings_[subgroup][kind]);
      if (ReachOf(scope) == kFar) view.received[kFar].Join(workgroup_meeting_[kind]);
    }
  }
}

void Ordering::Send(Accessor invocation, Cell word, bool continues_sequence) {
  ByKind<Knowledge>& sequence = sequences_[word];
  if (!continues_sequence) sequence = {};
  for (std::size_t kind = 0; kind < kKinds; ++kind) {
    sequence[kind].Join(ViewsOf(invocation)[kind].released[kFar]);
  }
}

void Ordering::Receive(Accessor invocation, Cell word) {
  const ByKind<Knowledge>& sequence = sequences_[word];
  for (std::size_t kind = 0; kind < kKinds; ++kind) {
    ViewsOf(invocation)[kind].received[kFar].Join(sequence[kind]);
  }
}

}  // namespace coopt::interpreter

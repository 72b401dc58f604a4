#include "src/simulator/checks/ordering.hpp"

#include <algorithm>
#include <utility>

namespace coopt::simulator {
namespace {

using Bit = spv::MemorySemanticsMask;

constexpr std::size_t kKinds = 2;

bool Orders(Semantics semantics, Bit direction, std::size_t kind) {
  return semantics.scope != spv::Scope::Invocation &&
         semantics.Has(direction | Bit::AcquireRelease | Bit::SequentiallyConsistent) &&
         semantics.Has(static_cast<MemoryKind>(kind) == MemoryKind::kBuffer ? Bit::UniformMemory
                                                                            : Bit::WorkgroupMemory);
}

void Raise(std::array<Time, 3>& times, const std::array<Time, 3>& others) {
  for (std::size_t i = 0; i < times.size(); ++i) times[i] = std::max(times[i], others[i]);
}

// Neighbors mostly know the same, so a change is worked out once for each run of them.
template <typename Knowledge, typename Change>
auto OncePerRun(Change change) {
  return [change, first = Knowledge(), second = Knowledge(), result = Knowledge()](
             Knowledge& known, const Knowledge& other) mutable {
    if (known != first || other != second) result = change(first = known, second = other);
    known = result;
  };
}

}  // namespace

Ordering::Ordering(std::uint32_t subgroups, std::uint32_t subgroup_size)
    : subgroup_size_(subgroup_size),
      nothing_(std::make_shared<std::vector<Times>>(subgroups * subgroup_size)),
      subgroup_meetings_(subgroups, {nothing_, nothing_}),
      workgroup_meeting_{nothing_, nothing_} {
  const Stock none = {nothing_};
  const View view = {none, {none, none}, {nothing_, nothing_}, {nothing_, nothing_}};
  views_.assign(nothing_->size(), {view, view});
}

Ordering::Knowledge Ordering::Join(const Knowledge& first, const Knowledge& second) {
  if (first == second) return first;
  std::vector<Times> both = *first;
  for (std::size_t i = 0; i < both.size(); ++i) Raise(both[i], (*second)[i]);
  if (both == *second) return second;
  return both == *first ? first : std::make_shared<std::vector<Times>>(std::move(both));
}

bool Ordering::Reaches(MemoryKind kind, const Accessor& from, Time time, const Accessor& to,
                       Need need) const {
  const auto subgroups = static_cast<std::uint16_t>(subgroup_meetings_.size());
  const auto range = [&](const Accessor& who) {
    return who.subgroup == Accessor::kWholeWorkgroup
               ? std::pair<int, int>(0, subgroups)
               : std::pair<int, int>(who.subgroup, who.subgroup + 1);
  };
  for (auto [writer, writers] = range(from); writer < writers; ++writer) {
    for (auto [reader, readers] = range(to); reader < readers; ++reader) {
      if (!ReachesSubgroup(kind, {from.lanes, static_cast<std::uint16_t>(writer)}, time,
                           {to.lanes, static_cast<std::uint16_t>(reader)}, need))
        return false;
    }
  }
  return true;
}

bool Ordering::ReachesSubgroup(MemoryKind kind, const Accessor& from, Time time, const Accessor& to,
                               Need need) const {
  const Reach reach = from.subgroup == to.subgroup ? kNear : kFar;
  const Clock available = reach == kNear ? kAvailableNear : kAvailableFar;
  const Clock clock = need == kOrdered || need == kVisible ? kOrder : available;
  const std::vector<Times>* checked = nullptr;
  for (const std::uint32_t reader : to.lanes) {
    const View& view =
        views_[to.subgroup * subgroup_size_ + reader][static_cast<std::size_t>(kind)];
    const auto* known = (need >= kVisible ? view.visible[reach] : view.known.others).get();
    if (known == checked) continue;
    checked = known;
    for (const std::uint32_t writer : from.lanes) {
      if ((*known)[from.subgroup * subgroup_size_ + writer][clock] < time) return false;
    }
  }
  return true;
}

// A chain: what its neighbors made available to the subgroup goes further too.
Ordering::Knowledge Ordering::PassedOn(const Knowledge& known, std::uint32_t subgroup) const {
  std::vector<Times> times = *known;
  for (std::uint32_t lane = 0; lane < subgroup_size_; ++lane) {
    Times& neighbor = times[subgroup * subgroup_size_ + lane];
    neighbor[kAvailableFar] = neighbor[kAvailableNear];
  }
  return Join(std::make_shared<std::vector<Times>>(std::move(times)), known);
}

void Ordering::Release(std::uint32_t subgroup, Lanes lanes, Semantics semantics) {
  const bool goes_far = ReachOf(semantics.scope) == kFar;
  const bool publishes = semantics.Has(Bit::MakeAvailable);
  auto pass_on = OncePerRun<Knowledge>(
      [&](const Knowledge& known, const Knowledge&) { return PassedOn(known, subgroup); });
  for (std::size_t kind = 0; kind < kKinds; ++kind) {
    if (!Orders(semantics, Bit::Release, kind)) continue;
    for (const std::uint32_t lane : lanes) {
      View& view = views_[subgroup * subgroup_size_ + lane][kind];
      view.known.own[kOrder] = now_;
      if (publishes) view.known.own[kAvailableNear] = now_;
      if (publishes && goes_far) {
        view.known.own[kAvailableFar] = now_;
        pass_on(view.known.others, nothing_);
      }
      view.released[kNear] = view.known;
      if (goes_far) view.released[kFar] = view.known;
    }
  }
  if (semantics.bits != 0) ++now_;
}

void Ordering::Acquire(std::uint32_t subgroup, Lanes lanes, Semantics semantics) {
  for (std::size_t kind = 0; kind < kKinds; ++kind) {
    if (!Orders(semantics, Bit::Acquire, kind)) continue;
    ByReach<decltype(OncePerRun<Knowledge>(Join))> learn = {OncePerRun<Knowledge>(Join),
                                                            OncePerRun<Knowledge>(Join)};
    for (const std::uint32_t lane : lanes) {
      View& view = views_[subgroup * subgroup_size_ + lane][kind];
      const std::size_t reaches = ReachOf(semantics.scope) + 1;
      for (std::size_t i = 0; i < reaches; ++i) learn[i](view.known.others, view.received[i]);
      if (semantics.Has(Bit::MakeVisible))
        std::fill_n(view.visible.begin(), reaches, view.known.others);
    }
  }
}

// All that these invocations have released.
Ordering::Knowledge Ordering::Gather(std::uint32_t first, Lanes lanes, std::size_t kind,
                                     Reach reach) const {
  Knowledge others = nothing_, last = nothing_;
  bool has_released = false;
  for (const std::uint32_t lane : lanes) {
    const Stock& stock = views_[first + lane][kind].released[reach];
    if (stock.others != last) others = Join(others, last = stock.others);
    has_released |= stock.own[kOrder] != 0;
  }
  if (!has_released) return nothing_;
  std::vector<Times> times = *others;
  for (const std::uint32_t lane : lanes) {
    Raise(times[first + lane], views_[first + lane][kind].released[reach].own);
  }
  return std::make_shared<std::vector<Times>>(std::move(times));
}

void Ordering::Arrive(std::uint32_t subgroup, Lanes lanes, spv::Scope scope) {
  for (std::size_t kind = 0; kind < kKinds; ++kind) {
    for (const Reach reach : {kNear, kFar}) {
      if (reach > ReachOf(scope)) continue;
      Knowledge& meeting =
          (reach == kNear ? subgroup_meetings_[subgroup] : workgroup_meeting_)[kind];
      meeting = Join(meeting, Gather(subgroup * subgroup_size_, lanes, kind, reach));
    }
  }
}

void Ordering::Depart(std::uint32_t subgroup, Lanes lanes, spv::Scope scope) {
  for (std::size_t kind = 0; kind < kKinds; ++kind) {
    auto receive = OncePerRun<Knowledge>(Join);
    for (const std::uint32_t lane : lanes) {
      View& view = views_[subgroup * subgroup_size_ + lane][kind];
      view.received[kNear] = subgroup_meetings_[subgroup][kind];
      if (ReachOf(scope) == kFar) receive(view.received[kFar], workgroup_meeting_[kind]);
    }
  }
}

void Ordering::Send(std::uint32_t invocation, std::uint64_t word, bool continues_sequence) {
  if (!continues_sequence) sequences_.erase(word);
  ByKind<Knowledge>& sequence =
      sequences_.try_emplace(word, ByKind<Knowledge>{nothing_, nothing_}).first->second;
  for (std::size_t kind = 0; kind < kKinds; ++kind) {
    sequence[kind] = Join(sequence[kind], Gather(invocation, Lanes::Only(0), kind, kFar));
  }
}

void Ordering::Receive(std::uint32_t invocation, std::uint64_t word) {
  const auto sequence = sequences_.find(word);
  for (std::size_t kind = 0; kind < kKinds && sequence != sequences_.end(); ++kind) {
    Knowledge& received = views_[invocation][kind].received[kFar];
    received = Join(received, sequence->second[kind]);
  }
}

}  // namespace coopt::simulator

// The Vulkan memory model within one workgroup: which accesses happen before which, and which
// writes have been made available and visible. Each invocation has vector clocks for each kind of
// memory. Those that know the same share them, so a barrier's cost is not the square of their
// number.
#pragma once

#include <array>
#include <memory>
#include <spirv/unified1/spirv.hpp11>
#include <unordered_map>
#include <vector>

#include "src/simulator/lanes.hpp"
#include "src/simulator/memory.hpp"

namespace coopt::simulator {

using Time = std::uint32_t;

struct Accessor {
  // In place of a subgroup, for a matrix of workgroup scope.
  static constexpr std::uint16_t kWholeWorkgroup = 0xFFFF;

  Lanes lanes;
  std::uint16_t subgroup;
  bool is_matrix;  // Any one of the lanes may have made the access. Otherwise each did.

  bool operator==(const Accessor&) const = default;
};

// The memory operands of a barrier or an atomic.
struct Semantics {
  spv::Scope scope;
  std::uint32_t bits;

  bool Has(spv::MemorySemanticsMask any_of) const {
    return (bits & static_cast<std::uint32_t>(any_of)) != 0;
  }
};

class Ordering {
 public:
  // How far an earlier access must have come for a later one.
  enum Need {
    kOrdered,
    kAvailable,           // By the writer's barrier.
    kVisible,             // By the reader's barrier.
    kAvailableAndVisible  // By both.
  };

  Ordering(std::uint32_t subgroups, std::uint32_t subgroup_size);

  Time now() const { return now_; }
  bool Reaches(MemoryKind kind, const Accessor& from, Time time, const Accessor& to,
               Need need) const;

  // A memory barrier is a release and an acquire. What was released gets to the acquirer only by a
  // meeting or through an atomic.
  void Release(std::uint32_t subgroup, Lanes lanes, Semantics semantics);
  void Acquire(std::uint32_t subgroup, Lanes lanes, Semantics semantics);
  // The two halves of a control barrier, with its execution scope.
  void Arrive(std::uint32_t subgroup, Lanes lanes, spv::Scope scope);
  void Depart(std::uint32_t subgroup, Lanes lanes, spv::Scope scope);
  // Atomics of workgroup scope or wider. A plain atomic store ends the word's release sequence.
  void Send(std::uint32_t invocation, std::uint64_t word, bool continues_sequence);
  void Receive(std::uint32_t invocation, std::uint64_t word);

 private:
  // Within the subgroup, and throughout the workgroup.
  enum Reach { kNear, kFar };
  enum Clock { kAvailableNear, kAvailableFar, kOrder };
  template <typename T>
  using ByReach = std::array<T, 2>;
  template <typename T>
  using ByKind = std::array<T, 2>;

  // By Clock, the time up to which one invocation's accesses are covered.
  using Times = std::array<Time, 3>;
  // That, for each invocation. Once it is shared, it does not change.
  using Knowledge = std::shared_ptr<const std::vector<Times>>;

  // An invocation's own times stand apart, or no two could share the rest.
  struct Stock {
    Knowledge others;
    Times own{};
  };
  struct View {
    Stock known;
    ByReach<Stock> released;
    ByReach<Knowledge> received;
    ByReach<Knowledge> visible;  // What it knew when it last made writes visible.
  };

  static Reach ReachOf(spv::Scope scope) { return scope == spv::Scope::Subgroup ? kNear : kFar; }
  static Knowledge Join(const Knowledge& first, const Knowledge& second);
  bool ReachesSubgroup(MemoryKind kind, const Accessor& from, Time time, const Accessor& to,
                       Need need) const;
  Knowledge Gather(std::uint32_t first, Lanes lanes, std::size_t kind, Reach reach) const;
  Knowledge PassedOn(const Knowledge& known, std::uint32_t subgroup) const;

  std::uint32_t subgroup_size_;
  Time now_ = 1;
  Knowledge nothing_;
  std::vector<ByKind<View>> views_;
  std::vector<ByKind<Knowledge>> subgroup_meetings_;
  ByKind<Knowledge> workgroup_meeting_;
  std::unordered_map<std::uint64_t, ByKind<Knowledge>> sequences_;
};

}  // namespace coopt::simulator

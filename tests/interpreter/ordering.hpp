// The Vulkan memory model within one workgroup: which accesses happen before which, and which
// writes have been made available and visible. Each invocation keeps vector clocks for each kind of
// memory.
#pragma once

#include <array>
#include <bitset>
#include <map>

#include "tests/interpreter/code.hpp"

namespace coopt::interpreter {

using Time = std::uint32_t;
using LaneMask = std::bitset<kLanes>;

enum class MemoryKind { kBuffer, kShared, kPushConstants };

struct Accessor {
  // Any invocation of the subgroup may be the one to make a matrix access.
  static constexpr std::uint32_t kMatrix = kLanes;

  std::uint32_t subgroup;
  std::uint32_t lane;

  bool operator==(const Accessor&) const = default;
};

// The memory operands of a barrier or an atomic.
struct Semantics {
  spv::Scope scope;
  std::uint32_t bits;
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

  Time Tick() { return ++now_; }
  bool Reaches(MemoryKind kind, Accessor from, Time time, Accessor to, Need need) const;

  // A memory barrier is a release and an acquire. What was released gets to the acquirer only by a
  // meeting or through an atomic.
  void Release(Accessor invocation, Semantics semantics);
  void Acquire(Accessor invocation, Semantics semantics);
  // The two halves of a control barrier, with its execution scope.
  void Arrive(std::uint32_t subgroup, spv::Scope scope);
  void Depart(std::uint32_t subgroup, spv::Scope scope);
  // Atomics of workgroup scope or wider. A plain atomic store ends the word's release sequence.
  void Send(Accessor invocation, Cell word, bool continues_sequence);
  void Receive(Accessor invocation, Cell word);

 private:
  static constexpr std::uint32_t kInvocations = kSubgroups * kLanes;
  static constexpr std::size_t kKinds = 2;

  // For each invocation, the time up to which its accesses are covered.
  using Clock = std::array<Time, kInvocations>;
  template <typename T>
  using ByReach = std::array<T, 2>;  // Within the subgroup, and throughout the workgroup.
  template <typename T>
  using ByKind = std::array<T, kKinds>;

  struct Knowledge {
    Clock ordered{};
    ByReach<Clock> available{};

    void Join(const Knowledge& other);
  };
  struct View {
    Knowledge known;
    ByReach<Knowledge> released;
    ByReach<Knowledge> received;
    Clock visible{};
    Clock available_and_visible{};
  };

  ByKind<View>& ViewsOf(Accessor invocation) {
    return views_[invocation.subgroup * kLanes + invocation.lane];
  }

  Time now_ = 0;
  std::array<ByKind<View>, kInvocations> views_;
  std::array<ByKind<Knowledge>, kSubgroups> subgroup_meetings_;
  ByKind<Knowledge> workgroup_meeting_;
  std::map<Cell, ByKind<Knowledge>> sequences_;
};

}  // namespace coopt::interpreter

// The memory that invocations share, with the order that barriers give its accesses.
#pragma once

#include <array>
#include <unordered_map>

#include "tests/interpreter/code.hpp"

namespace coopt::interpreter {

// An allocation, and a byte offset in it. Allocation 0 is an invocation's own registers, and there
// the offset counts cells.
constexpr Cell Pointer(std::uint64_t allocation, std::uint64_t offset) {
  return allocation << 32 | offset;
}

struct Accessor {
  // Any invocation of the subgroup may be the one to make a matrix access.
  static constexpr std::uint32_t kMatrix = kLanes;

  std::uint32_t subgroup;
  std::uint32_t lane;
};

class Memory {
 public:
  enum Kind { kBuffer, kShared, kPushConstants };
  enum Mode { kRead, kWrite, kAtomic };

  explicit Memory(bool matrices_keep_order) : matrices_keep_order_(matrices_keep_order) {}

  // Returns a pointer to it. `name` stands for it in reads().
  Cell Allocate(Kind kind, std::vector<Cell> words, std::uint64_t name);
  std::span<const Cell> Contents(Cell pointer) const { return allocations_[pointer >> 32].words; }
  Cell& Access(Cell pointer, Mode mode, Accessor accessor);
  const std::vector<std::uint64_t>& reads() const { return reads_; }

  // A memory barrier is a release and an acquire. A control barrier has a meeting between the two.
  void Release(std::uint32_t subgroup, spv::Scope scope, std::uint32_t semantics);
  void Meet(std::uint32_t subgroup, std::uint32_t other);
  void Acquire(std::uint32_t subgroup, spv::Scope scope, std::uint32_t semantics);

 private:
  struct Allocation {
    Kind kind;
    std::vector<Cell> words;
    std::uint64_t name;
  };
  struct Touch {
    Mode mode;
    Accessor accessor;
    std::uint64_t time;
  };
  // From one subgroup to another, or to itself: the accesses up to each time have got this far.
  struct Channel {
    std::uint64_t released = 0;
    std::uint64_t met = 0;
    std::uint64_t acquired = 0;
  };

  bool Races(const Touch& first, const Touch& second, Kind kind) const;
  template <typename Visit>
  void ForEachOrdered(std::uint32_t subgroup, spv::Scope scope, std::uint32_t semantics,
                      Visit visit);

  bool matrices_keep_order_;
  std::vector<Allocation> allocations_{1};
  std::unordered_map<Cell, std::vector<Touch>> touches_;  // A word's last write, and all since.
  std::vector<std::uint64_t> reads_;
  std::uint64_t clock_ = 0;
  std::array<std::array<std::array<Channel, kSubgroups>, kSubgroups>, 2> channels_{};  // By kind.
};

}  // namespace coopt::interpreter

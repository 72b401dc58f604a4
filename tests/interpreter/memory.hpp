// The memory that invocations share. It objects to accesses that are out of bounds or that race.
#pragma once

#include "tests/interpreter/ordering.hpp"

namespace coopt::interpreter {

// An allocation, and a byte offset in it. Allocation 0 is an invocation's own registers, and there
// the offset counts cells.
constexpr Cell Pointer(std::uint64_t allocation, std::uint64_t offset) {
  return allocation << 32 | offset;
}

struct Use {
  enum Mode { kRead, kWrite };
  enum Sharing {
    kPrivate,
    kNonPrivate,  // It needs a barrier to make it available or visible.
    kCoherent,    // It does that itself.
    kAtomic,
  };

  Mode mode;
  Sharing sharing;
  Accessor accessor;

  bool operator==(const Use&) const = default;
};

class Memory {
 public:
  explicit Memory(const Dispatch& dispatch) : dispatch_(dispatch) {}

  // Returns a pointer to it. `name` stands for it in Reads().
  Cell Allocate(MemoryKind kind, std::vector<Cell> words, std::uint64_t name);
  std::span<const Cell> Contents(Cell pointer) const { return allocations_[pointer >> 32].words; }
  Cell& Access(Cell pointer, Use use);
  std::vector<std::uint64_t> Reads() const;
  Ordering& ordering() { return ordering_; }

 private:
  struct Touch {
    Use use;
    Time time;
    std::uint32_t earlier;  // The touch of the same word before this one, or 0.
  };
  struct Allocation {
    MemoryKind kind;
    std::vector<Cell> words;
    std::uint64_t name;
    // For each word, a list of its last plain write and all touches since.
    std::vector<std::uint32_t> last_touch;
    std::vector<std::bitset<kSubgroups>> readers;
  };

  // What is wrong with making `second` now, or null.
  const char* Conflict(const Touch& first, const Use& second, MemoryKind kind) const;

  const Dispatch& dispatch_;
  Ordering ordering_;
  std::vector<Allocation> allocations_{1};
  std::vector<Touch> touches_{1};
};

}  // namespace coopt::interpreter

#include "tests/interpreter/memory.hpp"

#include <string>

namespace coopt::interpreter {
namespace {

using Semantics = spv::MemorySemanticsMask;

bool Has(std::uint32_t semantics, Semantics any_of) {
  return (semantics & static_cast<unsigned>(any_of)) != 0;
}

}  // namespace

Cell Memory::Allocate(Kind kind, std::vector<Cell> words, std::uint64_t name) {
  allocations_.push_back({kind, std::move(words), name});
  return Pointer(allocations_.size() - 1, 0);
}

Cell& Memory::Access(Cell pointer, Mode mode, Accessor accessor) {
  const std::uint64_t word = (pointer & 0xFFFFFFFF) / 4;
  if (pointer >> 32 >= allocations_.size() || word >= Contents(pointer).size()) {
    throw Violation("an access out of bounds");
  }
  Allocation& allocation = allocations_[pointer >> 32];
  if (allocation.kind == kPushConstants) return allocation.words[word];

  const Touch touch{mode, accessor, ++clock_};
  std::vector<Touch>& touches = touches_[pointer / 4];
  for (const Touch& earlier : touches) {
    if (!Races(earlier, touch, allocation.kind)) continue;
    throw Violation(
        std::string("a data race ") +
        (earlier.accessor.subgroup == accessor.subgroup ? "in a subgroup" : "between subgroups") +
        ": at word " + std::to_string(word));
  }
  std::erase_if(touches, [&](const Touch& earlier) {
    return mode == kWrite || (earlier.mode == mode && earlier.accessor.lane == accessor.lane &&
                              earlier.accessor.subgroup == accessor.subgroup);
  });
  touches.push_back(touch);
  if (mode != kWrite)
    reads_.push_back(Pointer(allocation.name, word) * kSubgroups + accessor.subgroup);
  return allocation.words[word];
}

bool Memory::Races(const Touch& first, const Touch& second, Kind kind) const {
  if (first.mode == second.mode && first.mode != kWrite) return false;
  const auto [from, lane] = first.accessor;
  if (first.time <= channels_[kind][from][second.accessor.subgroup].acquired) return false;
  if (from != second.accessor.subgroup || lane != second.accessor.lane) return true;
  return lane == Accessor::kMatrix && !matrices_keep_order_;
}

template <typename Visit>
void Memory::ForEachOrdered(std::uint32_t subgroup, spv::Scope scope, std::uint32_t semantics,
                            Visit visit) {
  for (const Kind kind : {kBuffer, kShared}) {
    if (!Has(semantics, kind == kBuffer ? Semantics::UniformMemory : Semantics::WorkgroupMemory)) {
      continue;
    }
    for (std::uint32_t other = 0; other < kSubgroups; ++other) {
      if (other == subgroup || scope != spv::Scope::Subgroup) visit(channels_[kind], other);
    }
  }
}

void Memory::Release(std::uint32_t subgroup, spv::Scope scope, std::uint32_t semantics) {
  if (!Has(semantics, Semantics::Release | Semantics::AcquireRelease)) return;
  ForEachOrdered(subgroup, scope, semantics, [&](auto& channels, std::uint32_t other) {
    channels[subgroup][other].released = clock_;
  });
}

void Memory::Meet(std::uint32_t subgroup, std::uint32_t other) {
  for (auto& channels : channels_)
    channels[subgroup][other].met = channels[subgroup][other].released;
}

void Memory::Acquire(std::uint32_t subgroup, spv::Scope scope, std::uint32_t semantics) {
  if (!Has(semantics, Semantics::Acquire | Semantics::AcquireRelease)) return;
  ForEachOrdered(subgroup, scope, semantics, [&](auto& channels, std::uint32_t other) {
    channels[other][subgroup].acquired = channels[other][subgroup].met;
  });
}

}  // namespace coopt::interpreter

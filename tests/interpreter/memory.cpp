#include "tests/interpreter/memory.hpp"

#include <algorithm>
#include <string>

namespace coopt::interpreter {

Cell Memory::Allocate(MemoryKind kind, std::vector<Cell> words, std::uint64_t name) {
  allocations_.push_back({kind, std::move(words), name});
  return Pointer(allocations_.size() - 1, 0);
}

Cell& Memory::Access(Cell pointer, Use use) {
  const std::uint64_t word = (pointer & 0xFFFFFFFF) / 4;
  if (pointer >> 32 >= allocations_.size() || word >= Contents(pointer).size()) {
    throw Violation("an access out of bounds");
  }
  Allocation& allocation = allocations_[pointer >> 32];
  if (allocation.kind == MemoryKind::kPushConstants) return allocation.words[word];
  if (use.sharing == Use::kPrivate && dispatch_.implies_coherence) use.sharing = Use::kCoherent;
  if (word >= allocation.last_touch.size()) allocation.last_touch.resize(word + 1);

  std::uint32_t& last = allocation.last_touch[word];
  Touch* same = nullptr;
  for (std::uint32_t at = last; at != 0; at = touches_[at].earlier) {
    if (touches_[at].use == use) same = &touches_[at];
    if (const char* conflict = Conflict(touches_[at], use, allocation.kind)) {
      throw Violation(std::string(conflict) + ": at word " + std::to_string(word));
    }
  }
  if (same == nullptr) {
    same = &touches_.emplace_back(Touch{.use = use, .earlier = last});
    last = static_cast<std::uint32_t>(touches_.size() - 1);
  }
  same->time = ordering_.Tick();
  if (use.mode == Use::kRead) {
    if (word >= allocation.readers.size()) allocation.readers.resize(word + 1);
    allocation.readers[word].set(use.accessor.subgroup);
  } else if (use.sharing != Use::kAtomic) {
    same->earlier = 0;
    last = static_cast<std::uint32_t>(same - touches_.data());
  }
  return allocation.words[word];
}

const char* Memory::Conflict(const Touch& first, const Use& second, MemoryKind kind) const {
  const Use& earlier = first.use;
  if (earlier.mode == Use::kRead && second.mode == Use::kRead) return nullptr;
  if (earlier.sharing == Use::kAtomic && second.sharing == Use::kAtomic) return nullptr;
  if (earlier.accessor == second.accessor &&
      (second.accessor.lane != Accessor::kMatrix || dispatch_.matrices_keep_order)) {
    return nullptr;
  }
  const auto reaches = [&](Ordering::Need need) {
    return ordering_.Reaches(kind, earlier.accessor, first.time, second.accessor, need);
  };
  if (!reaches(Ordering::kOrdered)) {
    return earlier.accessor.subgroup == second.accessor.subgroup ? "a data race in a subgroup"
                                                                 : "a data race between subgroups";
  }
  if (earlier.sharing == Use::kPrivate || second.sharing == Use::kPrivate) {
    return "a data race of a private access";
  }
  if (earlier.mode == Use::kRead) return nullptr;
  const bool needs_availability = earlier.sharing == Use::kNonPrivate;
  if (needs_availability && !reaches(Ordering::kAvailable)) return "a write is not made available";
  if (second.mode == Use::kRead && second.sharing == Use::kNonPrivate &&
      !reaches(needs_availability ? Ordering::kAvailableAndVisible : Ordering::kVisible)) {
    return "a write is not made visible";
  }
  return nullptr;
}

std::vector<std::uint64_t> Memory::Reads() const {
  std::vector<std::uint64_t> reads;
  for (const Allocation& allocation : allocations_) {
    const std::size_t before = reads.size();
    for (std::size_t word = 0; word < allocation.readers.size(); ++word) {
      for (std::uint32_t subgroup = 0; subgroup < kSubgroups; ++subgroup) {
        if (!allocation.readers[word][subgroup]) continue;
        reads.push_back(Pointer(allocation.name, word) * kSubgroups + subgroup);
      }
    }
    std::ranges::inplace_merge(reads, reads.begin() + static_cast<std::ptrdiff_t>(before));
  }
  return reads;
}

}  // namespace coopt::interpreter

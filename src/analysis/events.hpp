// An index of one function's reads, writes and barriers, by root and position. A question about a
// stretch of code costs a binary search, and a look at the accesses that may alias.
#pragma once

#include <algorithm>

#include "src/analysis/cfg.hpp"
#include "src/analysis/effects.hpp"

namespace coopt::analysis {

class MemoryEvents {
 public:
  enum Kind { kRead, kWrite };

  MemoryEvents(const Cfg& cfg, const ModuleEffects& effects);

  // An instruction in the spans that may read or write `root` and satisfies `accept`, or null.
  template <typename Accept>
  Instruction* Find(Kind kind, Root root, std::span<const Span> spans, Accept accept) const {
    const Index& index = accesses_[kind];
    const auto search = [&](Root key) {
      const auto found = index.find(key);
      return found == index.end() ? nullptr : FindIn(found->second, spans, accept);
    };
    if (root.group != Root::kAnywhere) {
      Instruction* found = search(root);
      return found != nullptr ? found : search({root.space});
    }
    for (auto entry = index.lower_bound(root);
         entry != index.end() && entry->first.space == root.space; ++entry) {
      if (Instruction* found = FindIn(entry->second, spans, accept)) return found;
    }
    return nullptr;
  }
  Instruction* Find(Kind kind, Root root, std::span<const Span> spans) const {
    return Find(kind, root, spans, Any);
  }

  // Whether any access has exactly this root.
  bool Holds(Kind kind, Root root) const { return accesses_[kind].contains(root); }

  bool has_fence() const { return !fences_.empty(); }
  Instruction* FindFence(std::span<const Span> spans) const { return FindIn(fences_, spans, Any); }
  // A control barrier at least this wide, or a call that holds one.
  Instruction* FindBarrier(Scope scope, std::span<const Span> spans) const {
    return FindIn(barriers(scope), spans, Any);
  }
  std::span<const std::uint32_t> barriers(Scope scope) const {
    return scope == Scope::kWorkgroup ? workgroup_barriers_ : barriers_;
  }

  // What may change memory that is compared by root alone: a write, or any synchronization.
  Instruction* FindAnyChange(Root root, std::span<const Span> spans) const;

 private:
  using Index = std::pmr::map<Root, std::pmr::vector<std::uint32_t>>;

  static bool Any(const Instruction& /*instruction*/) { return true; }

  template <typename Accept>
  Instruction* FindIn(std::span<const std::uint32_t> positions, std::span<const Span> spans,
                      Accept& accept) const {
    for (const Span span : spans) {
      for (auto at = std::ranges::lower_bound(positions, span.begin);
           at != positions.end() && *at < span.end; ++at) {
        if (accept(*instructions_[*at])) return instructions_[*at];
      }
    }
    return nullptr;
  }

  std::span<Instruction* const> instructions_;
  std::pmr::monotonic_buffer_resource arena_;
  std::array<Index, 2> accesses_{Index(&arena_), Index(&arena_)};
  std::vector<std::uint32_t> fences_;
  std::vector<std::uint32_t> barriers_;
  std::vector<std::uint32_t> workgroup_barriers_;
};

}  // namespace coopt::analysis

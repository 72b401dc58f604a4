// The instructions that may run between two points, or before or after one.
#pragma once

#include "src/analysis/cfg.hpp"

namespace coopt::analysis {

// The gap before the instruction at `position`.
struct Point {
  const Block* block = nullptr;
  std::uint32_t position = 0;

  static Point Before(const Instruction& at) { return {at.block, at.position}; }
  static Point After(const Instruction& at) { return {at.block, at.position + 1}; }
  static Point Start(const Block& block) { return Before(*block.instructions.front()); }
  static Point End(const Block& block) { return Before(block.terminator()); }
};

struct Region {
  std::vector<Span> spans;
  bool reaches_caller = false;  // The walk met the function's entry, or a return.
  bool truncated = false;       // The walk gave up, so assume the worst.
};

class Paths {
 public:
  // Walks take the nearest code first. This bounds each, and with it the time that a hostile module
  // can take.
  static constexpr std::size_t kMaxBlocks = 4096;

  explicit Paths(const Cfg& cfg) : cfg_(cfg), visited_(cfg.blocks().size()) {}

  // All that may run after the last pass through `from` and before `to`, which it dominates.
  Region Between(Point from, Point to, std::size_t max_blocks = kMaxBlocks);
  // One span that covers Between, found without a walk.
  Span Hull(Point from, Point to) const;

  // All that may run before or after the point with none of `stops`, sorted positions, between.
  // `wall` is one more stop, where no instruction stands yet.
  Region Before(Point point, std::span<const std::uint32_t> stops,
                std::size_t max_blocks = kMaxBlocks, Point wall = {});
  Region After(Point point, std::span<const std::uint32_t> stops,
               std::size_t max_blocks = kMaxBlocks) {
    return After({&point, 1}, stops, max_blocks);
  }
  Region After(std::span<const Point> points, std::span<const std::uint32_t> stops,
               std::size_t max_blocks);
  // For each stop, whether a way forward from it gets past all the others. One sweep finds all.
  std::vector<bool> BypassesOthers(std::span<const std::uint32_t> stops) const;

 private:
  const Cfg& cfg_;
  std::vector<std::uint32_t> visited_;
  std::uint32_t walk_ = 0;
};

}  // namespace coopt::analysis

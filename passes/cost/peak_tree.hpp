#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "src/analysis/cfg.hpp"

namespace coopt::passes {

// Numbers by position, where adding to a span and finding its peak take logarithmic time.
class PeakTree {
 public:
  explicit PeakTree(std::span<const std::uint32_t> values);

  // 0 for an empty span.
  std::uint32_t Peak(analysis::Span span) const { return Peak(span, 1, {0, leaves_}); }
  std::uint32_t Peak() const { return nodes_[1].peak; }
  void Add(analysis::Span span, std::uint32_t amount) { Add(span, amount, 1, {0, leaves_}); }
  // The first position in the span that has its peak.
  std::uint32_t FindPeak(analysis::Span span) const;

 private:
  // Node n has the children 2n and 2n + 1.
  struct Node {
    std::uint32_t added = 0;  // To all that it covers.
    std::uint32_t peak = 0;   // With that, but without what its ancestors add.
  };

  std::uint32_t Peak(analysis::Span span, std::uint32_t node, analysis::Span covered) const;
  void Add(analysis::Span span, std::uint32_t amount, std::uint32_t node, analysis::Span covered);

  std::uint32_t leaves_;
  std::vector<Node> nodes_;
};

}  // namespace coopt::passes

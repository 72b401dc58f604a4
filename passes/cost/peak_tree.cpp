#include "passes/cost/peak_tree.hpp"

#include <algorithm>
#include <bit>

namespace coopt::passes {
namespace {

using analysis::Span;

bool AreApart(Span a, Span b) { return std::max(a.begin, b.begin) >= std::min(a.end, b.end); }
bool Covers(Span outer, Span inner) { return outer.begin <= inner.begin && inner.end <= outer.end; }
Span FirstHalf(Span span) { return {span.begin, span.begin + span.size() / 2}; }
Span SecondHalf(Span span) { return {FirstHalf(span).end, span.end}; }

}  // namespace

PeakTree::PeakTree(std::span<const std::uint32_t> values)
    : leaves_(std::bit_ceil(static_cast<std::uint32_t>(values.size()))), nodes_(2 * leaves_) {
  for (std::size_t i = 0; i < values.size(); ++i) nodes_[leaves_ + i].peak = values[i];
  for (std::size_t node = leaves_ - 1; node > 0; --node) {
    nodes_[node].peak = std::max(nodes_[2 * node].peak, nodes_[2 * node + 1].peak);
  }
}

std::uint32_t PeakTree::FindPeak(Span span) const {
  while (span.size() > 1) {
    span = Peak(FirstHalf(span)) >= Peak(SecondHalf(span)) ? FirstHalf(span) : SecondHalf(span);
  }
  return span.begin;
}

std::uint32_t PeakTree::Peak(Span span, std::uint32_t node, Span covered) const {
  if (AreApart(span, covered)) return 0;
  if (Covers(span, covered)) return nodes_[node].peak;
  return nodes_[node].added + std::max(Peak(span, 2 * node, FirstHalf(covered)),
                                       Peak(span, 2 * node + 1, SecondHalf(covered)));
}

void PeakTree::Add(Span span, std::uint32_t amount, std::uint32_t node, Span covered) {
  if (AreApart(span, covered)) return;
  if (Covers(span, covered)) {
    nodes_[node].added += amount;
    nodes_[node].peak += amount;
    return;
  }
  Add(span, amount, 2 * node, FirstHalf(covered));
  Add(span, amount, 2 * node + 1, SecondHalf(covered));
  nodes_[node].peak =
      nodes_[node].added + std::max(nodes_[2 * node].peak, nodes_[2 * node + 1].peak);
}

}  // namespace coopt::passes

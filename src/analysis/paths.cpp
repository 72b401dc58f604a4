#include "src/analysis/paths.hpp"

#include <algorithm>
#include <utility>

namespace coopt::analysis {

Region Paths::Between(Point from, Point to, std::size_t max_blocks) {
  if (from.block == to.block) return {{{from.position, to.position}}};
  Region region{{{from.position, SpanOf(*from.block).end}, {SpanOf(*to.block).begin, to.position}}};
  visited_[from.block->index] = ++walk_;
  std::vector<const Block*> pending = {to.block};
  for (std::size_t next = 0; next < pending.size() && !region.truncated; ++next) {
    const Block* block = pending[next];
    for (const Block* earlier : cfg_.Predecessors(*block)) {
      if (std::exchange(visited_[earlier->index], walk_) == walk_) continue;
      region.spans.push_back(SpanOf(*earlier));
      pending.push_back(earlier);
    }
    region.truncated = region.spans.size() > max_blocks;
  }
  return region;
}

Span Paths::Hull(Point from, Point to) const {
  Span hull{from.position, to.position};
  for (const Loop* loop = cfg_.LoopOf(*to.block); loop != nullptr && !loop->Contains(*from.block);
       loop = loop->outer_loop) {
    hull.end = loop->span.end;
  }
  return hull;
}

Region Paths::Before(Point point, std::span<const std::uint32_t> stops, std::size_t max_blocks,
                     Point wall) {
  Region region;
  ++walk_;
  std::vector<Point> pending = {point};
  for (std::size_t next = 0; next < pending.size() && !region.truncated; ++next) {
    const auto [block, end] = pending[next];
    const bool meets_wall = block == wall.block && wall.position <= end;
    const std::uint32_t begin = meets_wall ? wall.position : SpanOf(*block).begin;
    const auto later_stops = std::ranges::lower_bound(stops, end);
    const bool stopped = later_stops != stops.begin() && later_stops[-1] >= begin;
    region.spans.push_back({stopped ? later_stops[-1] + 1 : begin, end});
    region.truncated = region.spans.size() > max_blocks;
    if (stopped || meets_wall) continue;
    region.reaches_caller |= block->index == 0;
    for (const Block* earlier : cfg_.Predecessors(*block)) {
      if (std::exchange(visited_[earlier->index], walk_) != walk_) {
        pending.push_back(Point::End(*earlier));
      }
    }
  }
  return region;
}

Region Paths::After(std::span<const Point> points, std::span<const std::uint32_t> stops,
                    std::size_t max_blocks) {
  Region region;
  ++walk_;
  std::vector<Point> pending(points.begin(), points.end());
  for (std::size_t next = 0; next < pending.size() && !region.truncated; ++next) {
    const auto [block, begin] = pending[next];
    const std::uint32_t end = SpanOf(*block).end;
    const auto stop = std::ranges::lower_bound(stops, begin);
    const bool stopped = stop != stops.end() && *stop < end;
    region.spans.push_back({begin, stopped ? *stop : end});
    region.truncated = region.spans.size() > max_blocks;
    if (stopped) continue;
    region.reaches_caller |=
        cfg_.Successors(*block).empty() && !block->terminator().Is(Op::OpUnreachable);
    for (const Block* later : cfg_.Successors(*block)) {
      if (std::exchange(visited_[later->index], walk_) != walk_) {
        pending.push_back(Point::Start(*later));
      }
    }
  }
  return region;
}

std::vector<bool> Paths::BypassesOthers(std::span<const std::uint32_t> stops) const {
  const std::uint32_t first = cfg_.instructions()[stops.front()]->block->index;
  const Block* last = cfg_.instructions()[stops.back()]->block;
  for (const Loop* loop = cfg_.LoopOf(*last); loop != nullptr; loop = loop->outer_loop) {
    last = cfg_.blocks()[loop->merge->index - 1];
  }
  std::vector<bool> bypasses(stops.size());
  std::vector<std::uint8_t> gets_past(last->index - first + 1);  // From the start of each block.
  std::size_t next_stop = stops.size();
  for (std::uint32_t index = last->index + 1; index-- > first;) {
    const Block& block = *cfg_.blocks()[index];
    bool is_clear = std::ranges::any_of(cfg_.Successors(block), [&](const Block* next) {
      return next->index > last->index ||
             (next->index > index && gets_past[next->index - first] != 0);
    });
    while (next_stop > 0 && stops[next_stop - 1] >= SpanOf(block).begin) {
      bypasses[--next_stop] = std::exchange(is_clear, false);
    }
    gets_past[index - first] = is_clear ? 1 : 0;
  }
  return bypasses;
}

}  // namespace coopt::analysis

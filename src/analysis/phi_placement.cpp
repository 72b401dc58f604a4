#include "src/analysis/phi_placement.hpp"

#include <algorithm>
#include <utility>

namespace coopt::analysis {

using ir::Block;

PhiPlacement::PhiPlacement(const Cfg& cfg)
    : cfg_(cfg), frontiers_(cfg.blocks().size()), marks_(cfg.blocks().size()) {
  for (const Block* join : cfg.blocks()) {
    for (const Block* runner : cfg.Predecessors(*join)) {
      if (!cfg.IsReachable(*runner)) continue;
      for (; runner != cfg.Dominator(*join); runner = cfg.Dominator(*runner)) {
        Blocks& frontier = frontiers_[runner->index];
        if (!frontier.empty() && frontier.back() == join) break;
        frontier.push_back(join);
      }
    }
  }
}

PhiPlacement::Blocks PhiPlacement::Place(const Blocks& writers, const Blocks& readers) {
  if (readers.empty()) return {};
  ++round_;
  for (const Block* writer : writers) marks_[writer->index].writes = round_;

  Blocks joins;
  for (Blocks pending = writers; !pending.empty();) {
    const Block* block = pending.back();
    pending.pop_back();
    for (const Block* join : frontiers_[block->index]) {
      if (std::exchange(marks_[join->index].in_frontier, round_) == round_) continue;
      joins.push_back(join);
      pending.push_back(join);
    }
  }
  if (joins.empty()) return {};

  for (const Block* reader : readers) marks_[reader->index].live = round_;
  for (Blocks pending = readers; !pending.empty();) {
    const Block* block = pending.back();
    pending.pop_back();
    for (const Block* earlier : cfg_.Predecessors(*block)) {
      Marks& marks = marks_[earlier->index];
      if (marks.writes != round_ && std::exchange(marks.live, round_) != round_) {
        pending.push_back(earlier);
      }
    }
  }
  Blocks needed;
  for (const Block* join : joins) {
    if (marks_[join->index].live == round_) needed.push_back(join);
  }
  return needed;
}

}  // namespace coopt::analysis

#pragma once

#include "src/analysis/cfg.hpp"
#include "src/ir/small_vector.hpp"

namespace coopt::analysis {

// Where a variable needs phis in pruned SSA: the iterated dominance frontier of its writes, where
// it is live (Cytron, Ferrante, Rosen, Wegman and Zadeck, 1991).
class PhiPlacement {
 public:
  using Blocks = ir::SmallVector<const ir::Block*, 4>;

  explicit PhiPlacement(const Cfg& cfg);

  // `readers` are the blocks that read the variable before they write it.
  Blocks Place(const Blocks& writers, const Blocks& readers);

 private:
  // Each field equals `round_` when it holds, which saves clearing them for each variable.
  struct Marks {
    std::uint32_t writes = 0;
    std::uint32_t in_frontier = 0;
    std::uint32_t live = 0;
  };

  const Cfg& cfg_;
  std::vector<Blocks> frontiers_;
  std::vector<Marks> marks_;
  std::uint32_t round_ = 0;
};

}  // namespace coopt::analysis

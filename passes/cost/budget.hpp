// Whether a legal rewrite is worth its registers. See docs/internals/cost-rules.md.
#pragma once

#include "passes/cost/peak_tree.hpp"
#include "passes/support/context.hpp"
#include "src/analysis/pressure.hpp"

namespace coopt::passes {

constexpr Reason kNoRegisters{
    "register-pressure",
    "it is legal, but would take more registers than the target can spare; --target unlimited "
    "makes it anyway"};

// Hands out the registers that a function leaves free. A request that is granted counts against
// later ones, and one that is refused gets a remark with the figures.
class RegisterBudget {
 public:
  using Limit = std::uint32_t GpuModel::*;

  // With `planned`, it is of the function as that would leave it.
  RegisterBudget(Context& context, FunctionAnalyses& analyses,
                 const analysis::Rearrangement* planned = nullptr)
      : context_(context), analyses_(analyses), planned_(planned) {}

  std::uint32_t LiveUntil(Id value);
  // For keeping a value through the span, so that it can stand for `replaced`.
  bool KeepUntil(const Instruction& replaced, analysis::Span span, bool is_inevitable);
  bool KeepAcrossLoop(const Instruction& site, Id type, const Loop& loop, Limit limit);

  // A constant: how many sets of the loads' tiles fit in registers throughout the loop, up to
  // `most`. Where sizes are specialization constants, so is the answer, and the driver chooses.
  // Unless they are surely wanted, they must fit at full occupancy.
  Id RoomForTiles(const Loop& loop, std::span<Instruction* const> loads, std::uint32_t most,
                  bool are_wanted);
  // For each GPU, by how many registers the function's peak passes the spill limit, or falls short.
  std::vector<std::int64_t> Excess();

 private:
  void Measure();
  // With a null limit, it only counts.
  bool Take(const Instruction& site, Id type, analysis::Span span, Limit limit, bool replaces_site);

  Context& context_;
  FunctionAnalyses& analyses_;
  const analysis::Rearrangement* planned_;
  std::optional<analysis::Liveness> liveness_;
  std::vector<PeakTree> pressures_;  // By GPU.
};

}  // namespace coopt::passes

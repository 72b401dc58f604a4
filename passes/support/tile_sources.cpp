#include "passes/support/tile_sources.hpp"

#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

constexpr Reason kOperandsDiffer{"memory-operands-differ",
                                 "the two accesses have different memory operands or scopes"};
constexpr Reason kObjectDiffers{
    "clipped-elements-differ",
    "the two tensor loads fill clipped elements from different matrices"};
constexpr Reason kTensorStore{"tensor-store",
                              "a tensor store may clip or discard what it is given"};
constexpr Reason kLinesOverlap{
    "lines-may-overlap",
    "the stride may be shorter than a line, so the store may overwrite part of itself; make the "
    "stride a constant, with --spec if it is a specialization constant"};
constexpr Reason kMayBeOutOfBounds{
    "may-be-out-of-bounds",
    "robust buffer access may discard the store and make the load give zeros; if it never does, "
    "pass --assume-in-bounds"};
constexpr Reason kMakesVisible{
    "makes-memory-visible",
    "other loads of this memory lack MakePointerVisible, and may count on this one"};

}  // namespace

const Reason* WhyNotSameOperands(FunctionAnalyses& analyses, const Access& a, const Access& b) {
  const bool same = a.flags == b.flags && (a.scope == b.scope || analyses.values().Of(a.scope) ==
                                                                     analyses.values().Of(b.scope));
  return same ? nullptr : &kOperandsDiffer;
}

AccessesByPlace GroupMatrixAccesses(FunctionAnalyses& analyses) {
  AccessesByPlace places;
  for (Instruction* instruction : analyses.cfg().instructions()) {
    if (instruction->Is(Op::OpCooperativeMatrixLoadKHR) ||
        instruction->Is(Op::OpCooperativeMatrixStoreKHR)) {
      const Access access = *analysis::ViewAccess(analyses.module(), *instruction);
      places[analyses.values().OfPlace(access)].push_back(instruction);
    }
  }
  return places;
}

std::span<Instruction* const> AccessesIn(const Loop& loop, std::span<Instruction* const> accesses) {
  return {std::ranges::lower_bound(accesses, loop.span.begin, {}, &Instruction::position),
          std::ranges::lower_bound(accesses, loop.span.end, {}, &Instruction::position)};
}

const Reason* WhyStoreIsNotReadBack(const Context& context, FunctionAnalyses& analyses,
                                    const Access& access) {
  if (access.form == Access::Form::kTensor) return &kTensorStore;
  if (!analyses.footprints().HasSeparateLines(access)) return &kLinesOverlap;
  // Robustness does not cover shared memory or physical pointers.
  const bool may_be_robust =
      ir::StorageOf(analyses.module().TypeOf(access.pointer)) != spv::StorageClass::Workgroup &&
      ir::StorageOf(analyses.module().TypeOf(access.pointer)) !=
          spv::StorageClass::PhysicalStorageBuffer;
  return may_be_robust && !context.options().assume_in_bounds ? &kMayBeOutOfBounds : nullptr;
}

const Reason* WhyNotSource(const Context& context, FunctionAnalyses& analyses, const Access& source,
                           const Access& load) {
  if (source.is_store) {
    if (const Reason* reason = WhyStoreIsNotReadBack(context, analyses, source)) return reason;
    return load.is_volatile() || analyses.effects().CanDrop(load) ? nullptr : &kMakesVisible;
  }
  if (const Reason* reason = WhyNotSameOperands(analyses, source, load)) return reason;
  if (load.form == Access::Form::kTensor) {
    // Loading over the first load's result changes nothing, and that is how GLSL spells a reload.
    analysis::ValueNumbering& values = analyses.values();
    const analysis::Number object = values.Of((*load.instruction)[ir::kTensorObject]);
    if (object != values.Of((*source.instruction)[ir::kTensorObject]) &&
        object != values.Of(source.value)) {
      return &kObjectDiffers;
    }
  }
  return nullptr;
}

}  // namespace coopt::passes
